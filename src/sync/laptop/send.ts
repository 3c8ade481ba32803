import { basename, join, relative, resolve } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { slugOf } from '../../core/text/slug.ts';
import { listOf } from '../../core/words/format.ts';
import { mainCheckoutOf } from '../../platform/main-checkout.ts';
import type { Progress, SyncContext } from '../context.ts';
import { findFilters, type RepoFilters } from '../git/filters.ts';
import { addUserExcludes } from '../git/user-files.ts';
import { isKind } from '../state/changes.ts';
import { blobIn, deltaOf, keyOf, patched, pathsOf } from '../state/inventory.ts';
import { prepareInventoryRecord } from '../state/inventory-record.ts';
import { Memory } from '../state/memory.ts';
import { below, folded, isProjectPath, onDisk, statOf, toRaw, toText } from '../state/paths.ts';
import { machineId, shortHash } from '../state/records.ts';
import { type Scan, scan, unfinishedIn } from '../state/scan.ts';
import { serveContent } from '../transfer/source.ts';
import { withoutKnownIndex } from '../wire/known-index.ts';
import { hear, say } from '../wire/messages.ts';
import type { WorkspaceChannel } from './channel.ts';
import { beginHeadStart } from './head-start.ts';
import { locateProject } from './inspect.ts';
import { readPairing, runsOnTheirWay, writePairing } from './records.ts';

export interface SendOptions extends SyncContext {
  folder: string;
  /** The id of the run that it is sent for. */
  run?: string;
  /** Ignored files or folders to send as well, relative to the project's root. */
  include?: string[];
  /** The git filters whose files the box may commit as they are. */
  unfiltered?: string[];
  /** Asks for the folders on the box that runs are working in. */
  busy?(): Promise<string[]>;
  /** The run starts only after a later pass. Until then, what appears on the box is the set-up's and no result. */
  preparing?: boolean;
  /** The result of this move's previous pass. */
  after?: Sent;
}

export interface Sent {
  /** On the box, as are `cwd` and `displaced`. */
  root: string;
  cwd: string;
  /** Ties the passes of one move together. */
  move: string;
  /** Where files went that had changed on the box between the passes and were in the way. */
  displaced: string[];
}

function includedPath(root: string, given: string): string {
  const path = toRaw(relative(root, resolve(root, given)));
  if (!isProjectPath(path)) throw new NightcapError(`${given} is not one of the files in ${root}.`, 'usage');
  return path;
}

/** A Mac's disk may spell a folder in another case or Unicode form than git does, and the box takes those for two. */
function spelledAsSent({ root, inventory }: Scan, folder: string): string {
  const inodeOf = (path: string): number | undefined => statOf(onDisk(root, path))?.ino;
  const isIt = (path: string): boolean => folded(path) === folded(folder) && inodeOf(path) === inodeOf(folder);
  return (folder && pathsOf(inventory).find(isIt)) || folder;
}

function refuseUnguarded(filters: RepoFilters[], unfiltered: string[] = []): void {
  const inUse = new Set(filters.flatMap((each) => each.names).map(toText));
  const names = [...inUse].filter((name) => !unfiltered.includes(name));
  if (names.length === 0) return;
  const why = `Nightcap on the box is too old to keep files under a git filter (${listOf(names)}) out of commits.`;
  throw new NightcapError(`${why} Nothing was copied. Set the box up again.`, 'refused');
}

/** The tracked files that the box cannot take from the history as they are. */
function unlikeStaged({ inventory, repos, hashes }: Scan): string[] {
  const paths: string[] = [];
  for (const repo of repos.keys()) {
    const prefix = keyOf('index', repo);
    inventory.forEach((entry, key) => {
      if (!key.startsWith(prefix)) return;
      const path = below(repo, key.slice(prefix.length));
      const known = hashes?.lastRead(path);
      const isAlike = known?.blob && known.blob === blobIn(entry) && known.value === inventory.get(known.key);
      if (!isAlike) paths.push(path);
    });
  }
  return paths;
}

/** By the result of the pass that filled it, so that it lasts as long as the move does. */
const memories = new WeakMap<Sent, Memory>();

/** One pass of copying a project to the box. */
export function sendWorkspace(channel: WorkspaceChannel, options: SendOptions): Promise<Sent> {
  const { after, run, preparing } = options;
  const unfiltered = options.unfiltered?.map(toRaw);
  const memory = (after && memories.get(after)) ?? new Memory();
  return channel.run({ ...options, memory }, async (context, wire) => {
    const { root, subfolder: onThisDisk, repo } = await locateProject(context, options.folder);
    const include = options.include?.map((path) => includedPath(root, path));
    // A new worktree each night still gets the folder that is set up, and that the agent trusts.
    const main = mainCheckoutOf(root);
    const project = `${slugOf(basename(main))}-${shortHash(machineId(context), main).slice(0, 8)}`;
    const announce = (subfolder: string): Promise<void> =>
      say(wire, { type: 'send', project, subfolder, include, run, unfiltered, preparing, after });

    // The run is stopped during a later pass, so the box does its own reading at the same time.
    const settledSubfolder = after && toRaw(relative(after.root, after.cwd));
    if (settledSubfolder !== undefined) await announce(settledSubfolder);
    const headStart = repo && !after ? await beginHeadStart(wire, repo, { project, run }) : null;
    // Of two phases at once, the user sees the one that can tell how far it is.
    const onProgress = (progress: Progress): void => void (headStart?.isSending || context.onProgress?.(progress));
    const scanning = scan({ ...context, onProgress }, root, { include, savesHashesAt: wire.signal });
    const [now] = await Promise.all([scanning, headStart?.ended]);
    const subfolder = settledSubfolder ?? spelledAsSent(now, toRaw(onThisDisk));
    const unfinished = unfinishedIn(now);
    if (unfinished) throw new NightcapError(unfinished, 'refused');
    const [filters] = await Promise.all([findFilters(now.repos), addUserExcludes(now)]);
    if (!after) await announce(subfolder);

    const holding = await hear(wire, 'holding');
    if (!holding.guardsFilters) refuseUnguarded(filters, options.unfiltered);
    const last = readPairing(context, holding.root, root);
    const shared = holding.id !== undefined && last?.id === holding.id ? last.sent : undefined;
    // In this order, a run that arrives meanwhile is in one list or the other.
    const expected = await runsOnTheirWay(context).read();
    const busy = await options.busy?.();
    const entries = shared
      ? { delta: deltaOf(shared, now.inventory) }
      : { ...withoutKnownIndex(now.inventory, holding.index), unlikeStaged: unlikeStaged(now) };
    await say(wire, { type: 'snapshot', relative: !!shared, ...entries, filters, expected, busy });
    await wire.drained();
    if (!after) prepareInventoryRecord(now.inventory);
    const written = await serveContent(context, wire, now, 'written');

    const corrections = written.corrections.filter(([key]) => isKind(key, 'file', 'lfs') && now.inventory.has(key));
    const sent = patched(now.inventory, corrections);
    writePairing(context, written.root, root, { id: written.id, sent, base: sent });
    const result = {
      root: written.root,
      cwd: join(written.root, toText(subfolder)),
      move: written.move,
      displaced: written.displaced,
    };
    memories.set(result, memory);
    return result;
  });
}
