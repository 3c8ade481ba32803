import { messageOf, NightcapError } from '../../core/errors.ts';
import { eventSchema } from '../../core/model/events.ts';
import { LOCAL } from '../../core/model/move.ts';
import { findRun } from '../../core/model/names.ts';
import { NO_OLD_RUNS } from '../../core/model/old-runs.ts';
import { hasEnded, needingThisMachine, type Run } from '../../core/model/run.ts';
import { endingOf, succeeded } from '../../core/policy/restart.ts';
import { headOf } from '../../core/text/cut.ts';
import { hasStartedUp, obstacleOf } from '../../core/words/agent.ts';
import { countOf, oneLine } from '../../core/words/format.ts';
import { pollFor } from '../../platform/poll.ts';
import { type Host, heardFrom } from '../hosts/host.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { Controls } from '../moves/carriers.ts';

/** A command that is missing something usually says so within this. */
const SECOND_LOOK_MS = 1500;
const AGENT_START_MS = 60_000;
/** Enough to reach past a stack trace to the error above it. */
const LAST_LINES = 20;
const LONGEST_LINE = 300;

export interface StartOutcome {
  run: Run;
  /** Says "safe to close the lid" only when that has been seen to be true. */
  message: string;
  /** Something is in the way, so its terminal should be brought up. */
  needsYou: boolean;
}

export class FailedStart extends NightcapError {
  constructor(
    /** The message without the last lines, for a viewer that shows the terminal anyway. */
    readonly summary: string,
    message: string,
  ) {
    super(message);
  }
}

/** Observes a run that has just started until it is really working, and says only what it saw. */
export async function observeStart(
  hosts: Hosts,
  started: Run,
  { onProgress, signal }: Controls = {},
): Promise<StartOutcome> {
  const host = await hosts.get(started.host);
  const name = `"${oneLine(started.name)}"`;
  const isLocal = host.name === LOCAL;
  const where = isLocal ? 'this machine' : host.name;
  const look = async (): Promise<Run> => {
    const listed = await host.keeper.call('list', { old: { named: started.id } }).catch((error) => {
      throw new NightcapError(`${name} started on ${where}, but could not be looked at again. ${messageOf(error)}`);
    });
    return heardFrom(host, findRun(listed, started.id));
  };
  const hasExited = (run: Run): boolean => run.state !== 'running' || run.pid !== started.pid;
  const isDecided = (run: Run): boolean => hasExited(run) || hasStartedUp(run, Date.now());
  onProgress?.({ step: 'verifying', fraction: null, detail: null });
  await pollFor(async () => signal?.aborted || isDecided(await look()), AGENT_START_MS);
  await pollFor(async () => hasEnded(await look()), SECOND_LOOK_MS);
  const run = await look();

  if (run.state === 'finished')
    return { run, needsYou: false, message: `${name} ran on ${where}, and has finished already.` };
  if (isLocal && run.state === 'stopped' && !run.agent)
    return { run, needsYou: false, message: `${name} ran on ${where}. ${run.endMessage}` };
  const why = hasExited(run) ? await failureOf(host, run, started.attempts) : null;
  if (why) {
    const failure = `${name} started on ${where} but did not stay up. ${why} See "nightcap logs ${run.id}".`;
    const lastLines = await lastLinesOf(host, run);
    const withLines = [`${failure} Its last lines:`, ...lastLines].join('\n  ');
    throw new FailedStart(failure, lastLines.length > 0 ? withLines : failure);
  }
  const obstacle = obstacleOf(run, Date.now()) ?? (isDecided(run) ? null : 'has not been seen to start work');
  if (obstacle)
    return { run, needsYou: true, message: `${name} is on ${where}, but ${obstacle}. See to that before you go.` };
  if (isLocal)
    return { run, needsYou: false, message: `${name} is running on ${where}, in ${run.worktree ?? run.cwd}.` };
  const { keeper } = hosts.local;
  const [others, keptAwake] = await Promise.all([keeper.call('list', NO_OLD_RUNS), keeper.call('keptAwake', {})]);
  const staying = keptAwake.length + needingThisMachine(others).filter(({ id }) => id !== run.id).length;
  const lid =
    staying === 0 ? 'It is safe to close the lid.' : `Keep the lid open for ${countOf(staying, 'other job')} here.`;
  return { run, needsYou: false, message: `${name} is running on ${where}. ${lid}` };
}

/** Null when the attempts from `firstAttempt` on have all succeeded, as those of a command that is repeated do. */
async function failureOf(host: Host, run: Run, firstAttempt: number): Promise<string | null> {
  if (run.endMessage) return run.endMessage;
  if (run.agent?.problem) return run.agent.problem;
  const { events } = await host.keeper.call('record', { id: run.id });
  const outcomes = events.flatMap((stored) => {
    const event = eventSchema.safeParse(stored).data;
    return event?.type === 'exited' && event.attempt >= firstAttempt ? [event.outcome] : [];
  });
  const failed = outcomes.findLast((outcome) => !succeeded(outcome));
  if (!failed) return null;
  const { message } = endingOf(failed);
  return run.restart === 'never' ? message : `${message} It is restarting.`;
}

async function lastLinesOf(host: Host, { id }: Run): Promise<string[]> {
  const text = await host.keeper.call('outputAt', { id, at: Number.MAX_SAFE_INTEGER }).catch(() => '');
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  return lines.slice(-LAST_LINES).map((line) => headOf(line, LONGEST_LINE));
}
