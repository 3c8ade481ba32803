import { isAncestor } from '../git/history.ts';
import { changesBetween } from '../state/changes.ts';
import { headOf, type Inventory } from '../state/inventory.ts';
import { workIn } from '../state/merge.ts';
import type { Scan } from '../state/scan.ts';
import type { Landing } from './landing.ts';

/** How the box's work stands in a checkout to which applying would add nothing. */
export interface InCheckout {
  /** The checkout has the files, but not the box's commits. */
  filesOnly: boolean;
  /** Files that an apply wrote, and that the user has edited since. */
  changedSince: string[];
}

export function addsNothing({ obstacle, result }: Landing, { inventory }: Scan): boolean {
  const addsStash = changesBetween(inventory, result).some(({ kind }) => kind === 'stash');
  return !obstacle && !addsStash && workIn(result, inventory).length === 0;
}

/** Whether the box has committed something that the HEAD here does not lead to. */
export async function lacksCommits({ repos, inventory }: Scan, sent: Inventory, theirs: Inventory): Promise<boolean> {
  for (const [path, repo] of repos) {
    const [ourHead, theirHead] = [headOf(inventory, path), headOf(theirs, path)];
    if (!theirHead || theirHead === headOf(sent, path)) continue;
    if (!ourHead || !(await isAncestor(repo, theirHead, ourHead))) return true;
  }
  return false;
}
