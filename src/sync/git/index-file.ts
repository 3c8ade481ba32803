import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../../core/limits.ts';
import { joined, linesOf, SUBMODULE_MODE } from '../../platform/git.ts';
import type { SyncContext } from '../context.ts';
import { type Inventory, reposOf, select } from '../state/inventory.ts';
import { below, onDisk, parentOf, statOf } from '../state/paths.ts';
import { dataPath } from '../state/records.ts';
import { FLAGS, type IndexEntry, indexEntriesOf, isIntended } from './index-entry.ts';
import type { Repo } from './repo.ts';

export const emptyObject = (format: string, type: string): string =>
  createHash(format).update(`${type} 0\0`).digest('hex');
const noObject = (format: string): string => '0'.repeat(format === 'sha1' ? 40 : 64);

export async function withScratch<Result>(
  context: SyncContext,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  mkdirSync(dataPath(context), { recursive: true, mode: 0o700 });
  // A process that was killed may have left a whole history.
  for (const name of readdirSync(dataPath(context)).filter((entry) => entry.startsWith('scratch-'))) {
    const isStale = (statOf(dataPath(context, name))?.mtimeMs ?? 0) < Date.now() - DAY;
    if (isStale) rmSync(dataPath(context, name), { recursive: true, force: true });
  }
  const folder = mkdtempSync(dataPath(context, 'scratch-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The index lists a file that is only about to be added as an empty one. These are the others. */
async function reallyAdded(repo: Repo, format: string): Promise<Set<string>> {
  const compare = ['diff-index', '--cached', '--ita-invisible-in-index', '--name-only', '-z'];
  return new Set(linesOf(await repo.raw([...compare, emptyObject(format, 'tree')]), '\0'));
}

/** `ls-files -v` tags a skip-worktree file with S, and gives one that is assumed unchanged its tag in lower case. */
function flagsOfTag(tag: string): string {
  const skips = tag === 'S' || tag === 's' ? FLAGS.skipWorktree : '';
  return tag >= 'a' ? skips + FLAGS.assumeUnchanged : skips;
}

/** Each path, with its value in an inventory. */
export async function readIndex(repo: Repo, format: string): Promise<{ path: string; value: string }[]> {
  const listing = await repo.raw(['ls-files', '--stage', '-v', '-z']);
  const emptyFile = `${emptyObject(format, 'blob')} 0`;
  const added = listing.includes(emptyFile) ? await reallyAdded(repo, format) : new Set();
  const index: { path: string; value: string }[] = [];
  for (const line of linesOf(listing, '\0')) {
    // `<tag> <mode> <id> <stage>`, a tab, and the path.
    const tab = line.indexOf('\t');
    const entry = line.slice(2, tab);
    const path = line.slice(tab + 1);
    const intent = entry.endsWith(emptyFile) && !added.has(path) ? FLAGS.intentToAdd : '';
    const value = `${entry} ${flagsOfTag(line.charAt(0))}${intent}`;
    // The sides of a conflict follow each other.
    const previous = index.at(-1);
    if (previous?.path === path) previous.value += `\n${value}`;
    else index.push({ path, value });
  }
  return index;
}

function isPassedOver({ mode, flags }: IndexEntry): boolean {
  return mode !== SUBMODULE_MODE && (flags.includes(FLAGS.skipWorktree) || flags.includes(FLAGS.assumeUnchanged));
}

/** The paths whose changes git has been told not to see. Like ignored files, they belong in no commit. */
export function passedOverByGit(inventory: Inventory): string[] {
  return reposOf(inventory).flatMap((repo) => {
    const passedOver = select(inventory, 'index', repo).filter(([, value]) => indexEntriesOf(value).some(isPassedOver));
    return passedOver.map(([name]) => below(repo, name));
  });
}

interface PathEntry extends IndexEntry {
  path: string;
}

const pathList = (entries: PathEntry[]): string => entries.map(({ path }) => `${path}\0`).join('');

export async function writeIndex(real: Repo, format: string, changes: [string, string | null][]): Promise<void> {
  if (changes.length === 0) return;
  const file = join(real.gitDir, 'index');
  const before = statOf(file);
  const entries = changes.flatMap(([path, value]) => indexEntriesOf(value).map((entry) => ({ ...entry, path })));
  const removals = before ? changes.map(([path]) => `0 ${noObject(format)}\t${path}`) : [];
  const staged = entries.filter((entry) => !isIntended(entry));
  const additions = staged.map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}`);

  // Away from the real files, git meets no .gitattributes of the box's and so starts no filter.
  await withScratch(real.context, async (folder) => {
    const repo = real.with({ root: folder, variables: { GIT_LITERAL_PATHSPECS: '1' } });
    await repo.raw(['update-index', '-z', '--index-info'], joined([...removals, ...additions], '\0'));
    await declareIntent(repo, entries.filter(isIntended));
    await setFlag(repo, entries, FLAGS.skipWorktree, '--skip-worktree');
    await setFlag(repo, entries, FLAGS.assumeUnchanged, '--assume-unchanged');
  });
  // Git distrusts entries as young as the index itself. A newer date would hide an edit made in that second.
  if (before) utimesSync(file, before.atime, before.mtime);
}

/** `git add -N` needs a file that exists, so `repo` has a scratch folder for its files. */
async function declareIntent(repo: Repo, entries: PathEntry[]): Promise<void> {
  if (entries.length === 0) return;
  // All folders come first, so that nothing is written through a link.
  for (const { path } of entries) mkdirSync(onDisk(repo.root, parentOf(path)), { recursive: true });
  for (const { path, mode } of entries) {
    if (mode === '120000') symlinkSync('.git', onDisk(repo.root, path));
    else writeFileSync(onDisk(repo.root, path), '', { flag: 'wx', mode: mode === '100755' ? 0o755 : 0o644 });
  }
  await repo.raw(['add', '-N', '-f', '--pathspec-from-file=-', '--pathspec-file-nul'], pathList(entries));
}

async function setFlag(repo: Repo, entries: PathEntry[], flag: string, option: string): Promise<void> {
  const flagged = entries.filter(({ flags }) => flags.includes(flag));
  if (flagged.length > 0) await repo.raw(['update-index', option, '-z', '--stdin'], pathList(flagged));
}
