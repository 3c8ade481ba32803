import { existsSync } from 'node:fs';
import { NightcapError } from '../../core/errors.ts';
import type { Fetched, Leftover } from '../../core/model/leftovers.ts';
import { copyIdOf, LOCAL, MOVED } from '../../core/model/move.ts';
import { hasEnded, type Run } from '../../core/model/run.ts';
import type { Applied, BroughtBack } from '../../sync/index.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { findRecords } from '../runs/run-finder.ts';
import { busyFolders, type LocalSide, syncContext, workspaceCode } from './carriers.ts';
import { hostIdOf } from './settle.ts';
import { beganOnBox, bringBranch, folderOnBox, leftoversFolderOf, NOTHING_TO_APPLY } from './task-branch.ts';
import { withWorkspace } from './workspace.ts';

export type { InCheckout } from '../../sync/index.ts';

/** What a run has left on a box, which neither its branch nor a move carries. */
export interface LeftBehind {
  box: string;
  /** The paths of `leftovers`. */
  leftBehind: string[];
  leftovers: Leftover[];
  fetched: Fetched[];
}

/** `pulledBefore` says why there is no work to bring but the leftovers. */
export type Pulled = (BroughtBack | { pulledBefore: string }) & LeftBehind;

export interface PullRequest {
  /** For a machine that did not send the run. */
  into?: string;
  /** Leftovers to fetch. */
  include?: readonly string[];
  /** Takes commits even if they hold a file without its git filter. */
  commitUnfiltered?: boolean;
}

function leftBehindOn(
  { host }: Run,
  { leftovers, fetched = [] }: { leftovers: Leftover[]; fetched?: Fetched[] },
): LeftBehind {
  return { box: host, leftBehind: leftovers.map(({ path }) => path), leftovers, fetched };
}

const nothingLeftOn = (run: Run): LeftBehind => leftBehindOn(run, { leftovers: [] });

/** This machine's record of a run that has left says nothing about where its work is. */
function refuseIfAway({ name, host, endReason, endMessage, move }: Run): void {
  if (host !== LOCAL) return;
  if (move?.unconfirmed)
    throw new NightcapError(`It is unconfirmed whether "${name}" started on ${move.to}, so it may have work there.`);
  if (endReason === MOVED) {
    const advice = 'If that box is missing from your settings, add it again; if it is listed, it cannot be reached.';
    throw new NightcapError(`The work of "${name}" is not on this machine. ${endMessage} ${advice}`);
  }
}

/** The run's record on the box where it is, or where it last was. */
async function recordOnBox(hosts: Hosts, run: Run): Promise<Run> {
  refuseIfAway(run);
  if (run.host !== LOCAL) return run;
  if (run.moves === 0) throw new NightcapError(`"${run.name}" is on this machine, so its work is here already.`);
  const { records } = await findRecords(hosts, run.id);
  const [last] = records.filter(({ host }) => host !== LOCAL).sort((a, b) => b.moves - a.moves);
  if (last) return last;
  const unknown = 'None of your boxes has a record of it, so whether it left ignored files on one is unknown.';
  throw new NightcapError(`"${run.name}" has been moved back to this machine. ${unknown}`);
}

/** The folder here that a run's work belongs in. Only the laptop that sent it knows one without being told. */
export async function homeFolderOf(hosts: Hosts, run: Run, into: string | undefined): Promise<string> {
  refuseIfAway(run);
  if (into !== undefined) return into;
  if (run.host === LOCAL) return run.cwd;
  if (run.origin?.hostId === (await hostIdOf(hosts.local))) return run.origin.cwd;
  throw new NightcapError(
    `"${run.name}" was not sent from this machine. Say where its work should go (--into FOLDER).`,
    'usage',
  );
}

/** Names the run's leftovers, after fetching those that `include` names. */
export async function leftoversOf(hosts: Hosts, run: Run, request: PullRequest, side: LocalSide): Promise<LeftBehind> {
  const { into, include: paths = [] } = request;
  const there = await recordOnBox(hosts, run);
  const remoteFolder = leftoversFolderOf(there);
  if (remoteFolder === null) return nothingLeftOn(there);
  const options = { ...syncContext(side, 'copying'), remoteFolder, run: copyIdOf(there), name: run.name };
  return withWorkspace(await hosts.box(there.host), async (channel, { askLeftovers, fetchLeftovers }) => {
    if (paths.length === 0) return leftBehindOn(there, await askLeftovers(channel, options));
    const folder = await homeFolderOf(hosts, run, into);
    return leftBehindOn(there, await fetchLeftovers(channel, { ...options, folder, paths }));
  });
}

/** Fetches the box's work as a branch or a folder. The user's files and index, and the run, stay as they are. */
export async function pullWork(hosts: Hosts, run: Run, request: PullRequest, side: LocalSide): Promise<Pulled> {
  if (run.host === LOCAL) {
    const left = await leftoversOf(hosts, run, request, side);
    return { pulledBefore: `"${run.name}" has been moved back, and its commits and changes came with it.`, ...left };
  }
  if (run.ownWorktree) return pullTask(hosts, run, request, side);
  return pullFolder(hosts, run, request, side);
}

/** A task's worktree on a box is removed once its run has ended and all that it holds has come home. */
async function pullTask(hosts: Hosts, run: Run, request: PullRequest, side: LocalSide): Promise<Pulled> {
  if (run.branch === null) throw new NightcapError(`"${run.name}" has not begun its work.`);
  const hasGone = beganOnBox(run) ? run.worktree === null : !existsSync(await homeFolderOf(hosts, run, request.into));
  if (hasGone && request.into === undefined) {
    const pulledBefore = `The worktree of "${run.name}" has been removed, after its work was put on ${run.branch}.`;
    return { pulledBefore, ...(beganOnBox(run) ? await leftoversOf(hosts, run, request, side) : nothingLeftOn(run)) };
  }
  const pulled = await pullFolder(hosts, run, request, side);
  if (!('branch' in pulled) || !beganOnBox(run)) return pulled;
  if (pulled.leftovers.length === 0 && hasEnded(run))
    await (await hosts.get(run.host)).keeper.call('removeWorktree', { id: run.id }).catch(() => {});
  // What its branch lacks is among its leftovers.
  return { ...pulled, ...NOTHING_TO_APPLY };
}

async function pullFolder(hosts: Hosts, run: Run, request: PullRequest, side: LocalSide): Promise<Pulled> {
  const { into, include: paths = [], commitUnfiltered } = request;
  const place = {
    folder: await homeFolderOf(hosts, run, into),
    remoteFolder: folderOnBox(run),
    run: copyIdOf(run),
    name: run.name,
  };
  const options = { ...syncContext(side, 'copying'), ...place, busy: await busyFolders(hosts.local, null) };
  return withWorkspace(await hosts.box(run.host), async (channel, { askLeftovers, bringBack, fetchLeftovers }) => {
    const left = await askLeftovers(channel, options);
    const bring = (): Promise<BroughtBack> =>
      run.branch
        ? bringBranch(channel, run, { ...options, commitUnfiltered }, side)
        : bringBack(channel, { ...options, commitUnfiltered });
    // With neither a folder nor leftovers, bringing back is what says why.
    const work =
      left.hasFolder || left.leftovers.length === 0
        ? await bring()
        : { pulledBefore: `The folder of "${run.name}" has gone to another run, after its work was brought back.` };
    // A task's filtered files are among its leftovers until its branch has them.
    const mayHaveShrunk = beganOnBox(run) && left.leftovers.length > 0;
    if (paths.length === 0)
      return { ...work, ...leftBehindOn(run, mayHaveShrunk ? await askLeftovers(channel, options) : left) };
    const folder = 'folder' in work ? work.folder : place.folder;
    return { ...work, ...leftBehindOn(run, await fetchLeftovers(channel, { ...options, folder, paths })) };
  });
}

/** Writes the work last brought back into the user's checkout, if that is conflict-free. */
export async function applyPulledWork(
  hosts: Hosts,
  run: Run,
  into: string | undefined,
  side: LocalSide,
): Promise<Omit<Applied, 'receipt'>> {
  if (run.ownWorktree) throw new NightcapError(`"${run.name}" has a branch of its own. Merge that instead.`, 'refused');
  const place = {
    folder: await homeFolderOf(hosts, run, into),
    remoteFolder: run.cwd,
    busy: await busyFolders(hosts.local, null),
  };
  const context = syncContext(side, 'copying');
  const { receipt, ...applied } = await (await workspaceCode()).applyWork({ ...context, ...place });
  // Applying needs no connection. A box that does not hear of it merely goes on guarding its copy.
  const box = receipt && (await hosts.box(run.host).catch(() => null));
  if (box && (await box.isAtHand()))
    await withWorkspace(box, (channel, { tellApplied }) => tellApplied(channel, context, receipt)).catch(() => {});
  return applied;
}
