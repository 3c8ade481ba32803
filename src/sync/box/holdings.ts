import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Remains } from '../../core/model/leftovers.ts';
import type { SyncContext } from '../context.ts';
import { findOutside, isEmpty, leftoversAmong, type Outside } from '../leftovers/find.ts';
import { ledgerFile, readLedger, worktreeOfResults } from '../leftovers/ledger.ts';
import { listLeftovers } from '../leftovers/listing.ts';
import { entriesAt } from '../leftovers/walk.ts';
import { isKind } from '../state/changes.ts';
import { describe, type Inventory, patched, pathsOf } from '../state/inventory.ts';
import { workIn } from '../state/merge.ts';
import { statOf } from '../state/paths.ts';
import { scan, unfinishedIn } from '../state/scan.ts';
import { boxDataPath, projectsFolder, readBoxRecord } from './folders.ts';
import { beginLedger, changesBeyondBranch, scanTask, taskWorktreeAt, unpulledOfTask } from './task-worktree.ts';

/** What a folder on the box has that is nowhere else. */
export interface Holdings {
  inventory: Inventory;
  /** Names the changes that a pull would bring. */
  unpulled: string | null;
  /** In a task's worktree: the project's files that are judged as leftovers. */
  beyondBranch?: Set<string>;
  left: Outside;
}

const hasRecord = (context: SyncContext, root: string): boolean => !!statOf(boxDataPath(context, root, 'record.json'));

const isOfTask = (root: string): boolean => Boolean(taskWorktreeAt(root) ?? worktreeOfResults(root));

function isOwnFolder(context: SyncContext, root: string): boolean {
  if (!statOf(root)?.isDirectory()) return false;
  return Boolean(isOfTask(root) || hasRecord(context, root) || statOf(ledgerFile(context, root)));
}

/** The folders that Nightcap has made. A run can put others beside them, as `git worktree add ../x` does. */
export function ownFolders(context: SyncContext): string[] {
  const projects = projectsFolder(context);
  return readdirSync(projects)
    .sort()
    .map((name) => join(projects, name))
    .filter((root) => isOwnFolder(context, root));
}

/** The folder that a run last had, if no other has had it since, and those that keep its leftovers. */
export const foldersOfRun = (context: SyncContext, run: string): string[] =>
  ownFolders(context).filter((root) => readLedger(context, root).run === run);

function nameWork(keys: string[]): string | null {
  const isFile = (key: string): boolean => isKind(key, 'file', 'index');
  const files = keys.filter(isFile);
  const parts = [files.length < keys.length && 'commits', files.length > 0 && `changes to ${describe(files)}`];
  return parts.filter(Boolean).join(' and ') || null;
}

/** A folder of results has no project, so all that it holds is outside one. */
async function projectIn(context: SyncContext, root: string): Promise<Omit<Holdings, 'left'>> {
  const task = taskWorktreeAt(root);
  if (task) {
    const now = await scanTask(context, task);
    await beginLedger(context, task, now.inventory);
    const beyondBranch = await changesBeyondBranch(context, task, now);
    return { inventory: now.inventory, unpulled: unpulledOfTask(context, task, now), beyondBranch };
  }
  if (!hasRecord(context, root)) return { inventory: new Map(), unpulled: null };
  const record = readBoxRecord(context, root);
  const { sent } = record;
  const returned = patched(sent, record.returned);
  const now = await scan(context, root, {
    include: record.include,
    also: [...pathsOf(sent), ...pathsOf(record.returned)],
  });
  const { inventory } = now;
  const stashes = [...inventory.keys()].filter((key) => isKind(key, 'stash') && !sent.has(key) && !returned.has(key));
  const unfinished = unfinishedIn(now) ? 'an unfinished merge or rebase' : null;
  return { inventory, unpulled: nameWork([...workIn(inventory, sent, returned), ...stashes]) ?? unfinished };
}

export async function holdingsOf(context: SyncContext, root: string): Promise<Holdings> {
  const project = await projectIn(context, root);
  const outside = await findOutside(context, root, project.inventory);
  for (const path of project.beyondBranch ?? []) outside.entries.push(...entriesAt(root, path, { withCaches: true }));
  return { ...project, left: await leftoversAmong(outside, readLedger(context, root)) };
}

/** Those of all the run's folders, the one that it worked in `last` first. */
export async function holdingsOfRun(context: SyncContext, run: string, last?: string): Promise<Holdings[]> {
  // A task's copy is every task's.
  if (last !== undefined && isOfTask(last)) return [await holdingsOf(context, last)];
  const holdings: Holdings[] = [];
  // With its records damaged, the folder is as likely this run's as another's.
  const isOwn = last !== undefined && statOf(last) && (readLedger(context, last).run ?? run) === run;
  const folders = new Set([...(isOwn ? [last] : []), ...foldersOfRun(context, run)]);
  for (const root of folders) holdings.push(await holdingsOf(context, root));
  return holdings;
}

export const placesWithLeftovers = (holdings: Holdings[]): Outside[] =>
  holdings.map(({ left }) => left).filter((place) => !isEmpty(place));

export function remainsIn(holdings: Holdings[]): Remains {
  const unpulled = holdings.find((each) => each.unpulled)?.unpulled ?? null;
  return { unpulled, leftovers: listLeftovers(placesWithLeftovers(holdings)) };
}
