import type { KeeperContract } from '../../contracts/keeper/index.ts';
import type { Listing } from '../../core/model/old-runs.ts';
import { type Child, programName } from '../../core/model/processes.ts';
import type { Run } from '../../core/model/run.ts';
import type { Caller } from '../../rpc/client.ts';

/** This machine or a box. */
export interface Host {
  name: string;
  /** Fails when the host cannot be reached. */
  keeper: Caller<KeeperContract>;
  /** Waits for it instead: for following, and never for acting. */
  patient: Caller<KeeperContract>;
  /** Keeps the last known state true after a change that we made. Null: the run has been removed. */
  note(id: string, record: Run | null): void;
  /** Whether it answers soon. For work that should not wait on a host that has gone. */
  isAtHand(): Promise<boolean>;
}

/** A keeper calls every run of its own "local". */
export function seenFrom({ name }: Host, run: Run): Run {
  return { ...run, host: name };
}

/** The same, for a record that a host has just answered with. */
export function heardFrom(host: Host, run: Run): Run {
  const record = seenFrom(host, run);
  host.note(run.id, record);
  return record;
}

/** Reports a host's records now and after every change, until `signal` fires or the call fails. */
export async function watchRecords(
  keeper: Caller<KeeperContract>,
  onRecords: (records: Run[]) => void,
  signal: AbortSignal,
  listing: Listing,
): Promise<void> {
  const records = new Map<string, Run>();
  const onItem = ({ all, changed, removed }: { all: boolean; changed: Run[]; removed: string[] }): void => {
    if (all) records.clear();
    for (const run of changed) records.set(run.id, run);
    for (const id of removed) records.delete(id);
    onRecords([...records.values()]);
  };
  await keeper.call('watch', listing, { onItem, signal });
}

/** The processes that would be lost with a run. A `sleep` between two steps is not work. */
export async function busyChildren({ keeper }: Host, id: string): Promise<Child[]> {
  return (await keeper.call('children', { id })).filter(
    ({ pid, command }) => pid === null || programName(command) !== 'sleep',
  );
}
