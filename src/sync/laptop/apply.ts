import { dirname } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { fileProblem } from '../../platform/files.ts';
import { copyCancelled, type SyncContext } from '../context.ts';
import { isKind } from '../state/changes.ts';
import { type Delta, deltaOf, type Inventory, patched } from '../state/inventory.ts';
import { withLock } from '../state/lock.ts';
import { statOf, toText } from '../state/paths.ts';
import { shortHash } from '../state/records.ts';
import { gather } from '../transfer/gather.ts';
import type { Source } from '../transfer/source.ts';
import { Store } from '../transfer/store.ts';
import type { Transfer } from '../transfer/transfer.ts';
import { notWritten, write } from '../transfer/write.ts';
import { hear, type MessageOf, say } from '../wire/messages.ts';
import type { WorkspaceChannel } from './channel.ts';
import { type FetchOptions, localRoot } from './fetch.ts';
import { isBusy } from './land.ts';
import { previewLanding, scanAgainst } from './landing.ts';
import { laptopDataPath, type Pairing, readPairing, writePairing } from './records.ts';
import { stillApplied } from './undone.ts';

type ApplyOptions = Omit<FetchOptions, 'run' | 'name'>;

export interface Applied {
  /** Both sides had committed: the files arrived uncommitted, and the box's commits stay on the branch. */
  filesOnly: boolean;
  /** Where local files went that were in the way. */
  displaced: string[];
  /** Files that an earlier apply wrote, and that the user has edited since. They stay as they are. */
  changedSince: string[];
  /** For `tellApplied`. Only when it has written changes that the box takes to be nowhere else. */
  receipt?: Receipt;
}

type Receipt = Omit<MessageOf<'applied'>, 'type'>;

const notFetched = (): never => {
  throw new NightcapError('There is no fetched work to apply. Bring the work back first.', 'refused');
};

/** What an earlier apply wrote has left the store, and the user may since have stashed or deleted it. */
const noLongerHere = (): never => {
  throw new NightcapError('Some of the work is no longer here. Bring the work back again.', 'refused');
};
const NO_SOURCE: Source = { files: noLongerHere, pack: noLongerHere };

const refusal = (why: string): NightcapError => new NightcapError(`${why} Nothing was changed.`, 'refused');

/** The box's folder that `folder` lies in, as far as this machine has a record of it. */
function remoteRootOf(context: SyncContext, folder: string): string {
  if (statOf(laptopDataPath(context, folder, ''))) return folder;
  return folder === dirname(folder) ? notFetched() : remoteRootOf(context, dirname(folder));
}

/** Writes the work last brought back into the checkout, or fails and changes nothing. Needs no connection. */
export async function applyWork(options: ApplyOptions): Promise<Applied> {
  const remoteRoot = remoteRootOf(options, options.remoteFolder);
  try {
    return await withLock(options, shortHash(remoteRoot), () => apply(options, remoteRoot));
  } catch (error) {
    throw options.signal?.aborted ? copyCancelled() : error;
  }
}

async function apply(options: ApplyOptions, remoteRoot: string): Promise<Applied> {
  const root = await localRoot(options, remoteRoot, options.folder);
  const pairing = readPairing(options, remoteRoot, root);
  if (!pairing?.pulled) return notFetched();
  if (isBusy(root, options.busy)) throw refusal(`A run is working in ${root}.`);
  const theirs = patched(pairing.base, pairing.pulled);
  const store = new Store(options, laptopDataPath(options, remoteRoot, 'store'));
  const { transfer, filesOnly, changedSince } = await prepare(options, store, root, pairing, theirs).catch((error) => {
    throw error instanceof NightcapError ? error : notWritten(root, fileProblem(error));
  });

  // Commits that were not taken are still on offer next time.
  const taken = filesOnly ? pairing.pulled.filter(([key]) => !isKind(key, 'ref', 'index')) : pairing.pulled;
  const base = patched(pairing.base, taken);
  const record = (): void =>
    writePairing(options, remoteRoot, root, { ...pairing, base, pulled: deltaOf(base, theirs) });
  const displaced = await write(transfer, '', record);
  store.prune();
  const receipt = receiptFor(remoteRoot, pairing, theirs, transfer.to);
  return { filesOnly, displaced, changedSince: changedSince.map(toText), receipt };
}

function receiptFor(
  folder: string,
  { id, notHome = [] }: Pairing,
  theirs: Inventory,
  written: Inventory,
): Receipt | undefined {
  const keys = notHome.filter((key) => written.get(key) === theirs.get(key));
  const delta: Delta = keys.map((key) => [key, theirs.get(key) ?? null]);
  return id && delta.length > 0 ? { folder, id, delta } : undefined;
}

/** Lets the box count as home what only an apply brings. Without this, it learns that at the next pull. */
export function tellApplied(channel: WorkspaceChannel, context: SyncContext, receipt: Receipt): Promise<void> {
  return channel.run(context, async (_context, wire) => {
    await say(wire, { type: 'applied', ...receipt });
    await hear(wire, 'noted');
  });
}

/** Compares the work with what the checkout really holds, and collects the content that is to be written. */
async function prepare(
  context: SyncContext,
  store: Store,
  root: string,
  pairing: Pairing,
  theirs: Inventory,
): Promise<Omit<Applied, 'displaced'> & { transfer: Transfer }> {
  const local = await scanAgainst(context, root, pairing.base, theirs);
  const { base, changedSince } = await stillApplied(local, pairing, theirs);
  const { obstacle, result, filesOnly } = await previewLanding(local, base, theirs);
  if (obstacle) throw refusal(obstacle);
  const transfer = { context, store, root, from: local.inventory, to: result };
  await gather(transfer, NO_SOURCE, local);
  return { transfer, filesOnly, changedSince };
}
