import { join } from 'node:path';
import * as z from 'zod';
import { DAY, MINUTE, SECOND } from '../core/limits.ts';
import { type Monitor, monitorSchema } from '../core/model/alerts.ts';
import { fileProblem, readIfPresent, saveFile } from '../platform/files.ts';
import { parseJson } from '../platform/json-lines.ts';
import { Backoff } from './backoff.ts';
import type { Delivery } from './call.ts';
import { type MonitorCalls, RENEW_EVERY_MS, SWITCH_FIRES_AFTER_MS } from './monitor-calls.ts';

const GIVE_UP_AFTER_MS = DAY;
/** To arm the switch and cancel it takes two messages. After this many times in a day, only long work arms it. */
const PROMPT_ARMINGS = 20;
/** A sleeping Mac wakes for moments, and each would arm the switch for one more alarm. */
const REALLY_AWAKE_AFTER_MS = 2 * MINUTE;
const SOON_MS = 5 * SECOND;

const armedSchema = z.object({
  monitor: monitorSchema,
  /** The runs that it was last wanted for. */
  runIds: z.array(z.string()),
  /** When a renewal last got an answer that stands. Null if it is due at once. */
  renewedAt: z.number().nullable(),
});
type Armed = z.infer<typeof armedSchema>;

const recordSchema = z.object({ armed: z.array(armedSchema), switchArmings: z.array(z.number()) });

export type Wanted = Pick<Armed, 'monitor' | 'runIds'>;

interface Entry extends Armed {
  backoff: Backoff;
  isCalling: boolean;
  /** Since when it has not been wanted. */
  closingSince: number | null;
}

export const idOf = ({ kind, channel }: Monitor): string => `${kind} ${channel.url}`;

const entryFor = (armed: Armed): Entry => ({ ...armed, backoff: new Backoff(), isCalling: false, closingSince: null });

/**
 * Renews each monitor while it is wanted, and closes it afterwards. One that may be armed is on the disk, so that it
 * is closed even by the next keeper, or after its address has left the settings.
 */
export class Monitors {
  private readonly file: string;
  private readonly entries: Map<string, Entry>;
  private switchArmings: number[];
  /** For those that are wanted and not yet armed. */
  private readonly wantedSince = new Map<string, number>();

  constructor(
    home: string,
    private readonly calls: MonitorCalls,
    private readonly onResult: (wanted: Wanted, problem: string | null) => void,
  ) {
    this.file = join(home, 'alerts', 'monitors');
    const stored = recordSchema.safeParse(parseJson(readIfPresent(this.file) ?? '')).data;
    this.entries = new Map(stored?.armed.map((armed) => [idOf(armed.monitor), entryFor(armed)]));
    this.switchArmings = stored?.switchArmings ?? [];
  }

  get isBusy(): boolean {
    return this.entries.size > 0;
  }

  /** Why its last calls have failed, or null. */
  problemOf(monitor: Monitor): string | null {
    return this.entries.get(idOf(monitor))?.backoff.problem ?? null;
  }

  /** Whether the machine should wait a little before it sleeps. */
  isSending(now: number): boolean {
    return [...this.entries.values()].some(
      ({ isCalling, closingSince, backoff }) => isCalling || (closingSince !== null && backoff.retryAt < now + SOON_MS),
    );
  }

  tick(wanted: ReadonlyMap<string, Wanted>, now: number, wokeAt = 0): void {
    for (const id of this.wantedSince.keys()) if (!wanted.has(id)) this.wantedSince.delete(id);
    for (const [id, want] of wanted) if (!this.entries.has(id)) this.admit(id, want, now);
    for (const [id, entry] of this.entries) {
      const want = wanted.get(id);
      if (want) Object.assign(entry, want, { closingSince: null });
      else entry.closingSince ??= now;
      if (entry.isCalling || now < entry.backoff.retryAt) continue;
      if (!want) void this.close(entry, now);
      else if (isDue(entry, now, wokeAt)) void this.renew(entry, now);
    }
  }

  private admit(id: string, want: Wanted, now: number): void {
    if (want.monitor.kind === 'dead-man') {
      const since = this.wantedSince.get(id) ?? now;
      this.wantedSince.set(id, since);
      const today = this.switchArmings.filter((at) => now - at < DAY);
      if (today.length >= PROMPT_ARMINGS && now - since < SWITCH_FIRES_AFTER_MS) return;
      this.switchArmings = [...today, now];
      this.wantedSince.delete(id);
    }
    this.entries.set(id, entryFor({ ...want, renewedAt: null }));
    this.save();
  }

  private async renew(entry: Entry, now: number): Promise<void> {
    const failure = await this.attempt(entry, this.calls.renew(entry.monitor, now));
    if (failure && !failure.isFinal) return;
    entry.renewedAt = now;
    this.save();
  }

  private async close(entry: Entry, now: number): Promise<void> {
    // A call that seems to fail may have closed it, and work may begin again before the next try.
    entry.renewedAt = null;
    const failure = await this.attempt(entry, this.calls.close(entry.monitor));
    const isOver = !failure || failure.isFinal || now - (entry.closingSince ?? now) > GIVE_UP_AFTER_MS;
    if (isOver) this.entries.delete(idOf(entry.monitor));
    this.save();
  }

  private async attempt(entry: Entry, delivery: Promise<Delivery>): Promise<Delivery> {
    entry.isCalling = true;
    const failure = await delivery;
    entry.isCalling = false;
    entry.backoff.note(failure, Date.now());
    this.onResult(entry, entry.backoff.problem);
    return failure;
  }

  private save(): void {
    const armed = [...this.entries.values()].map(({ monitor, runIds, renewedAt }) => ({ monitor, runIds, renewedAt }));
    try {
      saveFile(this.file, JSON.stringify({ armed, switchArmings: this.switchArmings }));
    } catch (error) {
      // A full disk is no reason to leave the night unguarded.
      console.error(`The monitors' record cannot be written: ${fileProblem(error)}.`);
    }
  }
}

function isDue({ monitor: { kind }, renewedAt }: Entry, now: number, wokeAt: number): boolean {
  if (renewedAt === null) return true;
  // The clock may have been set back.
  const age = Math.abs(now - renewedAt);
  const hasFired = kind === 'dead-man' && age >= SWITCH_FIRES_AFTER_MS;
  if (hasFired && now - wokeAt < REALLY_AWAKE_AFTER_MS) return false;
  return age >= RENEW_EVERY_MS[kind];
}
