import { rmSync, type Stats } from 'node:fs';
import type { SyncContext } from '../context.ts';
import type { Hashed } from './content.ts';
import { fileKey, type Inventory } from './inventory.ts';
import { dataPath, readRecord, shortHash, writeCache } from './records.ts';

/** A file as it was when it was last read. */
export interface KnownFile extends Hashed {
  /** Its key in an inventory. Making one and looking it up costs as much as the rest of a file's bookkeeping. */
  key: string;
  ino: number;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
}

type Row = [path: string, [ino: number, size: number, mtimeMs: number, ctimeMs: number, value: string, blob?: string]];

const fileOf = (context: SyncContext, root: string): string => dataPath(context, 'hashes', `${shortHash(root)}.json`);

export const forgetHashes = (context: SyncContext, root: string): void =>
  rmSync(fileOf(context, root), { force: true });

function readRows(file: string): Map<string, KnownFile> {
  const known = new Map<string, KnownFile>();
  // The first release's rows hold other things, and so match no file.
  for (const [path, [ino, size, mtimeMs, ctimeMs, value, blob]] of readRecord<Row[]>(file) ?? [])
    known.set(path, { key: fileKey(path), ino, size, mtimeMs, ctimeMs, value, blob: blob ?? undefined });
  return known;
}

/** Spares a scan the reading of files that have not changed since an earlier one. */
export class Hashes {
  private readonly file: string;
  private readonly known: Map<string, KnownFile>;
  /** An earlier pass of the same copy has saved nearly all of it already. */
  private readonly isRecalled: boolean;
  private hasNews = false;

  constructor(context: SyncContext, root: string) {
    this.file = fileOf(context, root);
    const recalled = context.memory?.recall<Map<string, KnownFile>>(this.file);
    this.isRecalled = recalled !== undefined;
    this.known = recalled ?? readRows(this.file);
    context.memory?.keep(this.file, this.known);
  }

  /** What was read at `path`, whether or not it is still so. */
  lastRead(path: string): KnownFile | undefined {
    return this.known.get(path);
  }

  /** `stats` must be from before the file was read, and `isSettled` from then too. */
  learn(path: string, stats: Stats, hashed: Hashed, isSettled: boolean): KnownFile {
    const { ino, size, mtimeMs } = stats;
    // No file has this time, so one that was too fresh to trust is read again.
    const ctimeMs = isSettled ? stats.ctimeMs : -1;
    const known = { key: fileKey(path), ino, size, mtimeMs, ctimeMs, value: hashed.value, blob: hashed.blob };
    this.known.set(path, known);
    this.hasNews = true;
    return known;
  }

  /** Keeps the files that are in `inventory`, for later processes. */
  save(inventory: Inventory): void {
    if (!this.hasNews || this.isRecalled) return;
    const rows: Row[] = [];
    for (const [path, { key, ino, size, mtimeMs, ctimeMs, value, blob }] of this.known)
      if (inventory.has(key)) rows.push([path, [ino, size, mtimeMs, ctimeMs, value, blob]]);
    try {
      writeCache(this.file, rows);
    } catch {
      // Without it, the next scan only takes longer.
    }
  }
}

export function isUnchanged(known: KnownFile, { ino, size, mtimeMs, ctimeMs }: Stats): boolean {
  return known.ctimeMs === ctimeMs && known.mtimeMs === mtimeMs && known.size === size && known.ino === ino;
}
