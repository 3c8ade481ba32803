import { type Advance, type Count, countPhase, type SyncContext, startPhase } from '../context.ts';
import { lfsFile } from '../git/lfs.ts';
import { indexBlobsOf, tipsOf } from '../git/objects.ts';
import { type Pack, type PackRequest, withPack } from '../git/packs.ts';
import { chunksOf } from '../state/content.ts';
import { contentOf, partsOf } from '../state/inventory.ts';
import { onDisk } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import { hear, type MessageOf, readStream, say, writeStream } from '../wire/messages.ts';
import { garbled, type Wire } from '../wire/wire.ts';

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Where content comes from: a folder on this machine, or the other end. */
export interface Source {
  /** One stream per key, to be read in order. A file that has vanished gives no chunk. */
  files(keys: string[]): Promise<(key: string) => Chunks>;
  pack(request: PackRequest, use: (pack: Pack) => Promise<void>): Promise<void>;
}

export async function* counted(chunks: Chunks, advance: Advance | Count): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    yield chunk;
    await advance(chunk.length, 0);
  }
}

export function folderSource({ root, repos, inventory }: Scan): Source {
  return {
    files: async () => (key) => {
      if (!contentOf(inventory.get(key))) throw garbled();
      const { kind, repo, name } = partsOf(key);
      const owner = repos.get(repo);
      if (kind === 'lfs' && owner) return chunksOf(lfsFile(owner, name));
      if (kind === 'file') return chunksOf(onDisk(root, name));
      throw garbled();
    },
    pack: (request, use) => {
      const repo = repos.get(request.repo);
      if (!repo) throw garbled();
      return withPack(repo, request, use);
    },
  };
}

export function wireSource(wire: Wire): Source {
  return {
    files: async (keys) => {
      await say(wire, { type: 'files', keys });
      return () => readStream(wire);
    },
    async pack(request, use) {
      await say(wire, { type: 'pack', ...request });
      await use({ index: request.indexed ? readStream(wire) : [], objects: readStream(wire) });
    },
  };
}

export async function sendPack(context: SyncContext, wire: Wire, { indexed }: PackRequest, pack: Pack): Promise<void> {
  if (indexed) await writeStream(wire, pack.index, false);
  // It pauses only when the link is full, so that a scan beside it does not hold it up.
  await writeStream(wire, counted(pack.objects, countPhase(context, 'history')), false);
}

/** Hands out what the scan offered and nothing else, until the other end says `last`. */
export async function serveContent<Last extends 'written' | 'fetched'>(
  context: SyncContext,
  wire: Wire,
  offer: Scan,
  last: Last,
  work = new Map<string, string>(),
): Promise<MessageOf<Last>> {
  const source = folderSource(offer);
  for (;;) {
    const request = await hear<'files' | 'pack' | 'written' | 'fetched'>(wire, 'files', 'pack', last);
    if (request.type === 'files') {
      const bytes = request.keys.reduce((sum, key) => sum + (contentOf(offer.inventory.get(key))?.size ?? 0), 0);
      const advance = startPhase(context, 'files', bytes, request.keys.length);
      const open = await source.files(request.keys);
      for (const key of request.keys) {
        await writeStream(wire, counted(open(key), advance), true);
        await advance(0, 1);
      }
    } else if (request.type === 'pack') {
      const entries = offer.inventory;
      const offered = new Set([...tipsOf(entries, request.repo), work.get(request.repo)]);
      if (request.wants.some((id) => !offered.has(id)))
        for (const id of indexBlobsOf(entries, request.repo)) offered.add(id);
      if (request.wants.some((id) => !offered.has(id))) throw garbled();
      await source.pack(request, (pack) => sendPack(context, wire, request, pack));
    } else {
      return request as MessageOf<Last>;
    }
    await wire.flush();
  }
}
