import * as z from 'zod';
import { shown } from './paths.ts';

/**
 * Everything about a project that travels, as one flat map. Copying, finding unreturned work and merging are all
 * comparisons of such maps. A key is a kind, a repository's path ('' for the top one, and for files) and a name.
 *
 *   file     path        `644 <sha256> <size>`, `link <target>` or `folder 755`
 *   repo                 `sha1` or `sha256`
 *   ref      HEAD, ref   `<id>` or `ref: <ref>`
 *   index    path        `<mode> <id> <stage> <flags>`, one line per stage
 *   stash    id          `<position> <message>`
 *   shallow  id
 *   lfs      sha256      as a regular file
 *   config   setting     its values, one per line
 *   exclude              the text of info/exclude
 */
export type Inventory = Map<string, string>;
export type Kind = 'file' | 'repo' | 'ref' | 'index' | 'stash' | 'shallow' | 'lfs' | 'config' | 'exclude';

/** Null removes the key. */
export type Delta = [key: string, value: string | null][];

const isEntry = (entry: unknown): boolean =>
  Array.isArray(entry) && typeof entry[0] === 'string' && (entry[1] === null || typeof entry[1] === 'string');

/** Checked in place, since a schema would copy each of what may be a million entries. */
export const deltaSchema = z.custom<Delta>((delta) => Array.isArray(delta) && delta.every(isEntry));

export const keyOf = (kind: Kind, repo: string, name = ''): string => `${kind}\0${repo}\0${name}`;
export const fileKey = (path: string): string => keyOf('file', '', path);

export const isFileKey = (key: string): boolean => key.startsWith('file\0');

export function repoIn(key: string): string {
  const start = key.indexOf('\0') + 1;
  return key.slice(start, key.indexOf('\0', start));
}

export function partsOf(key: string): { kind: Kind; repo: string; name: string } {
  const first = key.indexOf('\0');
  const second = key.indexOf('\0', first + 1);
  return { kind: key.slice(0, first) as Kind, repo: key.slice(first + 1, second), name: key.slice(second + 1) };
}

/** The names and values of one kind in one repository. */
export function select<Value>(entries: Iterable<[string, Value]>, kind: Kind, repo = ''): [string, Value][] {
  const prefix = keyOf(kind, repo);
  const found: [string, Value][] = [];
  for (const entry of entries) if (entry[0].startsWith(prefix)) found.push([entry[0].slice(prefix.length), entry[1]]);
  return found;
}

export const pathsOf = (entries: Iterable<[string, unknown]>): string[] =>
  select(entries, 'file').map(([path]) => path);

/** Outermost first. */
export function reposOf(inventory: Inventory): string[] {
  const repos: string[] = [];
  for (const key of inventory.keys()) if (key[0] === 'r' && key.startsWith('repo\0')) repos.push(partsOf(key).repo);
  return repos.sort();
}

export function deltaOf(from: Inventory, to: Inventory): Delta {
  const delta: Delta = [];
  if (from === to) return delta;
  let shared = 0;
  // Two states of a project list their entries in nearly the same order, and walking beats looking up.
  const earlier = from.entries();
  let next = earlier.next().value;
  to.forEach((value, key) => {
    while (next && next[0] !== key && !to.has(next[0])) next = earlier.next().value;
    const isInStep = next?.[0] === key;
    const before = isInStep ? next?.[1] : from.get(key);
    if (isInStep) next = earlier.next().value;
    if (before !== undefined) shared++;
    if (before !== value) delta.push([key, value]);
  });
  if (shared === from.size) return delta;
  for (const key of from.keys()) if (!to.has(key)) delta.push([key, null]);
  return delta;
}

/** An inventory is never changed once it is made, so without a delta it needs no copy. */
export function patched(inventory: Inventory, delta: Delta): Inventory {
  if (delta.length === 0) return inventory;
  const result = new Map(inventory);
  for (const [key, value] of delta) {
    if (value === null) result.delete(key);
    else result.set(key, value);
  }
  return result;
}

export const unpacked = (delta: Delta): Inventory => patched(new Map(), delta);
export const isFolder = (value: string | null | undefined): boolean => value?.startsWith('folder ') ?? false;

/** For a value that has been validated. Only a regular file's begins with a mode. */
export const isRegularFile = (value: string): boolean => /^\d/.test(value);

/** A regular file's mode, in octal. */
export const modeIn = (value: string): string => value.slice(0, value.indexOf(' '));

export const FILE_VALUE = /^([0-7]{1,3}) ([0-9a-f]{64}) (\d{1,15})$/;

/** Undefined unless the value stands for a regular file. */
export function contentOf(value: string | null | undefined): { mode: number; hash: string; size: number } | undefined {
  const match = FILE_VALUE.exec(value ?? '');
  return match
    ? { mode: Number.parseInt(match[1] as string, 8), hash: match[2] as string, size: Number(match[3]) }
    : undefined;
}

/** Of a file's mode, git keeps only whether it is a program. */
export const gitModeOf = (mode: number): string => (mode & 0o100 ? '100755' : '100644');

export function isSameToGit(one: string | undefined, other: string | undefined): boolean {
  const [a, b] = [contentOf(one), contentOf(other)];
  if (a && b) return a.hash === b.hash && gitModeOf(a.mode) === gitModeOf(b.mode);
  return one === other || (isFolder(one) && isFolder(other));
}

/** The blob of an index entry, if that is a regular file's. In a conflict, that of the first stage. */
export const blobIn = (entry: string | null): string | undefined =>
  entry?.startsWith('100') ? entry.slice('100644 '.length, entry.indexOf(' ', '100644 '.length)) : undefined;

/** The commit that HEAD stands on; undefined before the first one. */
export function headOf(inventory: Inventory, repo: string): string | undefined {
  const head = inventory.get(keyOf('ref', repo, 'HEAD'));
  return head?.startsWith('ref: ') ? inventory.get(keyOf('ref', repo, head.slice(5))) : head;
}

const MOST_NAMED = 5;

function nameOf(key: string): string {
  const { repo, name } = partsOf(key);
  return shown([repo, name].filter(Boolean).join('/') || '.git');
}

/** Names some keys for a message. */
export function describe(keys: string[]): string {
  const names = [...new Set(keys.map(nameOf))];
  const rest = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + rest;
}
