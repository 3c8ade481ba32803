import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { replaceFile, saveFile } from '../../platform/files.ts';
import type { SyncContext } from '../context.ts';

const VERSION = 1;

export const shortHash = (...parts: string[]): string =>
  createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, 12);

export const dataPath = (context: SyncContext, ...names: string[]): string =>
  join(context.stateFolder, 'transfer', ...names);

/** A damaged record reads as none, and without a record nothing is overwritten. */
export function readRecord<Content>(file: string): Content | undefined {
  let record: { version: number; content: Content };
  try {
    record = JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
  if (record.version === VERSION) return record.content;
  throw new NightcapError(`${file} was written by a newer Nightcap. Update this one.`, 'refused');
}

/** It is on the disk when this returns, since the other machine is then told that it may rely on it. */
export function writeRecord<Content>(file: string, content: Content): void {
  saveFile(file, JSON.stringify({ version: VERSION, content }));
}

/** As `writeRecord`, with one more field that is JSON already. `content` must have a field of its own. */
export function writeRecordWith<Content>(file: string, content: Content, name: string, json: string): void {
  const unclosed = JSON.stringify({ version: VERSION, content }).slice(0, -'}}'.length);
  saveFile(file, `${unclosed},${JSON.stringify(name)}:${json}}}`);
}

/** A record that only saves time, and so is not worth waiting for the disk. */
export function writeCache<Content>(file: string, content: Content): void {
  replaceFile(file, JSON.stringify({ version: VERSION, content }));
}

export function machineId(context: SyncContext): string {
  const file = dataPath(context, 'machine.json');
  const id = readRecord<string>(file) ?? randomUUID();
  if (!existsSync(file)) writeRecord(file, id);
  return id;
}
