import { readdirSync } from 'node:fs';
import { relative } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { hasGit } from '../../platform/git.ts';
import { type Advance, type SyncContext, startPhase } from '../context.ts';
import { readRepo, unfinishedOperation } from '../git/read.ts';
import { type Repo, repoAt } from '../git/repo.ts';
import { folderValue, type Hashed, hashSmallFile, isFresh, readValue } from './content.ts';
import { Hashes, isUnchanged, type KnownFile } from './hashes.ts';
import { fileKey, type Inventory, isFolder } from './inventory.ts';
import { below, isGone, isProjectPath, isText, onDisk, parentOf, shown, statOf, toRaw } from './paths.ts';

export interface Scan {
  root: string;
  inventory: Inventory;
  repos: Map<string, Repo>;
  /** Paths that git ignores, and that are in the inventory only because they were asked for. */
  ignored: Set<string>;
  hashes?: Hashes;
}

export interface ScanOptions {
  /** Paths to take even if ignored. */
  also?: Iterable<string>;
  /** Paths to take even if ignored, with all that is below them. */
  include?: Iterable<string>;
  /** The hashes are saved when this aborts, and not at once: only a later copy needs them. */
  savesHashesAt?: AbortSignal;
}

/** Between two looks at the clock. */
const FILES_AT_A_TIME = 15;

function namesIn(folder: string | Buffer): string[] {
  try {
    return readdirSync(folder, 'latin1');
  } catch (error) {
    if (isGone(error)) return [];
    throw error;
  }
}

class Scanner implements Scan {
  readonly inventory: Inventory = new Map();
  readonly repos = new Map<string, Repo>();
  readonly ignored = new Set<string>();
  readonly hashes: Hashes;
  /** True once git's own lists are through, so that whatever is added now is ignored. */
  private isPastListing = false;
  private gitWorks: boolean | undefined;
  /** The last folder seen to be a real one. Files come folder by folder. */
  private lastFolder = '';
  private readonly advance: Advance;
  /** Nightcap's own folder, should it lie in the project. */
  private readonly stateFolder: string;

  constructor(
    private readonly context: SyncContext,
    readonly root: string,
  ) {
    this.hashes = new Hashes(context, root);
    this.stateFolder = toRaw(relative(root, context.stateFolder));
    this.advance = startPhase(context, 'scanning');
  }

  async run({ include = [], also = [] }: ScanOptions): Promise<void> {
    await this.enter('', true);
    this.isPastListing = true;
    await this.addAll('', include, true);
    const missing = [...also].filter((path) => !this.inventory.has(fileKey(path)));
    await this.addAll('', missing, false);
  }

  /** With `walk`, folders are entered. Without, only those that git lists and that are repositories. */
  private async addAll(folder: string, names: Iterable<string>, walk: boolean): Promise<void> {
    let count = 0;
    for (const name of names) {
      const slowPart = this.add(below(folder, name), walk);
      if (slowPart) await slowPart;
      if (++count % FILES_AT_A_TIME === 0) await this.advance(0, FILES_AT_A_TIME);
    }
    await this.advance(0, count % FILES_AT_A_TIME);
  }

  /** Returns a promise only for a folder, a link or a large file, since one for every file would add up. */
  private add(path: string, walk: boolean): Promise<void> | undefined {
    const known = this.hashes.lastRead(path);
    if ((!known && !isProjectPath(path)) || !this.addFolder(parentOf(path))) return undefined;
    const file = onDisk(this.root, path);
    const stats = statOf(file);
    if (!stats) return undefined;
    if (stats.isDirectory()) {
      const isEntered = this.addFolder(path) && (walk || !this.isPastListing);
      return isEntered ? this.enter(path, walk) : undefined;
    }
    if (known && isUnchanged(known, stats)) return void this.noteFile(path, known);
    const isSettled = !isFresh(stats);
    const noteRead = (hashed: Hashed): void => this.noteFile(path, this.hashes.learn(path, stats, hashed, isSettled));
    const small = hashSmallFile(file, stats);
    if (small) return void noteRead(small);
    return readValue(file, stats, this.advance).then((value) => void (value && noteRead({ value })));
  }

  /** A path that comes up twice keeps its first value: other entries may rest on that. */
  private noteFile(path: string, { key, value }: Pick<KnownFile, 'key' | 'value'>): void {
    if (this.inventory.has(key)) return;
    this.inventory.set(key, value);
    if (this.isPastListing) this.ignored.add(path);
  }

  /** False unless real folders lead all the way there: links are never followed. */
  private addFolder(path: string): boolean {
    if (path === '' || path === this.lastFolder) return true;
    const key = fileKey(path);
    if (!this.inventory.has(key)) {
      const stats = this.addFolder(parentOf(path)) ? statOf(onDisk(this.root, path)) : undefined;
      if (!stats?.isDirectory() || path === this.stateFolder) return false;
      this.noteFile(path, { key, value: folderValue(stats) });
    }
    if (!isFolder(this.inventory.get(key))) return false;
    this.lastFolder = path;
    return true;
  }

  private async enter(path: string, walk: boolean): Promise<void> {
    const { context, root, repos } = this;
    if (repos.has(path)) return;
    if (!isText(path) && statOf(onDisk(root, `${path}/.git`))) {
      throw new NightcapError(`The repository ${shown(path)} needs a name that is valid UTF-8.`, 'refused');
    }
    const repo = isText(path) ? repoAt(context, root, path) : undefined;
    // A repository somewhere inside a plain folder does not make git a requirement: its files go without it.
    if (repo && path !== '' && repos.size === 0) this.gitWorks ??= await hasGit(context);
    if (repo && this.gitWorks !== false) {
      repos.set(path, repo);
      const { tracked, untracked } = await readRepo(repo, path, this.inventory);
      await this.addAll(path, tracked, false);
      await this.addAll(path, await untracked, false);
    } else if (walk) {
      await this.addAll(path, namesIn(onDisk(root, path)), true);
    }
  }
}

/** Reads a project's state without changing it. Files may come and go meanwhile. */
export async function scan(context: SyncContext, root: string, options: ScanOptions = {}): Promise<Scan> {
  if (!statOf(root)) return { root, inventory: new Map(), repos: new Map(), ignored: new Set() };
  const scanner = new Scanner(context, root);
  const { inventory, repos, ignored, hashes } = scanner;
  const save = (): void => hashes.save(inventory);
  await scanner.run(options);
  if (options.savesHashesAt) options.savesHashesAt.addEventListener('abort', save);
  else save();
  return { root, inventory, repos, ignored, hashes };
}

export function unfinishedIn(scanned: Scan): string | undefined {
  return [...scanned.repos.values()].map(unfinishedOperation).find(Boolean);
}
