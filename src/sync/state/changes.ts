import { deltaOf, type Inventory, isFileKey, type Kind, keyOf, partsOf, repoIn } from './inventory.ts';

/** One entry of an inventory that differs from another's. */
export interface Change {
  key: string;
  kind: Kind;
  /** The repository's path. It is '' for the top one, and for every file. */
  repo: string;
  name: string;
  /** Undefined when the entry has gone. */
  value: string | undefined;
}

export function changesBetween(from: Inventory, to: Inventory): Change[] {
  return deltaOf(from, to).map(([key, value]) => ({ key, ...partsOf(key), value: value ?? undefined }));
}

export function isKind(key: string, ...kinds: Kind[]): boolean {
  return kinds.includes(partsOf(key).kind);
}

/** The path of the key's file, or of the repository that the key belongs to. */
export function pathOfKey(key: string): string {
  const { kind, repo, name } = partsOf(key);
  return kind === 'file' ? name : repo;
}

/** The repositories of which anything but files is among these entries. */
export function reposAmong(entries: Iterable<[key: string, value: unknown]>): Set<string> {
  const repos = new Set<string>();
  for (const entry of entries) if (!isFileKey(entry[0])) repos.add(repoIn(entry[0]));
  return repos;
}

/** The innermost of `repos`, which are listed outermost first, that a path lies in. */
export function repoAround(repos: readonly string[], path: string): string | undefined {
  return repos.findLast((repo) => repo === '' || path.startsWith(`${repo}/`));
}

/** A path from the project's root, as one from the repository that it lies in. */
export const pathInRepo = (repo: string, path: string): string => (repo ? path.slice(repo.length + 1) : path);

export const headKey = (repo: string): string => keyOf('ref', repo, 'HEAD');

/** The ref that a value of HEAD names. Undefined when HEAD is detached. */
export function branchIn(head: string | undefined): string | undefined {
  return head?.startsWith('ref: ') ? head.slice('ref: '.length) : undefined;
}
