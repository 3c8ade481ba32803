import { basename, isAbsolute, join, relative } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { ALL_LEFTOVERS, type Fetched, type Remains } from '../../core/model/leftovers.ts';
import { numbered, slugOf } from '../../core/text/slug.ts';
import type { SyncContext } from '../context.ts';
import {
  contentOf,
  fileKey,
  type Inventory,
  isFolder,
  patched,
  pathsOf,
  select,
  unpacked,
} from '../state/inventory.ts';
import { withLock } from '../state/lock.ts';
import { isWithin, statOf, toText } from '../state/paths.ts';
import { shortHash } from '../state/records.ts';
import { scan } from '../state/scan.ts';
import { readPaths } from '../state/some-paths.ts';
import { gather } from '../transfer/gather.ts';
import { wireSource } from '../transfer/source.ts';
import { Store } from '../transfer/store.ts';
import { write } from '../transfer/write.ts';
import { hear, type MessageOf, say } from '../wire/messages.ts';
import { validate } from '../wire/validate.ts';
import { garbled, type Wire } from '../wire/wire.ts';
import type { WorkspaceChannel } from './channel.ts';
import { type FetchOptions, localRoot } from './fetch.ts';
import { diskProblem } from './landing.ts';
import { laptopDataPath } from './records.ts';

export interface LeftOnBox extends Remains {
  /** False once the run's folder has gone to another run, or has been removed. */
  hasFolder: boolean;
}

/** Where a parcel is written, and what is there already. */
interface Destination {
  root: string;
  from: Inventory;
  inTheWay?: string;
}

const leftOnBox = ({ hasFolder, unpulled, leftovers }: MessageOf<'remains'>): LeftOnBox => ({
  hasFolder,
  unpulled,
  leftovers,
});

/** Asks what a run has on the box that has not come home. It changes nothing on either machine. */
export function askLeftovers(
  channel: WorkspaceChannel,
  options: Omit<FetchOptions, 'folder' | 'name'>,
): Promise<LeftOnBox> {
  return channel.run(options, async (_context, wire) => {
    await say(wire, { type: 'leftovers', folder: options.remoteFolder, run: options.run });
    await hear(wire, 'holding');
    await say(wire, { type: 'take', paths: [] });
    return leftOnBox(await hear(wire, 'remains'));
  });
}

function isSame(ours: string, theirs: string | undefined): boolean {
  if (isFolder(ours)) return isFolder(theirs);
  return (contentOf(ours)?.hash ?? ours) === (contentOf(theirs)?.hash ?? theirs);
}

/** The project, or else the first folder beside it in which no file would be replaced. Files that belong together stay so. */
async function destinationOfFiles(
  context: SyncContext,
  project: string,
  beside: string,
  theirs: Inventory,
): Promise<Destination> {
  const others = numbered(`${beside}-results`);
  let inTheWay: string | undefined;
  for (let root = project; ; root = others.next().value) {
    if (statOf(root) && !statOf(root)?.isDirectory()) continue;
    const from = await readPaths(context, root, pathsOf(theirs));
    const clash = select(from, 'file').find(([path, value]) => !isSame(value, theirs.get(fileKey(path))));
    if (!clash) return { root, from, inTheWay };
    inTheWay ??= toText(clash[0]);
  }
}

/** A worktree cannot be one here, where its branch may be another, so it becomes a repository of its own. */
function destinationOfCheckout(beside: string, checkout: string): Destination {
  for (const names = numbered(`${beside}-${slugOf(basename(checkout))}`); ; ) {
    const root = names.next().value;
    if (!statOf(root)) return { root, from: new Map() };
  }
}

interface Receiving {
  context: SyncContext;
  wire: Wire;
  store: Store;
  project: string;
  /** How the names of folders beside the project begin. */
  beside: string;
}

async function receiveParcel(receiving: Receiving, parcel: MessageOf<'parcel'>): Promise<Fetched> {
  const { context, wire, store, project, beside } = receiving;
  const { delta, checkout } = parcel;
  const theirs = validate(unpacked(delta));
  const files = select(theirs, 'file').filter(([, value]) => !isFolder(value));
  if (!checkout && pathsOf(theirs).length !== theirs.size) throw garbled();
  const { root, from, inTheWay } = checkout
    ? destinationOfCheckout(beside, checkout)
    : await destinationOfFiles(context, project, beside, theirs);
  // What is there keeps its mode.
  const to = patched(theirs, [...from]);
  const problem = diskProblem(root, from, to);
  if (problem) throw new NightcapError(problem, 'refused');

  // The project has most of a worktree's history and files.
  const seed = checkout ? await scan(context, project) : undefined;
  const filters = { repos: parcel.filters };
  const transfer = { context, store, root, from, to, filters };
  const corrections = await gather(transfer, wireSource(wire), seed);
  const [displaced] = await write({ ...transfer, to: patched(to, corrections) });
  store.prune();
  await say(wire, { type: 'fetched', kept: true, corrections });
  if (displaced)
    throw new NightcapError(`A file that appeared in ${root} during the fetch has been kept as ${displaced}`);
  const bytes = files.reduce((sum, [, value]) => sum + (contentOf(value)?.size ?? 0), 0);
  return { folder: root, bytes, files: files.length, copyOf: checkout ?? null, inTheWay: inTheWay ?? null };
}

/** A typed path may start at the project's root, as the list's do, or at the run's folder, or be absolute on either machine. */
function readingsOf(typed: string, project: string, subfolder: string): string[] {
  if (typed.trim() === '') throw new NightcapError('An empty path names no file.', 'usage');
  if (isAbsolute(typed)) return [isWithin(typed, project) ? relative(project, typed) || ALL_LEFTOVERS : typed];
  const paths = [typed, join(subfolder, typed), typed.trim()].map((path) => join(path, '.').replace(/\/$/, ''));
  return paths[0] === ALL_LEFTOVERS ? [ALL_LEFTOVERS] : [...new Set(paths)];
}

/** Fetches the leftovers at `paths`. It only adds files, and replaces none. */
export function fetchLeftovers(
  channel: WorkspaceChannel,
  options: FetchOptions & { paths: readonly string[] },
): Promise<LeftOnBox & { fetched: Fetched[] }> {
  return channel.run(options, async (context, wire) => {
    await say(wire, { type: 'leftovers', folder: options.remoteFolder, run: options.run });
    const { root: remoteRoot, copy = remoteRoot } = await hear(wire, 'holding');
    return withLock(context, shortHash(remoteRoot), async () => {
      const project = await localRoot(context, copy, options.folder);
      const subfolder = relative(remoteRoot, options.remoteFolder);
      await say(wire, { type: 'take', paths: options.paths.map((typed) => readingsOf(typed, project, subfolder)) });
      // Not the store of a pull, which holds what has yet to be applied.
      const store = new Store(context, laptopDataPath(context, remoteRoot, 'leftovers'));
      const receiving = { context, wire, store, project, beside: `${project}-nightcap-${slugOf(options.name)}` };
      const fetched: Fetched[] = [];
      for (;;) {
        const message = await hear(wire, 'parcel', 'remains');
        if (message.type === 'remains') return { ...leftOnBox(message), fetched };
        fetched.push(await receiveParcel(receiving, message));
      }
    });
  });
}
