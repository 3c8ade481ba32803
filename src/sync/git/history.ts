import { createHash } from 'node:crypto';
import { linesOf } from '../../platform/git.ts';
import { chunksOf } from '../state/content.ts';
import { contentOf, gitModeOf } from '../state/inventory.ts';
import { isText, toText } from '../state/paths.ts';
import type { Repo } from './repo.ts';

// An "entry" here is what a tree or the index has for a path: `<mode> <id>`.

/** True also when the two are one commit, and false when either is not in the repository. */
export async function isAncestor(repo: Repo, older: string, newer: string): Promise<boolean> {
  const { child, finished } = repo.start(['merge-base', '--is-ancestor', older, newer], [0, 1, 128]);
  child.stdin.end();
  return (await finished) === 0;
}

/** Each path's entry in a commit. Empty for a commit that is not there. */
export async function entriesOfCommit(repo: Repo, commit: string | undefined): Promise<Map<string, string>> {
  const listing = commit ? await repo.raw(['ls-tree', '-r', '-z', '--full-tree', commit], '', [0, 128]) : '';
  const entries = new Map<string, string>();
  for (const line of linesOf(listing, '\0')) {
    const tab = line.indexOf('\t');
    const [mode, , id] = line.slice(0, tab).split(' ');
    entries.set(line.slice(tab + 1), `${mode} ${id}`);
  }
  return entries;
}

export const entryOfIndexValue = (value: string | undefined): string | undefined => value?.split(' ', 2).join(' ');

/** An inventory's hash of the file that git would write from `source`, a commit or the index (`:0`), if any. */
export async function hashAsCheckedOut(repo: Repo, source: string, path: string): Promise<string | undefined> {
  if (!isText(path)) return undefined;
  const { child, finished } = repo.start(['cat-file', '--filters', `${source}:${toText(path)}`], [0, 128]);
  child.stdin.end();
  const hash = createHash('sha256');
  child.stdout.on('data', (chunk: Buffer) => hash.update(chunk));
  return (await finished) === 0 ? hash.digest('hex') : undefined;
}

/** The entry that a file or a link would get if it were stored as it is. `value` is the inventory's. No filter runs. */
export function entryOfFile(file: string | Buffer, value: string, format: string): string {
  const content = contentOf(value);
  if (content) return `${gitModeOf(content.mode)} ${blobId(format, content.size, chunksOf(file))}`;
  const target = Buffer.from(value.slice('link '.length), 'latin1');
  return `120000 ${blobId(format, target.length, [target])}`;
}

function blobId(format: string, size: number, chunks: Iterable<Buffer>): string {
  const hash = createHash(format).update(`blob ${size}\0`);
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}
