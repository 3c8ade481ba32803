import * as z from 'zod';
import { MB } from '../../core/limits.ts';
import { parseJson } from '../../platform/json-lines.ts';
import { readBytes, sizeOf } from '../reading/disk.ts';

/** A conversation's file can have hundreds of megabytes, so only its two ends are read. */
const END_BYTES = 2 * MB;

const linesAt = (path: string, from: number): string[] => readBytes(path, from, END_BYTES).toString().split('\n');

export const firstLines = (path: string): string[] => linesAt(path, 0);

/** The last line first. */
export const lastLines = (path: string): string[] => linesAt(path, Math.max(0, sizeOf(path) - END_BYTES)).reverse();

const datedSchema = z.object({ timestamp: z.string().transform(Date.parse) });

/** Of the last lines, those that were surely written since then. Some have no time, and only their place tells. */
export function linesSince(path: string, since: number): string[] {
  const lines = lastLines(path);
  let count = 0;
  for (const [index, line] of lines.entries()) {
    const writtenAt = findRecord([line], '"timestamp"', datedSchema)?.timestamp;
    if (writtenAt === undefined) continue;
    if (writtenAt < since) break;
    count = index + 1;
  }
  return lines.slice(0, count);
}

/** The first record that fits. Only lines with `clue` in them are parsed. */
export function findRecord<T>(lines: readonly string[], clue: string, schema: z.ZodType<T>): T | null {
  for (const line of lines) {
    const record = line.includes(clue) ? schema.safeParse(parseJson(line)).data : undefined;
    if (record !== undefined) return record;
  }
  return null;
}
