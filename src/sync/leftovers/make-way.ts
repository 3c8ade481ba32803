import { randomUUID } from 'node:crypto';
import { constants, copyFileSync, mkdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { KB, MB } from '../../core/limits.ts';
import { numbered, slugOf } from '../../core/text/slug.ts';
import type { SyncContext } from '../context.ts';
import { pathOfKey } from '../state/changes.ts';
import type { Inventory } from '../state/inventory.ts';
import { isWithin, onDisk, parentOf, statOf } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import { isWorktree, removeWorktree, worktreesOutside } from './checkouts.ts';
import { findOutside, leftoversAmong, marksFor, type Outside } from './find.ts';
import { type Ledger, readLedger, writeLedger } from './ledger.ts';

/** More than this is not worth having twice. */
const MAX_COPIED_BYTES = 200 * MB;
const DISK_BLOCK_BYTES = 4 * KB;

function canBeCopied({ entries, checkouts }: Outside): boolean {
  const bytes = entries.reduce((sum, { stats }) => sum + Math.max(stats.size, DISK_BLOCK_BYTES), 0);
  return checkouts.length === 0 && entries.every(({ kind }) => kind === 'file') && bytes <= MAX_COPIED_BYTES;
}

function freeName(wanted: string): string {
  for (const names = numbered(wanted); ; ) {
    const name = names.next().value;
    if (!statOf(name)) return name;
  }
}

/** Copied and not moved, because a build that finds its notes without its output thinks that it is up to date. */
function copyAside(context: SyncContext, { root, entries }: Outside, run: string | undefined): boolean {
  const draft = join(dirname(root), `.${basename(root)}.drafts`, randomUUID());
  try {
    for (const { path, stats } of entries) {
      const [from, to] = [onDisk(root, path), onDisk(draft, path)];
      mkdirSync(onDisk(draft, parentOf(path)), { recursive: true });
      if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from, 'buffer'), to);
      else copyFileSync(from, to, constants.COPYFILE_FICLONE);
    }
    const folder = freeName(`${root}-results-${slugOf(run ?? 'earlier')}`);
    writeLedger(context, folder, { run, settled: [] });
    renameSync(draft, folder);
    return true;
  } catch {
    return false;
  } finally {
    rmSync(dirname(draft), { recursive: true, force: true });
  }
}

/**
 * Readies a folder, whose other work has come home, for the next run. The last run's leftovers are copied to a folder
 * of their own, where a pull finds them. Returns what the new ledger starts with, or undefined if the folder has to
 * stay as it is.
 */
export async function makeWay(context: SyncContext, { root, inventory }: Scan): Promise<Ledger['settled'] | undefined> {
  if (!statOf(root)) return [];
  const ledger = readLedger(context, root);
  const outside = await findOutside(context, root, inventory);
  const left = await leftoversAmong(outside, ledger);
  if (!canBeCopied(left) || (left.entries.length > 0 && !copyAside(context, left, ledger.run))) return undefined;
  // The copy is about to move or delete their branches. They hold nothing that is not home.
  for (const worktree of worktreesOutside(context, root, inventory)) removeWorktree(worktree);
  const settled = marksFor(outside);
  // If the copy is cut, the next one must not set the same files aside again.
  writeLedger(context, root, { ...ledger, settled });
  return settled;
}

/**
 * After `makeWay`, removes the worktrees that a run has made among the project's own files, and returns what is left.
 * They share the project's branches, so writing the laptop's copy of one over them would move those.
 */
export function removeInnerWorktrees({ root, inventory, repos }: Scan): Inventory {
  const inner = [...repos].filter(([path, repo]) => path !== '' && isWorktree(repo) && isWithin(repo.gitDir, root));
  if (inner.length === 0) return inventory;
  for (const [, worktree] of inner) removeWorktree(worktree);
  const isRemoved = (key: string): boolean => inner.some(([path]) => isWithin(pathOfKey(key), path));
  return new Map([...inventory].filter(([key]) => !isRemoved(key)));
}
