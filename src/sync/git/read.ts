import { join } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { linesOf } from '../../platform/git.ts';
import { isFresh, stampOf } from '../state/content.ts';
import { type Inventory, type Kind, keyOf } from '../state/inventory.ts';
import { statOf } from '../state/paths.ts';
import { isRefName } from '../wire/validate.ts';
import { readIndex } from './index-file.ts';
import { lfsObjects } from './lfs.ts';
import { type Repo, readIfThere } from './repo.ts';
import { portableSettings, readSettings } from './settings.ts';

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_LOG: 'bisect',
};

export function unfinishedOperation(repo: Repo): string | undefined {
  const found = Object.entries(OPERATIONS).find(([file]) => statOf(join(repo.gitDir, file)));
  return found && `A ${found[1]} is in progress in ${repo.root}. Finish or abort it first.`;
}

export const shallowCommits = (repo: Repo): string[] => linesOf(readIfThere(join(repo.commonDir, 'shallow')));

export async function readRefs(repo: Repo): Promise<Map<string, string>> {
  const listing = await repo.raw(['for-each-ref', '--format=%(refname) %(objectname) %(symref)']);
  const refs = new Map<string, string>();
  for (const line of linesOf(listing)) {
    const [name = '', id = '', target] = line.split(' ');
    refs.set(name, target?.startsWith('refs/remotes/') && name.startsWith('refs/remotes/') ? `ref: ${target}` : id);
  }
  return refs;
}

export async function readStash(repo: Repo): Promise<[string, string][]> {
  const listing = await repo.raw([
    'log',
    '-g',
    '--no-show-signature',
    '--format=%H %gs',
    '--ignore-missing',
    'refs/stash',
    '--',
  ]);
  return linesOf(listing)
    .reverse()
    .map((line, position) => [line.slice(0, line.indexOf(' ')), `${position}${line.slice(line.indexOf(' '))}`]);
}

async function readHead(repo: Repo): Promise<string> {
  const branch = (await repo.raw(['symbolic-ref', '-q', 'HEAD'], '', [0, 1])).replace('\n', '');
  return branch ? `ref: ${branch}` : (await repo.raw(['rev-parse', 'HEAD'])).trim();
}

/** The branches that any of the repository's worktrees has checked out. */
export async function checkedOutBranches(repo: Repo): Promise<string[]> {
  const lines = linesOf(await repo.raw(['worktree', 'list', '--porcelain']));
  return lines.filter((line) => line.startsWith('branch ')).map((line) => line.slice(7));
}

/** A repository's paths that are not ignored. */
interface Listing {
  tracked: string[];
  /** Git is still looking for these, and meanwhile the others can be read. */
  untracked: Promise<string[]>;
}

interface IndexEntries {
  names: string[];
  /** As they stand in an inventory. */
  entries: [key: string, value: string][];
}

async function indexEntries(repo: Repo, path: string, format: string): Promise<IndexEntries> {
  const { memory } = repo.context;
  const stats = statOf(join(repo.gitDir, 'index'));
  const stamp = stats && !isFresh(stats) ? `${stampOf(stats)} ${path}` : undefined;
  const recalled = stamp && memory?.recall<IndexEntries>(repo.gitDir, stamp);
  if (recalled) return recalled;
  const read: IndexEntries = { names: [], entries: [] };
  for (const { path: name, value } of await readIndex(repo, format)) {
    read.names.push(name);
    read.entries.push([keyOf('index', path, name), value]);
  }
  if (stamp) memory?.keep(repo.gitDir, read, stamp);
  return read;
}

export function isPartialClone(settings: Map<string, string[]>): boolean {
  return [...settings.keys()].some((name) => /^extensions\.partialclone$|^remote\..*\.promisor$/.test(name));
}

/** Adds a repository's state to `inventory`. */
export async function readRepo(repo: Repo, path: string, inventory: Inventory): Promise<Listing> {
  const settings = await readSettings(repo);
  if (isPartialClone(settings)) {
    throw new NightcapError(`${repo.root} is a partial clone: part of its history is only on its remote.`, 'refused');
  }
  const format = settings.get('extensions.objectformat')?.[0] ?? 'sha1';
  const untracked = repo
    .raw(['ls-files', '--others', '--exclude-standard', '-z'])
    .then((listing) => linesOf(listing, '\0').map((name) => name.replace(/\/$/, '')));
  // Its failure is met when it is awaited, unless another comes first.
  untracked.catch(() => {});
  const [index, refs, head] = await Promise.all([indexEntries(repo, path, format), readRefs(repo), readHead(repo)]);
  const add = (kind: Kind, entries: Iterable<[string, string]>): void => {
    for (const [name, value] of entries) inventory.set(keyOf(kind, path, name), value);
  };
  add('repo', [['', format]]);
  add('ref', [['HEAD', head], ...[...refs].filter(([name]) => isRefName(name))]);
  for (const [key, value] of index.entries) inventory.set(key, value);
  add('stash', refs.has('refs/stash') ? await readStash(repo) : []);
  add(
    'shallow',
    shallowCommits(repo).map((id) => [id, '']),
  );
  add('lfs', lfsObjects(repo));
  add('config', portableSettings(settings));
  add('exclude', [['', readIfThere(join(repo.commonDir, 'info', 'exclude'))]]);
  return { tracked: index.names, untracked };
}
