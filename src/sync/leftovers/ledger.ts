import { boxDataPath, readBoxRecord } from '../box/folders.ts';
import type { SyncContext } from '../context.ts';
import { readRecord, writeRecord } from '../state/records.ts';

/** How a file or a checkout stood when it was accounted for. Either part may be missing. */
export interface Mark {
  stamp?: string;
  /** As in an inventory, or a checkout's digest. */
  value?: string;
}

/** Says whose the files are that lie in a folder on a box and do not travel with its project. */
export interface Ledger {
  run?: string;
  /** The run has not started there yet, so all that appears is the set-up command's. */
  preparing?: boolean;
  /** Not leftovers: they were there before the run, or have been fetched. A checkout goes by its absolute path. */
  settled: [path: string, mark: Mark][];
}

export const ledgerFile = (context: SyncContext, root: string): string => boxDataPath(context, root, 'ledger.json');

/** For a folder in which the keeper has set a task's results aside, the worktree that they were in. */
export const worktreeOfResults = (root: string): string | undefined =>
  /^(.*-[0-9a-f]{8}-[0-9a-f]{4}-[^/]+-[0-9a-f]{6})-results(?:-\d+)?$/.exec(root)?.[1];

/** The first release kept none. Everything in its folders then counts as the last run's. */
export function readLedger(context: SyncContext, root: string): Ledger {
  const own = readRecord<Ledger>(ledgerFile(context, root));
  if (own) return own;
  const worktree = worktreeOfResults(root);
  return worktree ? readLedger(context, worktree) : { run: readBoxRecord(context, root).runs?.[0], settled: [] };
}

export function writeLedger(context: SyncContext, root: string, ledger: Ledger): void {
  writeRecord(ledgerFile(context, root), ledger);
}

/** Notes what has come home, unless the folder has gone to another run. */
export function settle(context: SyncContext, root: string, run: string, marks: Ledger['settled']): void {
  const ledger = readLedger(context, root);
  if (marks.length === 0 || ledger.run !== run) return;
  writeLedger(context, root, { ...ledger, settled: [...new Map([...ledger.settled, ...marks])] });
}
