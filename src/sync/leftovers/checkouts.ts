import { readdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { strippableAmong } from '../../platform/git-filters.ts';
import type { SyncContext } from '../context.ts';
import { hiddenEdits } from '../git/filter-guard.ts';
import { distrusting } from '../git/foreign-programs.ts';
import { entryOfFile, entryOfIndexValue } from '../git/history.ts';
import { type Repo, readIfThere, repoAt } from '../git/repo.ts';
import {
  fileKey,
  headOf,
  type Inventory,
  isFolder,
  isRegularFile,
  keyOf,
  partsOf,
  pathsOf,
  reposOf,
} from '../state/inventory.ts';
import { onDisk, statOf, toText } from '../state/paths.ts';
import { shortHash } from '../state/records.ts';
import { type Scan, scan, unfinishedIn } from '../state/scan.ts';
import { entriesOutside } from './walk.ts';

// A checkout, here, is one that does not travel with its project: a worktree or a repository in an ignored folder, or
// a worktree outside the project's folder.

export const isWorktree = ({ gitDir, commonDir }: Repo): boolean => gitDir !== commonDir;

/** The worktrees of a project's repositories that are not part of its inventory. */
export function worktreesOutside(context: SyncContext, root: string, inventory: Inventory): Repo[] {
  const repos = reposOf(inventory).flatMap((path) => repoAt(context, root, path) ?? []);
  const worktrees = repos.flatMap(({ gitDir }) => {
    const registry = join(gitDir, 'worktrees');
    return (statOf(registry) ? readdirSync(registry) : []).flatMap((name) => {
      const entry = join(registry, name);
      const dotGit = resolve(entry, toText(readIfThere(join(entry, 'gitdir'))).replace(/\n$/, ''));
      const worktree = repoAt(context, dirname(dotGit));
      // Something else may have taken the place of one that was deleted.
      return worktree?.gitDir === entry ? worktree : [];
    });
  });
  return worktrees.filter((worktree) => !repos.some((repo) => repo.root === worktree.root));
}

/** A checkout's whole state, with its ignored files but without dependencies and caches. */
export async function scanCheckout(context: SyncContext, folder: string): Promise<Scan> {
  const wanted = { also: [] as string[], include: [] as string[] };
  for (;;) {
    const scanned = await scan(context, folder, wanted);
    const asked = new Set([...wanted.also, ...wanted.include]);
    const missing = (await entriesOutside(context, folder, scanned.inventory)).filter(({ path }) => !asked.has(path));
    for (const { kind, path } of missing) wanted[kind === 'file' ? 'also' : 'include'].push(path);
    // A repository that has just been found has ignored files of its own.
    if (missing.length === 0) return scanned;
    if (missing.every(({ kind }) => kind === 'file')) return scan(context, folder, wanted);
  }
}

/** The same for as long as nothing of the checkout's own changes. A worktree's branches are its project's. */
export function digestOf({ inventory, repos }: Scan): string {
  const top = repos.get('');
  const isOwn = (key: string): boolean => {
    const { kind, repo } = partsOf(key);
    return !top || !isWorktree(top) || repo !== '' || kind === 'file' || kind === 'index';
  };
  const entries = [...inventory].filter(([key]) => isOwn(key)).map((entry) => entry.join('\0'));
  return shortHash(headOf(inventory, '') ?? '', entries.sort().join('\0'));
}

/** Whether a worktree holds nothing but a commit that travels with the project's branches. */
export async function isAllOnBranches(scanned: Scan): Promise<boolean> {
  const repo = scanned.repos.get('');
  const hasIgnoredFiles = [...scanned.ignored].some((path) => !isFolder(scanned.inventory.get(fileKey(path))));
  if (!repo || !isWorktree(repo) || scanned.repos.size > 1 || hasIgnoredFiles || unfinishedIn(scanned)) return false;
  const answers = await Promise.all([
    distrusting(repo).then((git) => git.git(['status', '--porcelain', '--untracked-files=all'])),
    repo.git(['rev-list', '-1', 'HEAD', '--not', '--branches', '--tags']),
  ]).catch(() => null);
  return answers?.join('') === '' && hiddenEdits(repo).length === 0 && !(await hasStrippedFiles(repo, scanned));
}

/** Git takes a notebook for unchanged when all that is new in it is what its filter drops. */
async function hasStrippedFiles(repo: Repo, { inventory }: Scan): Promise<boolean> {
  const format = inventory.get(keyOf('repo', '')) ?? 'sha1';
  return (await strippableAmong(repo, pathsOf(inventory))).some((path) => {
    const value = inventory.get(fileKey(path)) ?? '';
    const staged = entryOfIndexValue(inventory.get(keyOf('index', '', path)));
    return isRegularFile(value) && entryOfFile(onDisk(repo.root, path), value, format) !== staged;
  });
}

/** Only for one whose work is known to be safe. */
export function removeWorktree({ root, gitDir }: Repo): void {
  for (const path of [root, gitDir]) rmSync(path, { recursive: true, force: true });
}
