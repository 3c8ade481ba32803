import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { KB, MB } from '../../core/limits.ts';
import { joined, linesOf } from '../../platform/git.ts';
import { chunksOf } from '../state/content.ts';
import { OBJECT_ID } from '../wire/validate.ts';
import { withScratch } from './index-file.ts';
import { presentIn } from './objects.ts';
import type { Repo } from './repo.ts';

/** A pack with an index has to be written out first. A larger history is streamed, and the receiver indexes it. */
const MAX_INDEXED_BYTES = 512 * MB;
const FLUSH_EVERY_BYTES = 4 * MB;
// Packed history keeps its deltas. Searching loose objects for new ones takes longer than sending them.
const PACK_OBJECTS = ['pack-objects', '--revs', '-q', '--delta-base-offset', '--window=0', '--compression=1'];

const ids = z.array(z.string().regex(OBJECT_ID));
export const packRequestSchema = z.object({
  repo: z.string(),
  wants: ids,
  haves: ids,
  shallow: ids,
  /** The receiver trusts the sender, and would take its index instead of working through every object. */
  indexed: z.boolean().default(false),
});
export type PackRequest = z.infer<typeof packRequestSchema>;

/** The index is read first. It gives no chunk when there is none. */
export interface Pack {
  index: AsyncIterable<Buffer> | Iterable<Buffer>;
  objects: AsyncIterable<Buffer> | Iterable<Buffer>;
}

export async function historyBytes(repo: Repo): Promise<number> {
  const counts = await repo.raw(['count-objects', '-v']);
  // Objects that are borrowed from another repository are not counted, and can be any number.
  if (/^alternate/m.test(counts)) return Number.POSITIVE_INFINITY;
  const sizes = [...counts.matchAll(/^size(?:-pack)?: (\d+)/gm)].map(([, kb]) => Number(kb) * KB);
  return sizes.reduce((sum, size) => sum + size, 0);
}

async function* streamPack(repo: Repo, revisions: string): AsyncGenerator<Buffer> {
  const { child, finished } = repo.start([...PACK_OBJECTS, '--stdout']);
  child.stdin.end(revisions);
  yield* child.stdout;
  await finished;
}

/**
 * The repository's own packs are never sent as they are: they may hold what was amended away. `bytes` is its
 * `historyBytes`, where that has been asked already.
 */
export async function withPack(
  repo: Repo,
  request: PackRequest,
  use: (pack: Pack) => Promise<void>,
  bytes?: number,
): Promise<void> {
  const haves = (await presentIn(repo, request.haves)).map((id) => `^${id}`);
  const shallow = (await presentIn(repo, request.shallow)).map((id) => `--shallow ${id}`);
  const revisions = joined([...shallow, ...request.wants, ...haves]);
  const streamed = { index: [], objects: streamPack(repo, revisions) };
  if (!request.indexed || (bytes ?? (await historyBytes(repo))) > MAX_INDEXED_BYTES) return use(streamed);
  await withScratch(repo.context, async (folder) => {
    // Git drafts a pack in its object folder, and the user's is not ours to write to.
    mkdirSync(join(folder, 'info'));
    symlinkSync(join(repo.commonDir, 'objects'), join(folder, 'theirs'));
    writeFileSync(join(folder, 'info', 'alternates'), 'theirs\n');
    const apart = repo.with({ settings: ['core.fsync=none'], variables: { GIT_OBJECT_DIRECTORY: folder } });
    const names = linesOf(await apart.raw([...PACK_OBJECTS, join(folder, 'new')], revisions));
    const base = join(folder, `new-${names[0]}`);
    // pack.packSizeLimit can split it.
    await use(names.length === 1 ? { index: chunksOf(`${base}.idx`), objects: chunksOf(`${base}.pack`) } : streamed);
  });
}

/** The disk writes while more arrives, so that little is left to wait for at the end. */
async function saveChunks(path: string, chunks: Pack['objects']): Promise<void> {
  const file = await open(path, 'wx', 0o444);
  try {
    const flushes: Promise<void>[] = [];
    let unflushedBytes = 0;
    for await (const chunk of chunks) {
      writeFileSync(file.fd, chunk);
      unflushedBytes += chunk.length;
      if (unflushedBytes < FLUSH_EVERY_BYTES) continue;
      unflushedBytes = 0;
      const flushing = file.datasync();
      // Its failure is met below.
      flushing.catch(() => {});
      flushes.push(flushing);
    }
    await Promise.all([...flushes, file.sync()]);
  } finally {
    await file.close();
  }
}

/** Git sees a pack whole or not at all. */
export async function storePack(repo: Repo, pack: Pack, inspect: boolean): Promise<void> {
  const index: Buffer[] = [];
  for await (const chunk of pack.index) index.push(chunk);
  if (index.length === 0) return indexPack(repo, pack.objects, inspect);
  const folder = join(repo.commonDir, 'objects', 'pack');
  const name = randomBytes(20).toString('hex');
  // Under a name that git gc clears away, should this process be killed.
  const draft = join(folder, `tmp_pack_${name}`);
  try {
    for (const [extension, chunks] of [
      ['pack', pack.objects],
      ['idx', index],
    ] as const) {
      await saveChunks(draft, chunks);
      renameSync(draft, join(folder, `pack-${name}.${extension}`));
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

async function indexPack(repo: Repo, objects: Pack['objects'], inspect: boolean): Promise<void> {
  const { child, finished } = repo.start(['index-pack', '--stdin', ...(inspect ? ['--fsck-objects'] : [])]);
  child.stdout.resume();
  // Git exits at the pack's last byte, which can be before its input has ended. Only its status counts.
  try {
    for await (const chunk of objects) {
      const writeError = await new Promise((done) => child.stdin.write(chunk, done));
      if (writeError) await finished;
    }
  } finally {
    child.stdin.end();
    await finished.catch(() => {});
  }
  await finished;
}
