import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { SyncContext } from '../context.ts';
import { stampOf } from './content.ts';
import { type Delta, deltaOf, type Inventory, patched, unpacked } from './inventory.ts';
import { statOf } from './paths.ts';
import { readRecord, writeRecordWith } from './records.ts';

// A record that holds the inventory last sent. For a large project that is tens of megabytes, so a small change to it
// goes into a second file, the amendment, which counts only for the edition of the record that it names.

const AMENDED_FROM_ENTRIES = 30_000;
const MAX_AMENDED_ENTRIES = 2000;

interface WithInventory {
  sent: Inventory;
}

type Stored = { sent: Delta; edition?: string };

interface Loaded {
  edition?: string;
  record: WithInventory;
}

const amendmentOf = (file: string): string => `${file}.amended`;

/** `onto` is the inventory that the file's entries change. */
function load({ memory }: SyncContext, file: string, onto?: Loaded): Loaded | undefined {
  const stats = statOf(file);
  if (!stats) return undefined;
  const known = memory?.recall<Loaded>(file, stampOf(stats));
  if (known) return known;
  const stored = readRecord<Stored>(file);
  if (!stored) return undefined;
  const { edition, sent, ...rest } = stored;
  const loaded = { edition, record: { ...rest, sent: onto ? patched(onto.record.sent, sent) : unpacked(sent) } };
  memory?.keep(file, loaded, stampOf(stats));
  return loaded;
}

/** The JSON of an inventory's entries. */
const prepared = new WeakMap<Inventory, string>();

/** Does the slow part of writing a record with `inventory` beforehand, for a process that is about to wait anyway. */
export function prepareInventoryRecord(inventory: Inventory): void {
  prepared.set(inventory, JSON.stringify([...inventory]));
}

function save({ memory }: SyncContext, file: string, saved: Loaded, entriesJson: string): void {
  writeRecordWith(file, { ...saved.record, edition: saved.edition, sent: undefined }, 'sent', entriesJson);
  const stats = statOf(file);
  if (stats) memory?.keep(file, saved, stampOf(stats));
}

export function readInventoryRecord<Content extends WithInventory>(
  context: SyncContext,
  file: string,
): Content | undefined {
  const whole = load(context, file);
  const amended = whole?.edition ? load(context, amendmentOf(file), whole) : undefined;
  return (amended && amended.edition === whole?.edition ? amended : whole)?.record as Content | undefined;
}

export function writeInventoryRecord<Content extends WithInventory>(
  context: SyncContext,
  file: string,
  record: Content,
): void {
  const stats = record.sent.size >= AMENDED_FROM_ENTRIES ? statOf(file) : undefined;
  const whole = stats && context.memory?.recall<Loaded>(file, stampOf(stats));
  const changes = whole?.edition ? deltaOf(whole.record.sent, record.sent) : undefined;
  if (changes && changes.length <= MAX_AMENDED_ENTRIES) {
    save(context, amendmentOf(file), { edition: whole?.edition, record }, JSON.stringify(changes));
    return;
  }
  save(context, file, { edition: randomUUID(), record }, prepared.get(record.sent) ?? JSON.stringify([...record.sent]));
  prepared.delete(record.sent);
  rmSync(amendmentOf(file), { force: true });
}
