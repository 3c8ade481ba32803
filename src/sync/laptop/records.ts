import type { SyncContext } from '../context.ts';
import { type Delta, deltaOf, type Inventory, patched } from '../state/inventory.ts';
import { readInventoryRecord, writeInventoryRecord } from '../state/inventory-record.ts';
import { Notes } from '../state/notes.ts';
import { dataPath, shortHash } from '../state/records.ts';

/** What a local folder and a folder on a box have in common. */
export interface Pairing {
  id?: string;
  sent: Inventory;
  /** The last state that both held: `sent`, or the box's work once it has been applied here. */
  base: Inventory;
  /** The box's changes to `base`, as last brought back. */
  pulled?: Delta;
  /** The keys of those changes that the branch lacks, and that the box keeps until it hears that they are applied. */
  notHome?: string[];
  /** The versions that a filter has made of the box's files, on the branches of all pulls so far. */
  stripped?: [key: string, hash: string][];
}

interface Stored extends Omit<Pairing, 'base'> {
  applied: Delta;
}

export const laptopDataPath = (context: SyncContext, remoteRoot: string, name: string): string =>
  dataPath(context, 'laptop', shortHash(remoteRoot), name);

const fileOf = (context: SyncContext, remoteRoot: string, root: string): string =>
  laptopDataPath(context, remoteRoot, `${shortHash(root)}.json`);

export function readPairing(context: SyncContext, remoteRoot: string, root: string): Pairing | undefined {
  const stored = readInventoryRecord<Stored>(context, fileOf(context, remoteRoot, root));
  if (!stored) return undefined;
  const { applied, ...pairing } = stored;
  return { ...pairing, base: patched(stored.sent, applied) };
}

export function writePairing(
  context: SyncContext,
  remoteRoot: string,
  root: string,
  { base, ...pairing }: Pairing,
): void {
  writeInventoryRecord<Stored>(context, fileOf(context, remoteRoot, root), {
    ...pairing,
    applied: deltaOf(pairing.sent, base),
  });
}

/** Their folders on a box are kept for them, although nothing runs there yet. */
export const runsOnTheirWay = (context: SyncContext): Notes => new Notes(dataPath(context, 'sending'));
