import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { LOCAL } from '../../core/model/move.ts';
import { hasEnded, type Run } from '../../core/model/run.ts';
import type { Work } from '../../core/model/verdict.ts';
import type { Repository } from '../../platform/git.ts';
import type { BroughtBranch, WorkspaceChannel } from '../../sync/index.ts';
import { changeRefs, headsRef, markBranch, markedBranch } from '../../work/tasks/branch.ts';
import { TaskFolder } from '../../work/tasks/folder.ts';
import { worktreeRootFor } from '../../work/tasks/place.ts';
import { repositoryForWorktree } from '../../work/tasks/starting-commit.ts';
import { commitAt, isAncestor } from '../../work/trees.ts';
import type { BoxLink } from '../hosts/box-link.ts';
import { type Carrier, type LocalSide, syncContext, workspaceCode } from './carriers.ts';
import { problemAtHome, type Returner } from './proof.ts';

// A task with a branch is on a box in one of two ways. One that was offloaded has a copy of its worktree there, which
// is paired with the worktree here. One that began there has a worktree of the project's copy, and no folder here.

export function beganOnBox({ host, ownWorktree, origin }: Run): boolean {
  return host !== LOCAL && ownWorktree !== null && origin?.cwd === ownWorktree.project;
}

/** Where the run's work is on its box. */
export const folderOnBox = (run: Run): string => (beganOnBox(run) && run.worktree) || run.cwd;

/** Where its leftovers are. Null for a task whose worktree has been removed with none, since the copy is not its own. */
export function leftoversFolderOf(run: Run): string | null {
  return beganOnBox(run) ? (run.worktree ?? run.ownWorktree?.results ?? null) : run.cwd;
}

export const NOTHING_TO_APPLY = { ignoredChanged: [], filteredChanged: [], strippedChanged: [] };

/** Fetches a task's branch, with what it has not committed on top, into the repository around `folder`. */
export async function bringBranch(
  channel: WorkspaceChannel,
  run: Run,
  options: { folder: string; busy: string[]; commitUnfiltered?: boolean },
  side: LocalSide,
): Promise<BroughtBranch | { folder: string }> {
  const { applyWork, bringBack, tellApplied } = await workspaceCode();
  const { branch, ownWorktree } = run;
  const name = branch?.replace(/^nightcap[/-]/, '') ?? run.name;
  const place = { ...syncContext(side, 'copying'), ...options, remoteFolder: folderOnBox(run), run: run.id, name };
  const brought = await bringBack(channel, place);
  if (!('branch' in brought) || !branch || !ownWorktree?.base) return brought;

  const repository = await repositoryForWorktree(options.folder, side.env);
  const folder = beganOnBox(run) ? null : TaskFolder.at(repository.root, side.env);
  const work = { ...brought, conflictFree: false, reason: undefined, inCheckout: undefined };
  const earlier = (await markedBranch(repository, run.id))?.name;
  if (folder && brought.conflictFree) {
    // The branch is checked out in that worktree, and moves with its files.
    const { filesOnly, receipt } = await applyWork(place);
    // The work has arrived whether or not the box hears of it.
    if (receipt) await tellApplied(channel, place, receipt).catch(() => {});
    Object.assign(work, NOTHING_TO_APPLY);
    if (hasEnded(run)) await folder.commitLateWork();
    // Otherwise the pull's own branch stays, since only that has what the task has yet to commit.
    if (hasEnded(run) || (await holds(repository, branch, brought.branch))) work.branch = branch;
    if (!filesOnly && work.branch !== brought.branch) await deleteBranch(repository, brought.branch);
  } else if (earlier && earlier !== brought.branch && (await holds(repository, earlier, brought.branch))) {
    // The user has gone on with the branch of an earlier pull, and the box has nothing new.
    work.branch = earlier;
    await deleteBranch(repository, brought.branch);
  }
  await markBranch(repository, run.id, work.branch, ownWorktree.base);
  return work;
}

async function holds(repository: Repository, branch: string, other: string): Promise<boolean> {
  const tip = await commitAt(repository, headsRef(branch));
  return tip !== null && isAncestor(repository, headsRef(other), tip);
}

function deleteBranch(repository: Repository, branch: string): Promise<void> {
  return changeRefs(repository, [`delete ${headsRef(branch)}`]);
}

/** Moves back a task that began on its box. Only its branch travels, and the keeper here makes it a worktree. */
export async function carrierOfBranch(link: BoxLink, returner: Returner, side: LocalSide): Promise<Carrier> {
  const { run, folder } = returner;
  async function pull(): Promise<string> {
    const { channel, close } = await link.openWorkspace();
    const brought = await bringBranch(channel, run, { folder, busy: [] }, side).finally(close);
    if (!('branch' in brought))
      throw new NightcapError(
        `Only the machine that sent it can take it back. Its work is in ${brought.folder}.`,
        'refused',
      );
    if (brought.filteredChanged.length > 0)
      throw new NightcapError(
        `Its changes to ${brought.filteredChanged.join(', ')} cannot be committed here.`,
        'refused',
      );
    return brought.branch;
  }
  return {
    async firstPass() {
      await pull();
      const { root } = await repositoryForWorktree(folder, side.env);
      const problem = !returner.skipsProof && (await problemAtHome(returner, { root, cwd: folder }));
      if (problem) throw new NightcapError(problem, 'refused');
    },
    async lastPass() {
      const name = await pull();
      const revise = ({ branch, ...work }: Work): Work => ({
        ...work,
        branch: branch && { ...branch, name, project: folder, isCheckedOut: false },
      });
      return { cwd: await comingFolder(folder, name, side), displaced: [], revise };
    },
    reopen: async () => {},
    close: () => {},
  };
}

/** Where the keeper will have a run on `branch` work, that is asked for in `folder`. */
export async function comingFolder(folder: string, branch: string, { env, stateFolder }: LocalSide): Promise<string> {
  const { root } = await repositoryForWorktree(folder, env);
  return join(worktreeRootFor({ home: stateFolder }, root, branch), relative(root, realpathSync.native(folder)));
}
