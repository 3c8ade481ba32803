import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SyncContext } from '../context.ts';
import { checkedOutBranches } from '../git/read.ts';
import { branchIn, headKey, isKind } from '../state/changes.ts';
import {
  type Delta,
  deltaOf,
  describe,
  headOf,
  type Inventory,
  isSameToGit,
  keyOf,
  partsOf,
  patched,
  pathsOf,
  reposOf,
} from '../state/inventory.ts';
import { type Merge, merge, workIn } from '../state/merge.ts';
import { below, folded, onDisk, statOf, toText } from '../state/paths.ts';
import { type Scan, scan, unfinishedIn } from '../state/scan.ts';
import { macDiskProblem } from '../wire/validate.ts';

/** What taking the box's work into a local folder would do. */
export interface Landing extends Merge {
  /** Why the box's work cannot be written into the folder. */
  obstacle?: string;
  /** The result is the box's very state: nothing here has changed since the two were the same. */
  exact: boolean;
}

/** Whether the disk takes `A` and `a` for one name, as a Mac's does. */
function foldsCase(folder: string): boolean {
  let existing = folder;
  while (!statOf(existing)) existing = dirname(existing);
  const path = realpathSync(existing);
  const other = path === path.toUpperCase() ? path.toLowerCase() : path.toUpperCase();
  return other !== path && statOf(other)?.ino === statOf(path)?.ino;
}

export function diskProblem(root: string, from: Inventory, to: Inventory): string | undefined {
  const isLikeMac = process.platform === 'darwin' || foldsCase(root);
  const problem = isLikeMac ? macDiskProblem(to, deltaOf(from, to)) : undefined;
  return problem && `${problem}. Rename it on the box.`;
}

/** Scans a local folder, with any ignored file that the box's files would land on. */
export function scanAgainst(context: SyncContext, root: string, base: Inventory, theirs: Inventory): Promise<Scan> {
  const shared = pathsOf(base);
  // On a Mac's disk a file that was only respelled would otherwise be found in its own way.
  const spellings = new Set(foldsCase(root) ? shared.map(folded) : []);
  const also = [...shared, ...pathsOf(theirs).filter((path) => !spellings.has(folded(path)))];
  // A repository that was sent may lie in an ignored folder.
  return scan(context, root, { include: reposOf(base), also });
}

/** The keys of the branches that other worktrees have checked out. */
async function pinnedBranches({ repos, inventory }: Scan): Promise<Set<string>> {
  const pinned = new Set<string>();
  for (const [path, repo] of repos) {
    const own = branchIn(inventory.get(headKey(path)));
    for (const branch of await checkedOutBranches(repo)) {
      if (branch !== own) pinned.add(keyOf('ref', path, branch));
    }
  }
  return pinned;
}

/** The path of a `.git` here that the result would remove, or put another in the place of. */
function replacedRepo({ root, inventory }: Scan, result: Inventory): string | undefined {
  return ['', ...reposOf(result)].find((path) => {
    const isKept = inventory.get(keyOf('repo', path)) === result.get(keyOf('repo', path));
    return !isKept && statOf(onDisk(root, below(path, '.git')));
  });
}

function obstacleTo(local: Scan, { result, conflicts }: Merge): string | undefined {
  const { root, inventory, repos } = local;
  if (conflicts.some((key) => isKind(key, 'ref'))) return 'Another branch is checked out than the one that was sent.';
  if (conflicts.length > 0) return `Changed both here and on the box: ${describe(conflicts)}.`;
  const replaced = replacedRepo(local, result);
  if (replaced !== undefined) return `The box's work would replace the repository in ${join(root, toText(replaced))}.`;
  const locked = [...repos.values()].find(({ gitDir }) => statOf(join(gitDir, 'index.lock')));
  if (locked) return `Git is at work in ${locked.root} (index.lock exists).`;
  return unfinishedIn(local) ?? diskProblem(root, inventory, result);
}

/** Branches and tags that were made here in the meantime make no difference, and simply stay. */
function isExactly({ result, filesOnly }: Merge, theirs: Inventory): boolean {
  const isBranchOrTag = (key: string): boolean => isKind(key, 'ref') && partsOf(key).name !== 'HEAD';
  const hasSameCommits = reposOf(theirs).every((repo) => headOf(result, repo) === headOf(theirs, repo));
  return !filesOnly && hasSameCommits && workIn(result, theirs).every(isBranchOrTag);
}

/** A file that has come here by a merge of the branch has the user's usual mode, which may not be the box's. */
function withModesOfMerged(theirs: Inventory, base: Inventory, ours: Inventory): Inventory {
  const merged = deltaOf(base, theirs).flatMap(([key, value]): Delta => {
    const own = ours.get(key);
    const isMerged = own && value && isSameToGit(own, value) && !isSameToGit(own, base.get(key));
    return isMerged && own !== value ? [[key, own]] : [];
  });
  return patched(theirs, merged);
}

/** It changes nothing. */
export async function previewLanding(local: Scan, base: Inventory, theirs: Inventory): Promise<Landing> {
  const offered = withModesOfMerged(theirs, base, local.inventory);
  const merged = merge(base, local.inventory, offered, await pinnedBranches(local));
  return { ...merged, obstacle: obstacleTo(local, merged), exact: isExactly(merged, theirs) };
}
