import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { startPhase } from '../context.ts';
import { readBlobs } from '../git/blobs.ts';
import { lfsFile } from '../git/lfs.ts';
import type { Repo } from '../git/repo.ts';
import { isKind, reposAmong } from '../state/changes.ts';
import {
  blobIn,
  contentOf,
  type Delta,
  deltaOf,
  fileKey,
  type Inventory,
  isFileKey,
  keyOf,
  partsOf,
  patched,
  reposOf,
  select,
} from '../state/inventory.ts';
import { below, statOf } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import { gatherHistory } from './gather-history.ts';
import { counted, folderSource, type Source } from './source.ts';
import { receivingRepo, type Transfer } from './transfer.ts';

/** Most files equal their staged blob, which has just arrived, and need not travel twice. The hash tells which do. */
async function gatherFromIndex(
  { context, store, from, to, draft, unlikeStaged }: Transfer,
  repo: Repo,
  path: string,
  changes: Delta,
): Promise<void> {
  const staged = select(changes, 'index', path).flatMap(([name, entry]) => {
    const file = below(path, name);
    const key = fileKey(file);
    if (draft?.held.has(key)) return [];
    const value = to.get(key) ?? '';
    const content = value === from.get(key) ? undefined : contentOf(value);
    const blob = blobIn(entry);
    return content && blob && !store.has(content.hash) ? { path: file, key, value, blob, ...content } : [];
  });
  if (unlikeStaged)
    await draft?.checkOut(
      repo,
      staged.filter((file) => !unlikeStaged.has(file.path)),
    );

  const asked = new Set<string>();
  const files = staged.flatMap((file) => {
    if (asked.has(file.blob) || draft?.held.has(file.key)) return [];
    if (!draft) asked.add(file.blob);
    return { id: file.blob, open: () => draft?.open(file.path, file.value, file) ?? store.open() };
  });
  if (files.length === 0) return;
  await readBlobs(repo, files, startPhase(context, 'history'));
}

/** Returns the entries whose files turned out to have changed since the inventory. */
async function gatherFiles(
  { context, store }: Transfer,
  source: Source,
  entries: [string, string][],
  { equalFilesOnce = true } = {},
): Promise<Delta> {
  const asked = new Set<string>();
  const wanted = entries.flatMap(([key, value]) => {
    const content = contentOf(value);
    if (!content || store.has(content.hash) || (equalFilesOnce && asked.has(content.hash))) return [];
    asked.add(content.hash);
    return [{ key, ...content }];
  });
  if (wanted.length === 0) return [];
  const advance = startPhase(
    context,
    'files',
    wanted.reduce((sum, { size }) => sum + size, 0),
    wanted.length,
  );
  const open = await source.files(wanted.map(({ key }) => key));
  const corrections: Delta = [];
  for (const { key, hash, mode } of wanted) {
    const got = await store.add(context.onProgress ? counted(open(key), advance) : open(key));
    if (got?.hash !== hash) {
      // An LFS object is named after its content, so with other content it is as good as gone.
      const value = got && isKind(key, 'file') ? `${mode.toString(8)} ${got.hash} ${got.size}` : null;
      corrections.push([key, value]);
    }
    await advance(0, 1);
  }
  return corrections;
}

/**
 * Collects all that the transfer needs, from the `seed` on this machine where it can. The destination gains git and
 * LFS objects, and is otherwise untouched. Returns corrections to `to`.
 */
export async function gather(
  transfer: Transfer,
  source: Source,
  seed?: Scan,
  work?: Map<string, string>,
): Promise<Delta> {
  const { store, from, to, draft } = transfer;
  await draft?.keepRightGuesses(to, transfer.unlikeStaged);
  const changes = draft?.changesTo(to) ?? deltaOf(from, to);
  const touched = reposAmong(changes);
  const lfsTargets = new Map<string, string>();
  const repos = reposOf(to).filter((repo) => touched.has(repo) || work?.has(repo));
  for (const path of repos) {
    await gatherHistory(transfer, changes, path, source, work?.get(path), seed);
    const repo = await receivingRepo(transfer, path);
    await gatherFromIndex(transfer, repo, path, changes);
    for (const [hash] of select(to, 'lfs', path)) {
      if (!statOf(lfsFile(repo, hash))) lfsTargets.set(keyOf('lfs', path, hash), lfsFile(repo, hash));
    }
  }

  // A draft has gained files since, or lost them all in a checkout that failed.
  const lacking = draft?.changesTo(to) ?? changes;
  const keys = [...lacking.map(([key]) => key).filter(isFileKey), ...lfsTargets.keys()];
  const entriesOf = (state: Inventory): [string, string][] => keys.map((key) => [key, state.get(key) ?? '']);
  if (seed) {
    const hashes = new Set(keys.map((key) => contentOf(to.get(key))?.hash));
    const useful = [...seed.inventory].filter(
      ([key, value]) => isKind(key, 'file', 'lfs') && hashes.has(contentOf(value)?.hash),
    );
    await gatherFiles(transfer, folderSource(seed), useful);
  }
  const corrections = await gatherFiles(transfer, source, entriesOf(to));
  // Equal files were asked for once. If that one changed meanwhile, the others still need their content.
  if (corrections.length > 0) {
    const corrected = entriesOf(patched(to, corrections));
    corrections.push(...(await gatherFiles(transfer, source, corrected, { equalFilesOnce: false })));
  }

  for (const [key, target] of lfsTargets) {
    if (!store.has(partsOf(key).name)) continue;
    mkdirSync(dirname(target), { recursive: true });
    store.place(partsOf(key).name, 0o644, target, false);
  }
  return corrections;
}
