import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { joined } from '../../platform/git.ts';
import { branchIn } from '../state/changes.ts';
import { type Delta, select } from '../state/inventory.ts';
import { toText } from '../state/paths.ts';
import { OBJECT_ID } from '../wire/validate.ts';
import { writeIndex } from './index-file.ts';
import { enableLfs } from './lfs.ts';
import { readRefs, readStash } from './read.ts';
import type { Repo } from './repo.ts';
import { writeSettings } from './settings.ts';

const UPDATE_REF = ['update-ref', '-m', 'nightcap', '--no-deref'];

export async function updateRefs(repo: Repo, commands: string[]): Promise<void> {
  if (commands.length > 0) await repo.raw([...UPDATE_REF, '--stdin'], joined(commands));
}

/** Where a commit that no branch holds stays safe from git's garbage collection. */
export const keptRef = (id: string): string => `refs/nightcap/kept/${id}`;

export async function keep(repo: Repo, ids: string[]): Promise<void> {
  await updateRefs(
    repo,
    [...new Set(ids)].map((id) => `update ${keptRef(id)} ${id}`),
  );
}

async function keepTipsOf(repo: Repo, names: string[]): Promise<void> {
  if (names.length === 0) return;
  const current = await readRefs(repo);
  const tips = names.flatMap((name) => current.get(name) ?? []);
  await keep(repo, tips);
}

async function writeRefs(repo: Repo, changes: [string, string | null][]): Promise<void> {
  if (changes.length === 0) return;
  const deleted = changes.filter(([, value]) => value === null).map(([name]) => name);
  // A branch that moves leaves its old commit in its reflog. Tags and deleted branches have none.
  const tags = changes.map(([name]) => name).filter((name) => name.startsWith('refs/tags/'));
  const deletedBranches = deleted.filter((name) => name.startsWith('refs/heads/'));
  await keepTipsOf(repo, [...tags, ...deletedBranches]);

  // Separate steps, since git refuses to swap `a` for `a/b`, or to set HEAD and its branch, in one.
  const deletions = deleted.map((name) => `delete ${name}`);
  await updateRefs(repo, deletions);
  const direct = changes.filter(([name, value]) => name !== 'HEAD' && OBJECT_ID.test(value ?? ''));
  const updates = direct.map(([name, value]) => `update ${name} ${value}`);
  await updateRefs(repo, updates);
  for (const [name, value] of changes) {
    const target = branchIn(value ?? undefined);
    if (target) await repo.raw(['symbolic-ref', '-m', 'nightcap', toText(name), toText(target)]);
    else if (value && name === 'HEAD') await repo.raw([...UPDATE_REF, name, value]);
  }
}

/** An entry that the user has popped would otherwise come back as the box's work. */
async function dropFromStash(repo: Repo, changes: [string, string | null][]): Promise<void> {
  const dropped = changes.flatMap(([id, value]) => (value ? [] : id));
  if (dropped.length === 0) return;
  const entries = await readStash(repo);
  for (const [position, [id]] of entries.entries()) {
    if (!dropped.includes(id)) continue;
    await keep(repo, [id]);
    await repo.raw(['stash', 'drop', '-q', `stash@{${entries.length - 1 - position}}`]);
  }
}

/** A stash entry's value in an inventory is `<position> <message>`. */
function stashEntryOf(id: string, value: string): { id: string; position: number; message: string } {
  return { id, position: Number.parseInt(value, 10), message: toText(value.replace(/^\d+ /, '')) || 'nightcap' };
}

async function addToStash(repo: Repo, changes: [string, string | null][]): Promise<void> {
  const added = changes.flatMap(([id, value]) => (value ? stashEntryOf(id, value) : []));
  if (added.length === 0) return;
  const hasStash = (await readRefs(repo)).has('refs/stash');
  const present = new Map(hasStash ? await readStash(repo) : []);
  for (const { id, message } of added.sort((a, b) => a.position - b.position)) {
    if (!present.has(id)) await repo.raw(['update-ref', '--create-reflog', '-m', message, 'refs/stash', id]);
  }
}

/**
 * The objects must be there already. Settings change, and stash entries go, only in a repository that is Nightcap's
 * `own`.
 */
export async function writeRepo(repo: Repo, path: string, format: string, changes: Delta, own: boolean): Promise<void> {
  if (own) {
    await writeSettings(repo, select(changes, 'config', path));
    await dropFromStash(repo, select(changes, 'stash', path));
    if (select(changes, 'lfs', path).length > 0) await enableLfs(repo);
    for (const [, text] of select(changes, 'exclude', path)) {
      mkdirSync(join(repo.commonDir, 'info'), { recursive: true });
      writeFileSync(join(repo.commonDir, 'info', 'exclude'), text ?? '', 'latin1');
    }
  }
  await writeIndex(repo, format, select(changes, 'index', path));
  await writeRefs(repo, select(changes, 'ref', path));
  await addToStash(repo, select(changes, 'stash', path));
}

/** Takes back what `writeRepo` has done to the refs and the stash. `earlier` has the changed keys' earlier values. */
export async function restoreRefs(repo: Repo, path: string, earlier: Delta): Promise<void> {
  await writeRefs(repo, select(earlier, 'ref', path));
  await dropFromStash(repo, select(earlier, 'stash', path));
}
