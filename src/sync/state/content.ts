import { createHash, hash as hashOf } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import type { Advance } from '../context.ts';
import { isGone } from './paths.ts';

const CHUNK_BYTES = 256 * 1024;
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/**
 * A file's bytes, up to the size that it had when opened, so that a growing file ends. An empty file gives one empty
 * chunk, and a path that is no longer a regular file gives none.
 */
export function* chunksOf(path: string | Buffer): Generator<Buffer> {
  let descriptor: number;
  try {
    descriptor = openSync(path, READ_FLAGS);
  } catch (error) {
    if (isGone(error) || codeOf(error) === 'ENXIO') return;
    throw error;
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return;
    let left = stats.size;
    do {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const count = readSync(descriptor, chunk, 0, chunk.length, null);
      yield chunk.subarray(0, count);
      left = count === 0 ? 0 : left - count;
    } while (left > 0);
  } finally {
    closeSync(descriptor);
  }
}

/** The same for as long as a file is unchanged, unless it was fresh. */
export const stampOf = (stats: Stats): string => `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;

/** A file changed this recently could change again within one tick of the disk's clock. */
export const isFresh = (stats: Stats): boolean => Date.now() - stats.ctimeMs < (stats.ctimeMs % 1000 === 0 ? 3000 : 50);

const fileValue = (stats: Stats, hash: string, size: number): string =>
  `${(stats.mode & 0o777).toString(8)} ${hash} ${size}`;

export const folderValue = (stats: Stats): string => `folder ${((stats.mode & 0o777) | 0o700).toString(8)}`;

/** A path's value in an inventory. Undefined for sockets, pipes, devices and what has just vanished. */
export async function readValue(path: string | Buffer, stats: Stats, advance: Advance): Promise<string | undefined> {
  if (stats.isDirectory()) return folderValue(stats);
  if (stats.isSymbolicLink()) {
    try {
      return `link ${readlinkSync(path, 'latin1')}`;
    } catch (error) {
      if (isGone(error) || codeOf(error) === 'EINVAL') return undefined;
      throw error;
    }
  }
  if (!stats.isFile()) return undefined;
  const hash = createHash('sha256');
  let size: number | undefined;
  for (const chunk of chunksOf(path)) {
    hash.update(chunk);
    size = (size ?? 0) + chunk.length;
    await advance(chunk.length, 0);
  }
  return size === undefined ? undefined : fileValue(stats, hash.digest('hex'), size);
}

/** A file's value in an inventory, and for a small one the id that git would give its bytes. */
export interface Hashed {
  value: string;
  blob?: string;
}

/** Git hashes a header and then the bytes, so a file is read to a place that leaves room for one. */
const HEADER_ROOM = 16;
const smallFile = Buffer.allocUnsafe(HEADER_ROOM + CHUNK_BYTES);

/** The quick way to a value, for most of a project's files. Undefined for any other, and for one that is changing. */
export function hashSmallFile(path: string | Buffer, stats: Stats): Hashed | undefined {
  if (!stats.isFile() || stats.size >= CHUNK_BYTES) return undefined;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, READ_FLAGS);
    if (readSync(descriptor, smallFile, HEADER_ROOM, CHUNK_BYTES, null) !== stats.size) return undefined;
  } catch {
    // `readValue` tells a file that has gone from one that cannot be read.
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  const header = `blob ${stats.size}\0`;
  const start = HEADER_ROOM - header.length;
  const end = HEADER_ROOM + stats.size;
  smallFile.write(header, start, 'latin1');
  return {
    value: fileValue(stats, hashOf('sha256', smallFile.subarray(HEADER_ROOM, end)), stats.size),
    blob: hashOf('sha1', smallFile.subarray(start, end)),
  };
}
