import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, NightcapError } from '../../core/errors.ts';
import { KB, MINUTE } from '../../core/limits.ts';
import type { BoxFolder } from '../../core/model/leftovers.ts';
import { iso } from '../../core/words/format.ts';
import { describeRemains, stateOfFolder } from '../../core/words/leftovers.ts';
import { packageStoreOf, removePackageStore } from '../../platform/confine/package-store.ts';
import { exec } from '../../platform/exec.ts';
import { noteFileOf, readWorktreeNote } from '../../platform/worktree-note.ts';
import type { SyncContext } from '../context.ts';
import { removeWorktree, worktreesOutside } from '../leftovers/checkouts.ts';
import { isWorkedIn } from '../leftovers/find.ts';
import { ledgerFile, readLedger } from '../leftovers/ledger.ts';
import { forgetHashes } from '../state/hashes.ts';
import type { Inventory } from '../state/inventory.ts';
import { withLock } from '../state/lock.ts';
import { isWithin } from '../state/paths.ts';
import { type MessageOf, say } from '../wire/messages.ts';
import type { Wire } from '../wire/wire.ts';
import {
  boxDataPath,
  claimFile,
  claimOn,
  lockNameOf,
  projectOf,
  projectsFolder,
  readBoxRecord,
  writeBoxRecord,
} from './folders.ts';
import { holdingsOf, ownFolders, remainsIn } from './holdings.ts';
import { hasLateEdits, taskWorktreeAt } from './task-worktree.ts';

type InUse = Pick<MessageOf<'folders'>, 'busy' | 'expected'>;
type Judgement = Pick<BoxFolder, 'status' | 'detail'> & { inventory: Inventory };

const MEASURING_MS = 2 * MINUTE;

async function judge(context: SyncContext, root: string, { busy, expected }: InUse): Promise<Judgement> {
  const sent = readBoxRecord(context, root).sent;
  const isKept = expected.includes(claimOn(context, root)?.run ?? '');
  if (isKept || busy.some((folder) => projectOf(context, folder) === root) || isWorkedIn(context, root, sent, busy))
    return { status: 'in-use', detail: null, inventory: sent };
  try {
    const holdings = await holdingsOf(context, root);
    const task = taskWorktreeAt(root);
    // The keeper would commit these before it removes the folder, but nothing here does.
    if (task && (await hasLateEdits(context, task, holdings.inventory, holdings.beyondBranch)))
      holdings.unpulled ??= 'uncommitted changes';
    const detail = describeRemains(remainsIn([holdings]));
    return { status: detail ? 'not-home' : 'home', detail, inventory: holdings.inventory };
  } catch (error) {
    context.signal?.throwIfAborted();
    return { status: 'unknown', detail: messageOf(error), inventory: sent };
  }
}

async function diskUse(context: SyncContext, root: string, inventory: Inventory): Promise<number | null> {
  const worktrees = worktreesOutside(context, root, inventory).map((worktree) => worktree.root);
  const store = [packageStoreOf(root)].filter((folder) => existsSync(folder));
  // A task's worktree is listed by itself.
  const folders = [root, ...store, ...worktrees.filter((folder) => !isWithin(folder, root) && !taskWorktreeAt(folder))];
  const { code, stdout } = await exec('du', ['-skc', ...folders], { env: context.env, timeoutMs: MEASURING_MS });
  const total = Number.parseInt(stdout.trim().split('\n').at(-1) ?? '', 10);
  return code === 0 && total >= 0 ? total * KB : null;
}

export async function listFolders(context: SyncContext, wire: Wire, inUse: InUse): Promise<void> {
  const folders: BoxFolder[] = [];
  for (const root of ownFolders(context)) {
    const claim = claimOn(context, root);
    const { inventory, ...judgement } = await judge(context, root, inUse);
    folders.push({
      ...judgement,
      name: basename(root),
      path: root,
      bytes: await diskUse(context, root, inventory),
      lastSentAt: claim ? iso(claim.at) : null,
      run: readLedger(context, root).run ?? null,
      runTitle: null,
      version: claim?.id ?? '',
    });
  }
  await say(wire, { type: 'folder-list', folders });
}

/** Takes the folder out of use in one step. Nothing is written until it is deleted, since the disk may be full. */
async function deleteFolder(context: SyncContext, root: string): Promise<void> {
  const { runs } = readBoxRecord(context, root);
  const bin = join(dirname(root), `.${basename(root)}.removed`);
  rmSync(bin, { recursive: true, force: true });
  renameSync(root, bin);
  for (const path of [ledgerFile(context, root), claimFile(context, root), boxDataPath(context, root, 'store')])
    rmSync(path, { recursive: true, force: true });
  forgetHashes(context, root);
  // Some tools, such as Go, make their folders read-only.
  await exec('chmod', ['-R', 'u+rwX', bin], { env: context.env, timeoutMs: MEASURING_MS });
  try {
    rmSync(bin, { recursive: true, force: true });
  } finally {
    // A later folder of this name must still know that these runs are not its own.
    if (runs) writeBoxRecord(context, root, { runs, sent: new Map(), returned: [] });
  }
}

/** Removes the worktrees of a folder that is about to go, and what its copy knows of it if it is one itself. */
async function removeBelongings(context: SyncContext, root: string, inventory: Inventory): Promise<void> {
  const worktrees = worktreesOutside(context, root, inventory);
  const copy = taskWorktreeAt(root)?.copy;
  const ofCopy = copy ? worktreesOutside(context, copy, readBoxRecord(context, copy).sent) : [];
  for (const worktree of worktrees) removeWorktree(worktree);
  for (const { gitDir } of ofCopy.filter((worktree) => isWithin(worktree.root, root)))
    rmSync(gitDir, { recursive: true, force: true });
  for (const folder of [root, ...worktrees.map((worktree) => worktree.root).filter(wasTask)]) {
    await removePackageStore(folder, context.env);
    rmSync(noteFileOf(folder), { force: true });
  }
}

const wasTask = (root: string): boolean => readWorktreeNote(root) !== null;

/** Judges the folder afresh, since it may have changed while the user was being asked. */
export async function removeFolder(
  context: SyncContext,
  wire: Wire,
  request: MessageOf<'remove-folder'>,
): Promise<void> {
  const { name, version, force } = request;
  const root = ownFolders(context).find((folder) => basename(folder) === name);
  // A task's worktree has gone with its copy.
  if (!existsSync(join(projectsFolder(context), name))) return say(wire, { type: 'noted' });
  if (!root) throw new NightcapError(`${name} is not a folder that Nightcap has made.`);
  await withLock(context, lockNameOf(root), async () => {
    if ((claimOn(context, root)?.id ?? '') !== version)
      throw new NightcapError(`${name} was not removed: a run has taken it in the meantime.`, 'refused');
    const { inventory, ...judgement } = await judge(context, root, request);
    if (judgement.status === 'in-use' || (judgement.status !== 'home' && !force))
      throw new NightcapError(`${name} was not removed. ${stateOfFolder(judgement)}.`, 'refused');
    await removeBelongings(context, root, inventory);
    await deleteFolder(context, root);
  });
  await say(wire, { type: 'noted' });
}
