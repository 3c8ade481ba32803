import { mkdirSync, rmSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { KB } from '../../core/limits.ts';
import { fileProblem, nearestExisting } from '../../platform/files.ts';
import { startPhase } from '../context.ts';
import { guardFilters } from '../git/filter-guard.ts';
import { flushing, type Repo, repoAt } from '../git/repo.ts';
import { restoreRefs, writeRepo } from '../git/write.ts';
import { reposAmong } from '../state/changes.ts';
import { contentOf, type Delta, deltaOf, keyOf, reposOf, select } from '../state/inventory.ts';
import { below, onDisk, statOf, toText } from '../state/paths.ts';
import { flushChanges } from './flush.ts';
import { FolderWriter } from './folder-writer.ts';
import { move } from './move.ts';
import { receivingRepo, type Transfer } from './transfer.ts';
import { Undo } from './undo.ts';

const FULL_BELOW_BYTES = 64 * KB;

interface Writing extends Transfer {
  changes: Delta;
  writer: FolderWriter;
  undo?: Undo;
}

/**
 * Carries out a transfer whose content has been gathered. It needs no connection, and is not cancelled halfway.
 * Whatever is in the way and is not as `from` describes it is moved aside, never deleted; returns where it went.
 *
 * In one of the user's folders it is all or nothing, `record` included, and it is on the disk before `record` is
 * called. A folder on the box needs neither: no run starts there after a failure, and the laptop still has it all.
 */
export async function write(given: Transfer, subfolder = '', record = (): void => {}): Promise<string[]> {
  given.context.signal?.throwIfAborted();
  await given.draft?.publish();
  const transfer = {
    ...given,
    context: { ...given.context, signal: undefined },
    from: given.draft?.held ?? given.from,
  };
  const changes = given.draft?.changesTo(given.to) ?? deltaOf(given.from, given.to);
  if (transfer.trusted) {
    const writer = new FolderWriter(transfer);
    await writeAll({ ...transfer, changes, writer }, subfolder);
    record();
    return writer.displaced;
  }

  const { context, root } = transfer;
  let undo: Undo | undefined;
  let writer: FolderWriter;
  try {
    undo = new Undo(context, root);
    writer = new FolderWriter(transfer, undo);
    await writeAll({ ...transfer, changes, writer, undo }, subfolder);
    await flushChanges(transfer, changes);
    record();
  } catch (error) {
    const cause = await causeOf(error, root);
    throw notWritten(root, cause, await undo?.rollBack());
  }
  undo.discard();
  return writer.displaced;
}

/** Git often fails on a full disk without saying why. */
async function causeOf(error: unknown, root: string): Promise<string> {
  const disk = error instanceof NightcapError ? await statfs(nearestExisting(root)).catch(() => null) : null;
  return disk && disk.bavail * disk.bsize < FULL_BELOW_BYTES ? 'the disk is full' : fileProblem(error);
}

/** `keptIn` holds earlier files that could not be put back. */
export function notWritten(root: string, cause: string, keptIn?: string | null): NightcapError {
  const outcome = keptIn
    ? `Part of it was written, and could not be undone. Your earlier files are in ${keptIn}.`
    : 'Nothing was changed.';
  return new NightcapError(`The work cannot be written to ${root}: ${cause}. ${outcome}`);
}

async function writeAll(writing: Writing, subfolder: string): Promise<void> {
  const { root, from, to, changes, writer } = writing;
  const repos = reposOf(to);
  writer.makeRoot();
  for (const path of new Set([...reposOf(from), ...repos])) {
    const isKept = from.get(keyOf('repo', path)) === to.get(keyOf('repo', path));
    const dotGit = below(path, '.git');
    if (!isKept && writer.isRealFolder(path) && statOf(onDisk(root, dotGit))) await writer.displace(dotGit);
  }
  await writeFiles(writing);

  const touched = reposAmong(changes);
  for (const path of repos.filter((repo) => touched.has(repo))) {
    await writer.makeFolder(path);
    const repo = await receivingRepo(writing, path);
    const format = to.get(keyOf('repo', path)) as string;
    if (repo.isNew) await addRepo(writing, repo.with({ context: writing.context }), path, format);
    else await updateRepo(writing, repo, path, format);
  }
  for (const path of repos) {
    const isOwn = writing.trusted || !from.has(keyOf('repo', path));
    const repo = isOwn && repoAt(writing.context, root, path);
    if (repo) await guardFilters(repo, path, to, writing.filters);
  }
  if (!statOf(onDisk(root, subfolder))) await writer.makeFolder(subfolder);
}

async function writeFiles({ context, changes, writer }: Writing): Promise<void> {
  // Sorted, a folder comes before what is in it.
  const files = select(changes, 'file').sort(([a], [b]) => (a < b ? -1 : 1));
  const advance = startPhase(context, 'writing', 0, files.length);
  for (const [path] of files.filter(([, value]) => value === null).reverse()) {
    await writer.remove(path);
    await advance(0, 1);
  }
  const lastUses = new Map(files.map(([path, value]) => [contentOf(value)?.hash, path]));
  for (const [path, value] of files) {
    if (value === null) continue;
    await writer.put(path, value, lastUses.get(contentOf(value)?.hash) === path);
    await advance(0, 1);
  }
}

/** Completes a repository that has waited in the store, and moves it into the folder. */
async function addRepo(
  { root, to, changes, draft, undo }: Writing,
  waiting: Repo,
  path: string,
  format: string,
): Promise<void> {
  const keepsIndex = path === '' && draft?.hasIndex;
  // An attempt that was killed may have left one.
  if (!keepsIndex) rmSync(join(waiting.gitDir, 'index'), { force: true });
  await writeRepo(waiting, path, format, keepsIndex ? changes : [...to], true);
  const dotGit = join(root, toText(path), '.git');
  await move(waiting.gitDir, dotGit);
  undo?.add(async () => {
    mkdirSync(waiting.root, { recursive: true });
    await move(dotGit, waiting.gitDir);
  });
  rmSync(waiting.root, { recursive: true });
}

async function updateRepo(writing: Writing, repo: Repo, path: string, format: string): Promise<void> {
  const { from, changes, undo, trusted = false } = writing;
  if (undo) {
    // Git never writes into the index, but replaces it.
    const index = join(repo.gitDir, 'index');
    if (statOf(index)) undo.keepFile(index);
    else undo.add(() => rmSync(index, { force: true }));
    const earlier: Delta = changes.map(([key]) => [key, from.get(key) ?? null]);
    undo.add(() => restoreRefs(repo, path, earlier));
  }
  await writeRepo(trusted ? repo : flushing(repo), path, format, changes, trusted);
}
