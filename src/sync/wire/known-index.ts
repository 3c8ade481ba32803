import { createHash } from 'node:crypto';
import { type Delta, type Inventory, keyOf } from '../state/inventory.ts';

// Half of an inventory is the top repository's index. With nothing staged, a box that has had a head start knows it.

const INDEX_PREFIX = keyOf('index', '');

interface Entries {
  delta: Delta;
  omitsIndex: boolean;
}

/** The same for two indexes only if they have the same entries. */
export function digestOfIndex(index: Iterable<[key: string, value: string | null]>): string {
  return createHash('sha256')
    .update(JSON.stringify([...index]))
    .digest('hex');
}

/** An inventory's entries, less the index if the other end has one with this `digest`. */
export function withoutKnownIndex(inventory: Inventory, digest?: string): Entries {
  const whole = (): Entries => ({ delta: [...inventory], omitsIndex: false });
  if (digest === undefined) return whole();
  const index: Delta = [];
  const others: Delta = [];
  inventory.forEach((value, key) => void (key.startsWith(INDEX_PREFIX) ? index : others).push([key, value]));
  return digest === digestOfIndex(index) ? { delta: others, omitsIndex: true } : whole();
}
