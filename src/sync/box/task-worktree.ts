import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { linesOf } from '../../platform/git.ts';
import { readWorktreeNote } from '../../platform/worktree-note.ts';
import type { SyncContext } from '../context.ts';
import { distrusting, withoutForeignPrograms } from '../git/foreign-programs.ts';
import { passedOverByGit } from '../git/index-file.ts';
import { repoAt } from '../git/repo.ts';
import { changesThroughFilters, withheldChanges } from '../git/unfiltered.ts';
import { findOutside, marksFor } from '../leftovers/find.ts';
import { type Ledger, readLedger, settle, worktreeOfResults, writeLedger } from '../leftovers/ledger.ts';
import {
  type Delta,
  deltaOf,
  fileKey,
  headOf,
  type Inventory,
  isFileKey,
  isSameToGit,
  keyOf,
  partsOf,
  patched,
  reposOf,
} from '../state/inventory.ts';
import { below, onDisk, statOf, toRaw } from '../state/paths.ts';
import { type Scan, scan } from '../state/scan.ts';
import { lockNameOf, readBoxRecord, writeBoxRecord } from './folders.ts';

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

/** For a task's worktree, or the results set aside from one: a copy of the project that the laptop knows. */
export function copyBehind(root: string): string | undefined {
  return worktreeOfResults(root) ? join(dirname(root), lockNameOf(root)) : taskWorktreeAt(root)?.copy;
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

/** Takes the files at the `home` keys off the task's leftovers, for as long as they stay as they are. */
export async function noteFilesReturned(
  context: SyncContext,
  task: TaskWorktree,
  inventory: Inventory,
  home: string[],
): Promise<void> {
  const marks: Ledger['settled'] = home
    .filter(isFileKey)
    .map((key) => [partsOf(key).name, { value: inventory.get(key) }]);
  if (marks.length === 0) return;
  await beginLedger(context, task, inventory);
  settle(context, task.root, task.run, marks);
}

/** The changed files that its branch may not hold whole. A task's work is never applied, so they count as leftovers. */
export async function changesBeyondBranch(context: SyncContext, task: TaskWorktree, now: Scan): Promise<Set<string>> {
  const { sent } = readBoxRecord(context, task.copy);
  const harmless = await withoutForeignPrograms(now, task.copy, sent);
  const hasChanged = (path: string): boolean => !isSameToGit(now.inventory.get(fileKey(path)), sent.get(fileKey(path)));
  const paths = [
    ...passedOverByGit(now.inventory),
    ...(await withheldChanges(harmless, sent)),
    ...(await changesThroughFilters(harmless, sent)),
  ];
  return new Set(paths.filter(hasChanged));
}

/** Names the work that a pull would bring. */
export function unpulledOfTask(context: SyncContext, task: TaskWorktree, now: Scan): string | null {
  const { sent, returned } = readBoxRecord(context, task.copy);
  const isHome = patched(sent, returned).get(keyOf('ref', '', task.branchRef)) === headOf(now.inventory, '');
  return isHome ? null : 'commits';
}

const UNCOMMITTED = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=all'];

/**
 * Whether it has bytes that no commit holds, apart from those that are judged as leftovers. What the set-up changed is
 * not the task's, and is never committed.
 */
export async function hasLateEdits(
  context: SyncContext,
  task: TaskWorktree,
  inventory: Inventory,
  beyondBranch = new Set<string>(),
): Promise<boolean> {
  for (const path of reposOf(inventory)) {
    const repo = repoAt(context, task.root, path);
    if (!repo) continue;
    const entries = linesOf(await (await distrusting(repo)).raw(UNCOMMITTED), '\0');
    const paths = entries.map((entry) => below(path, entry.slice('XY '.length)));
    const files = paths
      .filter((file) => !beyondBranch.has(file))
      .flatMap((file) => statOf(onDisk(task.root, file)) ?? []);
    if (files.some(({ size, ctimeMs }) => size > 0 && ctimeMs >= task.readyAt)) return true;
  }
  return false;
}

/** Begins the worktree's ledger: all that was there when the keeper had it ready is not the task's. */
export async function beginLedger(context: SyncContext, task: TaskWorktree, inventory: Inventory): Promise<void> {
  if (readLedger(context, task.root).run === task.run) return;
  const outside = await findOutside(context, task.root, inventory);
  const entries = outside.entries.filter(({ stats }) => stats.ctimeMs < task.readyAt);
  writeLedger(context, task.root, { run: task.run, settled: marksFor({ ...outside, entries, checkouts: [] }) });
}
