import { hashAsCheckedOut } from '../git/history.ts';
import type { Repo } from '../git/repo.ts';
import { pathInRepo, pathOfKey, repoAround } from '../state/changes.ts';
import { contentOf, deltaOf, fileKey, type Inventory, isSameToGit } from '../state/inventory.ts';

// A branch holds neither ignored files nor what a filter keeps out of commits. Such a change has come home only when
// the checkout has it, or the branch gives the very same bytes back through the user's filter.

export interface Comparison {
  /** The paths whose changes the box cannot vouch for. */
  paths: ReadonlySet<string>;
  /** Those of them that went into the branch through a filter. */
  throughFilter: readonly string[];
  /** Outermost first. */
  repos: Map<string, Repo>;
  tips: Map<string, string>;
  sent: Inventory;
  /** With what has been applied, and not undone since. */
  base: Inventory;
  ours: Inventory;
  theirs: Inventory;
}

/** By the keys of the inventory. */
export interface BeyondBranch {
  home: string[];
  notHome: string[];
  /** The files of which the branch has only a part, each with the hash of that part. */
  stripped: [key: string, hash: string][];
}

export async function compareBeyondBranch(comparison: Comparison): Promise<BeyondBranch> {
  const { paths, sent, base, ours, theirs } = comparison;
  const changed = deltaOf(sent, theirs).flatMap(([key]) => (paths.has(pathOfKey(key)) ? key : []));
  const isInCheckout = (key: string): boolean =>
    base.get(key) === theirs.get(key) || isSameToGit(ours.get(key), theirs.get(key));
  const notHome = new Set(changed.filter((key) => !isInCheckout(key)));

  const stripped: BeyondBranch['stripped'] = [];
  for (const path of comparison.throughFilter) {
    const key = fileKey(path);
    const hash = notHome.has(key) && (await hashOnBranch(comparison, path));
    if (!hash) continue;
    if (hash === contentOf(theirs.get(key))?.hash) notHome.delete(key);
    else stripped.push([key, hash]);
  }
  return { home: changed.filter((key) => !notHome.has(key)), notHome: [...notHome], stripped };
}

async function hashOnBranch({ repos, tips }: Comparison, path: string): Promise<string | undefined> {
  const owner = repoAround([...repos.keys()], path) ?? '';
  const [repo, tip] = [repos.get(owner), tips.get(owner)];
  return repo && tip ? hashAsCheckedOut(repo, tip, pathInRepo(owner, path)) : undefined;
}
