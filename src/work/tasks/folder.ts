import { existsSync, mkdirSync, promises, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { MINUTE } from '../../core/limits.ts';
import { numbered } from '../../core/text/slug.ts';
import { isCacheByContent, isCacheByName, isCacheFile } from '../../platform/caches.ts';
import { removePackageStore } from '../../platform/confine/package-store.ts';
import { type Env, exec } from '../../platform/exec.ts';
import { readIfPresent } from '../../platform/files.ts';
import { linesOf, Repository } from '../../platform/git.ts';
import { filesOf, strippableAmong, withheldAmong } from '../../platform/git-filters.ts';
import { onDisk, statOf, toRaw } from '../../platform/raw-paths.ts';
import { noteFileOf, readWorktreeNote, type WorktreeNote } from '../../platform/worktree-note.ts';
import { foldersAbove } from '../trees.ts';
import { linksIn } from './checkout.ts';
import { commitProgress } from './progress.ts';

const LATE_WORK = 'Changes made in the folder after the task\n\nCommitted by Nightcap.';

const realPathOf = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

/** Its task can rewrite `.git`, to lead to settings of its own or to the index of one of the user's checkouts. */
function isWorktreeOf({ commonDir }: Repository, { root, gitDir }: Repository): boolean {
  if (dirname(realPathOf(gitDir)) !== realPathOf(join(commonDir, 'worktrees'))) return false;
  const backlink = readIfPresent(join(gitDir, 'gitdir'))?.trim() ?? '';
  return realPathOf(dirname(resolve(gitDir, backlink))) === root;
}

/** The repository of a worktree, as long as it is the one that was made from `source`. */
export async function openWorktree(root: string, source: string, env: Env): Promise<Repository> {
  const repository = await Repository.around(root, env);
  if (repository?.root !== root || !isWorktreeOf(Repository.at(source, { env }), repository))
    throw new NightcapError(`${root} is no longer a worktree of ${source}.`);
  return repository;
}

/** A task's worktree that no run is at work in. */
export class TaskFolder {
  private constructor(
    readonly root: string,
    readonly note: WorktreeNote,
    private readonly env: Env,
  ) {}

  /** Null if there is none at `root`. */
  static at(root: string, env: Env): TaskFolder | null {
    const note = readWorktreeNote(root);
    return note && existsSync(root) ? new TaskFolder(root, note, env) : null;
  }

  /** When git last wrote to it, which it does for most that anybody does there. */
  get usedAt(): number {
    const { gitDir } = Repository.at(this.root, { env: {} });
    return statOf(join(gitDir, 'index'))?.mtimeMs ?? this.note.readyAt;
  }

  /** Puts what has been edited since the run on the branch. Resolves to whether there was anything. */
  async commitLateWork(): Promise<boolean> {
    const repository = await this.open();
    const { branch, start } = this.note;
    const head = await repository.head();
    return head !== (await commitProgress(repository, { branch, before: start, message: LATE_WORK }));
  }

  /** What the task has made that no commit can hold, as raw paths. Dependencies and caches are not among them. */
  async results(): Promise<string[]> {
    const ignoredAtStart = this.note.start.ignored.map(toRaw);
    const listed = [...ignoredAtStart, ...(await outsideCommits(await this.open()))];
    const candidates = new Set(listed.map((path) => path.replace(/\/$/, '')));
    // Git also lists the inside of a cache that ignores itself, such as `.venv`. Only the whole is known as one.
    const outermost = [...candidates].filter((path) => !foldersAbove(path).some((folder) => candidates.has(folder)));
    const found = new Set<string>();
    for (const path of outermost) await this.collect(path, found);
    return [...found].sort();
  }

  /** Its work goes on its branch first, and its results to a folder beside it, which is what it resolves to. */
  async remove(): Promise<string | null> {
    await this.commitLateWork();
    const results = await this.results();
    const kept = results.length > 0 ? this.setAside(results) : null;
    await deleteWorktree(this.root, this.note.source, this.env);
    return kept;
  }

  private open(): Promise<Repository> {
    return openWorktree(this.root, this.note.source, this.env);
  }

  private async collect(path: string, found: Set<string>): Promise<void> {
    const stats = statOf(onDisk(this.root, path));
    const name = basename(path);
    if (!stats?.isDirectory()) {
      if (stats && stats.ctimeMs >= this.note.readyAt && !isCacheFile(name)) found.add(path);
      return;
    }
    if (isCacheByName(name)) return;
    const names = await promises.readdir(onDisk(this.root, path), { encoding: 'latin1' });
    if (isCacheByContent(name, names)) return;
    // A repository is of use only whole.
    if (names.includes('.git')) found.add(path);
    else for (const inner of names) await this.collect(`${path}/${inner}`, found);
  }

  private setAside(results: readonly string[]): string {
    const names = numbered(`${this.root}-results`);
    let folder = names.next().value;
    while (existsSync(folder)) folder = names.next().value;
    for (const path of results) {
      // It may have gone with a repository that it lay in.
      if (!statOf(onDisk(this.root, path))) continue;
      mkdirSync(onDisk(folder, dirname(path)), { recursive: true });
      renameSync(onDisk(this.root, path), onDisk(folder, path));
    }
    return folder;
  }
}

/** The files that a commit lacks because their filter is missing, or may hold only in part, as it does a notebook. */
async function filteredFiles(repository: Repository): Promise<string[]> {
  const files = await filesOf(repository);
  return [...(await withheldAmong(repository, files)), ...(await strippableAmong(repository, files))];
}

/** Ignored files, repositories that git does not track or that were made here, and what a filter keeps out. */
async function outsideCommits(repository: Repository): Promise<string[]> {
  const list = async (...flags: string[]): Promise<string[]> =>
    linesOf(await repository.raw(['ls-files', '-z', '--others', '--exclude-standard', ...flags]), '\0');
  const paths = [
    ...(await list('--ignored', '--directory')),
    ...(await list()).filter((path) => path.endsWith('/')),
    ...(await filteredFiles(repository)),
  ];
  for (const { path } of await linksIn(repository)) {
    const inner = repository.inside(path);
    const livesElsewhere = inner && inner.gitDir !== inner.commonDir;
    if (livesElsewhere) paths.push(...(await outsideCommits(inner)).map((each) => `${toRaw(path)}/${each}`));
    else paths.push(toRaw(path));
  }
  return paths;
}

/** Deletes a worktree, whole or half made, whatever it holds. */
export async function deleteWorktree(root: string, source: string, env: Env): Promise<void> {
  const checkout = Repository.at(source, { env });
  const own = await openWorktree(root, source, env).catch(() => null);
  const registered = own ? await worktreesFrom(checkout, own) : [{ repository: checkout, root }];
  rmSync(noteFileOf(root), { force: true });
  // Some tools, such as Go, make their folders read-only.
  if (existsSync(root)) await exec('chmod', ['-R', 'u+rwX', root], { env, timeoutMs: 2 * MINUTE });
  await promises.rm(root, { recursive: true, force: true });
  await removePackageStore(root, env);
  for (const each of registered)
    await each.repository.git(['worktree', 'remove', '--force', '--force', each.root]).catch(() => {});
}

/** A worktree and those of its submodules, each with the repository that knows of it. */
async function worktreesFrom(
  source: Repository,
  own: Repository,
): Promise<Array<{ repository: Repository; root: string }>> {
  const found = [{ repository: source, root: own.root }];
  for (const { path } of await linksIn(own)) {
    const [innerSource, inner] = [source.inside(path), own.inside(path)];
    if (innerSource && inner?.commonDir === innerSource.commonDir)
      found.push(...(await worktreesFrom(innerSource, inner)));
  }
  return found;
}
