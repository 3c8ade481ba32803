import { entriesOfCommit, entryOfFile, entryOfIndexValue, hashAsCheckedOut, isAncestor } from '../git/history.ts';
import type { Repo } from '../git/repo.ts';
import { branchIn, changesBetween, headKey, isKind, pathInRepo, repoAround } from '../state/changes.ts';
import {
  contentOf,
  type Delta,
  fileKey,
  gitModeOf,
  headOf,
  type Inventory,
  isFolder,
  isSameToGit,
  keyOf,
  partsOf,
  patched,
  reposOf,
} from '../state/inventory.ts';
import { below, onDisk } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import type { Pairing } from './records.ts';

// Work that was applied once can leave the checkout again, by a stash, a reset, a clean or another branch. The record
// of what was applied is therefore checked against the checkout, and what has been undone counts as never applied.

export interface StillApplied {
  /** What the checkout and the box's work are merged from. */
  base: Inventory;
  /** The raw paths of applied files that the user has edited since. They stay as they are. */
  changedSince: string[];
}

/** One repository, as it was sent, as the last apply left it, and as it is now. */
interface Checkout {
  repo: Repo;
  path: string;
  sent: Inventory;
  applied: Inventory;
  now: Inventory;
}

/** Where HEAD stands now, with respect to the box's commits that were applied. */
type Commits = 'kept' | 'rewound' | 'replaced';

export async function stillApplied(local: Scan, pairing: Pairing, theirs: Inventory): Promise<StillApplied> {
  const { sent, base: applied } = pairing;
  const now = local.inventory;
  const repos = reposOf(applied);
  const work = changesBetween(sent, applied).map((change) => {
    const owner = change.kind === 'file' ? repoAround(repos, change.name) : change.repo;
    return { ...change, owner };
  });

  const undone = strippedHere(pairing, now);
  const strippedKeys = new Set(undone.map(([key]) => key));
  const changedSince: string[] = [];
  for (const path of repos) {
    const keys = work.filter(({ key, owner }) => owner === path && !strippedKeys.has(key)).map(({ key }) => key);
    const repo = local.repos.get(path);
    if (keys.length === 0) continue;
    if (repo) {
      const found = await undoneIn({ repo, path, sent, applied, now }, keys, theirs);
      for (const entry of found.undone) undone.push(entry);
      for (const file of found.changedSince) changedSince.push(file);
    } else {
      // The whole repository has been removed.
      for (const key of keys) undone.push([key, sent.get(key) ?? null]);
    }
  }
  return { base: patched(applied, undone), changedSince };
}

/** Whoever merges the branch gets a filtered file as the filter has left it. That is no edit of the user's. */
function strippedHere({ stripped = [] }: Pairing, now: Inventory): Delta {
  const found = stripped.filter(([key, hash]) => contentOf(now.get(key))?.hash === hash);
  return found.map(([key]) => [key, now.get(key) ?? null]);
}

async function undoneIn(
  checkout: Checkout,
  workKeys: string[],
  theirs: Inventory,
): Promise<{ undone: Delta; changedSince: string[] }> {
  const { path, sent, applied, now } = checkout;
  const commits = await whereHeadStands(checkout);
  const undone = commits === 'kept' ? [] : refsUndone(checkout, commits);
  const work = new Set(workKeys.filter((key) => isKind(key, 'file', 'index')));
  const differs = (key: string): boolean => now.get(key) !== applied.get(key) && now.get(key) !== theirs.get(key);
  if (commits !== 'rewound' && ![...work].some(differs)) return { undone, changedSince: [] };

  const versions = await KnownVersions.read(checkout, commits);
  const hasLeftBranch = branchIn(now.get(headKey(path))) !== branchIn(applied.get(headKey(path)));
  const changedSince: string[] = [];
  for (const key of [...new Set([...work, ...versions.rewoundKeys])].filter(differs)) {
    const value = now.get(key);
    // Git writes a file anew with the user's usual mode. That is no change, and no obstacle to a later one.
    const isAsApplied = isSameToGit(value, applied.get(key));
    if (isAsApplied && theirs.get(key) === applied.get(key)) continue;

    const isBack = value === undefined || isSameToGit(value, sent.get(key)) || isAsApplied;
    if (isBack || (await versions.has(key, value))) {
      undone.push([key, value ?? null]);
    } else if (work.has(key) && isKind(key, 'file')) {
      if (hasLeftBranch) undone.push([key, sent.get(key) ?? null]);
      else changedSince.push(partsOf(key).name);
    }
  }
  return { undone, changedSince };
}

async function whereHeadStands({ repo, path, sent, applied, now }: Checkout): Promise<Commits> {
  const [first, last, head] = [headOf(sent, path), headOf(applied, path), headOf(now, path)];
  if (!last || last === first || head === last) return 'kept';
  if (head && (await isAncestor(repo, last, head))) return 'kept';
  if (head === first) return 'rewound';
  if (!head || !(await isAncestor(repo, head, last))) return 'replaced';
  // From further back, the box's commits would bring along commits of the user's that the user has dropped.
  return !first || (await isAncestor(repo, first, head)) ? 'rewound' : 'replaced';
}

/** A rewound branch moves forward again. Any other is compared with what was sent, as at the first apply. */
function refsUndone({ path, sent, applied, now }: Checkout, commits: Commits): Delta {
  const head = headKey(path);
  const branch = branchIn(applied.get(head));
  const movesForward = commits === 'rewound' && branchIn(now.get(head)) === branch;
  const from = movesForward ? now : sent;
  const keys = branch ? [head, keyOf('ref', path, branch)] : [head];
  return keys.filter((key) => now.get(key) !== applied.get(key)).map((key) => [key, from.get(key) ?? null]);
}

/** The versions of files that git goes back to. They are in a commit or an index, so writing over one loses nothing. */
class KnownVersions {
  private constructor(
    private readonly checkout: Checkout,
    private readonly trees: Map<string, string>[],
    /** The files and index entries that went back with HEAD. */
    readonly rewoundKeys: string[],
  ) {}

  static async read(checkout: Checkout, commits: Commits): Promise<KnownVersions> {
    const { repo, path, sent, applied, now } = checkout;
    const treeOf = (state: Inventory): Promise<Map<string, string>> => entriesOfCommit(repo, headOf(state, path));
    const [first, last] = await Promise.all([treeOf(sent), treeOf(applied)]);
    if (commits !== 'rewound') return new KnownVersions(checkout, [first, last], []);

    const current = await treeOf(now);
    const names = [...current.keys(), ...last.keys()].filter((name) => current.get(name) !== last.get(name));
    const keys = names.flatMap((name) => [fileKey(below(path, name)), keyOf('index', path, name)]);
    return new KnownVersions(checkout, [first, last, current], keys);
  }

  async has(key: string, value: string): Promise<boolean> {
    if (isFolder(value)) return false;
    const { repo, path, sent, applied } = this.checkout;
    const parts = partsOf(key);
    const isFile = parts.kind === 'file';
    const name = isFile ? pathInRepo(path, parts.name) : parts.name;
    const format = applied.get(keyOf('repo', path)) ?? 'sha1';
    const entry = isFile ? entryOfFile(onDisk(repo.root, name), value, format) : entryOfIndexValue(value);
    const staged = [sent, applied].map((state) => entryOfIndexValue(state.get(keyOf('index', path, name))));
    const known = [...staged, ...this.trees.map((tree) => tree.get(name))];
    return known.includes(entry) || (isFile && (await this.isConvertedFrom(known, name, value)));
  }

  /** A filter, LFS or a rule on line endings makes a checked-out file differ from its blob. */
  private async isConvertedFrom(known: (string | undefined)[], name: string, value: string): Promise<boolean> {
    const { repo, path, now } = this.checkout;
    // Git stages the version that it writes, so no other has to be tried.
    const staged = entryOfIndexValue(now.get(keyOf('index', path, name)));
    const content = contentOf(value);
    if (!content || !staged?.startsWith(gitModeOf(content.mode)) || !known.includes(staged)) return false;
    return content.hash === (await hashAsCheckedOut(repo, ':0', name));
  }
}
