import type { NewRun } from '../../contracts/keeper/index.ts';
import type { TaskSecrets } from '../../contracts/keeper/queue.ts';
import { messageOf } from '../../core/errors.ts';
import type { RunEvent } from '../../core/model/events.ts';
import type { Arrival } from '../../core/model/move.ts';
import { nameKey } from '../../core/model/names.ts';
import type { Night, Task } from '../../core/model/queue-history.ts';
import type { Environment, Plan, StopRule } from '../../core/model/spec.ts';
import { freeName } from '../../core/policy/queue-edits.ts';
import { environmentOnArrival } from '../arrival-env.ts';
import { configureArrival } from '../configurations.ts';
import { DiscardedWork, onEarlierWork } from './groundwork.ts';
import type { QueueHost } from './queue-host.ts';

/** All that a task's run is made from. With a `problem` it is made as one that has failed, so that it is alerted. */
export interface Launch {
  plan: Plan;
  env: Environment;
  arrival: Arrival | null;
  problem: string | null;
  /** Set when the task is to get no run at all. */
  skipReason?: string;
}

/** The slow part of a start. It makes no run, so it can be cut short and done again. */
export async function launchFor(host: QueueHost, task: Task, readSecrets: () => TaskSecrets): Promise<Launch> {
  try {
    const secrets = readSecrets();
    const ofHost = await host.environmentFor(secrets);
    const { plan, arrival } = await onEarlierWork(host, task, ofHost);
    const env = environmentOnArrival(ofHost, plan, arrival);
    const { configuration } = secrets;
    const configured =
      arrival && configuration && (await configureArrival(host.machine.paths, configuration, arrival, env));
    return { plan, env, arrival, ...configured, problem: null };
  } catch (error) {
    const skipReason = error instanceof DiscardedWork ? error.message : undefined;
    return { plan: task.plan, env: {}, arrival: task.arrival, problem: messageOf(error), skipReason };
  }
}

export function createRunOf(host: QueueHost, task: Task, launch: Launch, night: Night, spentUsd: number): void {
  const { env, arrival, problem } = launch;
  const now = Date.now();
  // A run that was started since may have taken its name.
  const name = freeName(task.name, new Set(host.live.map(({ run }) => nameKey(run.spec.name))));
  const spendCapUsd = task.account !== null && night.spendCapUsd !== null ? night.spendCapUsd - spentUsd : null;
  const agent = { ...launch.plan.agent, spendCapUsd };
  const plan = { ...launch.plan, name, agent, stop: stopWithin(night, launch.plan.stop, now) };
  const request: NewRun = { id: task.id, plan, env, acknowledged: task.acknowledged, probe: false };

  const events: RunEvent[] = [];
  if (arrival) events.push({ ...arrival, type: 'arrived', at: now, logOffset: 0 });
  if (problem) {
    const message = `It could not start. ${problem}`;
    events.push({ type: 'ended', at: now, state: 'failed', reason: 'not-started', message });
  }
  host.create(request, ...events);
}

/** A length of time is the task's own, from its start. A time on the clock is the night's, as that is now. */
function stopWithin({ stopAt }: Night, own: StopRule | null, now: number): StopRule | null {
  const length = own?.kind === 'duration' ? own : null;
  if (stopAt === null || (length && now + length.ms < stopAt)) return length;
  return { kind: 'clock', at: stopAt };
}
