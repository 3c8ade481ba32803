import { existsSync } from 'node:fs';
import { linesOf } from '../../platform/git.ts';
import { readWorktreeNote } from '../../platform/worktree-note.ts';
import type { SyncContext } from '../context.ts';
import { distrusting, withoutForeignPrograms } from '../git/foreign-programs.ts';
import { repoAt } from '../git/repo.ts';
import { withheldChanges } from '../git/unfiltered.ts';
import { findOutside, marksFor } from '../leftovers/find.ts';
import { readLedger, writeLedger } from '../leftovers/ledger.ts';
import { type Delta, deltaOf, headOf, type Inventory, keyOf, partsOf, patched, reposOf } from '../state/inventory.ts';
import { onDisk, statOf, toRaw } from '../state/paths.ts';
import { type Scan, scan } from '../state/scan.ts';
import { readBoxRecord, writeBoxRecord } from './folders.ts';

// Several tasks can share a copy, each in a worktree that the keeper has made beside it. Such a worktree has no
// record of its own: it is compared with what was sent to its copy, and is pulled by itself.

export interface TaskWorktree {
  root: string;
  /** The root of the copy. */
  copy: string;
  run: string;
  /** Raw. */
  branchRef: string;
  readyAt: number;
}

export function taskWorktreeAt(root: string): TaskWorktree | undefined {
  const note = readWorktreeNote(root);
  if (!note || !existsSync(root)) return undefined;
  return {
    root,
    copy: note.source,
    run: note.run,
    branchRef: toRaw(`refs/heads/${note.branch}`),
    readyAt: note.readyAt,
  };
}

/** Its state without the other tasks' branches, which every worktree of the copy has. */
export async function scanTask(context: SyncContext, task: TaskWorktree): Promise<Scan> {
  const now = await scan(context, task.root);
  const { sent } = readBoxRecord(context, task.copy);
  for (const key of [...now.inventory.keys()]) {
    const { kind, name } = partsOf(key);
    if (kind !== 'ref' || name === task.branchRef || !/^refs\/heads\/nightcap[/-]/.test(name)) continue;
    const asSent = sent.get(key);
    if (asSent === undefined) now.inventory.delete(key);
    else now.inventory.set(key, asSent);
  }
  return now;
}

/** The branch is the copy's, which may go to another run once all its branches have come home. */
export function noteBranchReturned(context: SyncContext, { copy }: TaskWorktree, { inventory }: Scan): void {
  const record = readBoxRecord(context, copy);
  const isShared = ([key, value]: Delta[number]): boolean => {
    const { kind, name } = partsOf(key);
    return value !== null && (kind === 'lfs' || (kind === 'ref' && name !== 'HEAD'));
  };
  const returned = patched(patched(record.sent, record.returned), deltaOf(record.sent, inventory).filter(isShared));
  writeBoxRecord(context, copy, { ...record, returned: deltaOf(record.sent, returned) });
}

/** Names the work that a pull would bring. */
export async function unpulledOfTask(context: SyncContext, task: TaskWorktree, now: Scan): Promise<string | null> {
  const { sent, returned } = readBoxRecord(context, task.copy);
  const isHome = patched(sent, returned).get(keyOf('ref', '', task.branchRef)) === headOf(now.inventory, '');
  if (!isHome) return 'commits';
  const withheld = await withheldChanges(await withoutForeignPrograms(now, task.copy, sent), sent);
  return withheld.length > 0 ? 'changes to files under a git filter' : null;
}

const UNCOMMITTED = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=all'];

/** Whether it has bytes that no commit holds. What the set-up changed is not the task's, and is never committed. */
export async function hasLateEdits(context: SyncContext, task: TaskWorktree, inventory: Inventory): Promise<boolean> {
  for (const repo of reposOf(inventory).flatMap((path) => repoAt(context, task.root, path) ?? [])) {
    const entries = linesOf(await (await distrusting(repo)).raw(UNCOMMITTED), '\0');
    const files = entries.flatMap((entry) => statOf(onDisk(repo.root, entry.slice('XY '.length))) ?? []);
    if (files.some(({ size, ctimeMs }) => size > 0 && ctimeMs >= task.readyAt)) return true;
  }
  return false;
}

/** Begins the worktree's ledger: all that was there when the keeper had it ready is not the task's. */
export async function beginLedger(context: SyncContext, task: TaskWorktree, { inventory }: Scan): Promise<void> {
  if (readLedger(context, task.root).run === task.run) return;
  const outside = await findOutside(context, task.root, inventory);
  const entries = outside.entries.filter(({ stats }) => stats.ctimeMs < task.readyAt);
  writeLedger(context, task.root, { run: task.run, settled: marksFor({ ...outside, entries, checkouts: [] }) });
}
