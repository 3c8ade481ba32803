import * as z from 'zod';
import { NightcapError } from '../errors.ts';
import { rowsOf } from '../tolerant.ts';
import { oneLine } from '../words/format.ts';
import { agentViewSchema } from './agent-view.ts';
import { checkSchema } from './checks.ts';
import { endStateSchema, wakeLockSchema, warningSchema } from './events.ts';
import { fallbackViewSchema } from './fallback.ts';
import { holdUpSchema } from './hold-up.ts';
import { departureSchema, LOCAL, originSchema } from './move.ts';
import { sleepSchema } from './power.ts';
import { ownerKindSchema, planSchema, restartPolicySchema } from './spec.ts';
import { verdictSchema } from './verdict.ts';
import { worktreeViewSchema } from './worktree.ts';

const isoTime = z.string();

const stateSchema = z.enum(['starting', 'running', 'restarting', 'moving', ...endStateSchema.options]);

const fieldsSchema = z.object({
  id: z.string(),
  name: z.string(),
  host: z.string(),
  cwd: z.string(),
  /** Where it works, if that is in a git worktree and not in `cwd`. Nightcap or its agent has made that. */
  worktree: z.string().nullable().default(null),
  /** The branch that Nightcap has made for it, and commits its work to. */
  branch: z.string().nullable().default(null),
  /** Null unless it asked Nightcap for a worktree. */
  ownWorktree: worktreeViewSchema.nullable().default(null),
  state: stateSchema,
  activity: z
    .enum(['working', 'quiet', 'idle', 'waiting', 'limited', 'needs-login', 'error', 'unknown'])
    .catch('unknown'),
  pid: z.number().nullable(),
  attempts: z.number(),
  exitCode: z.number().nullable(),
  reachable: z.boolean(),
  /** When an unreachable box last spoke. */
  lastSeenAt: isoTime.nullable(),
  command: z.array(z.string()),
  owner: ownerKindSchema.catch('pty'),
  restart: restartPolicySchema.catch('never'),
  agent: agentViewSchema.nullable().default(null),
  holdUp: holdUpSchema.nullable().default(null),
  continueAfterLimit: z.boolean(),
  spendCapUsd: z.number().nullable(),
  lidClosed: z.boolean(),
  sleepWhenDone: z.boolean(),
  doneWhen: planSchema.shape.doneWhen,
  spendLimit: planSchema.shape.spendLimit,
  /** `sign-in` for an agent's own sign-in, and `work` for all else. */
  kind: z.string().default('work'),
  task: planSchema.shape.task,
  assignment: planSchema.shape.assignment,
  /** Null without a check. */
  verdict: verdictSchema.nullable().default(null),
  /** What the agent tried and was refused. */
  denied: z.array(z.string()).default([]),
  pauseOnCredits: z.boolean().default(false),
  snapshot: planSchema.shape.snapshot,
  /** The box that it moves to by itself. */
  fallback: fallbackViewSchema.nullable().default(null),
  createdAt: isoTime,
  stopAt: isoTime.nullable(),
  /** How the stop time was given. */
  stopKind: z.enum(['clock', 'duration']).nullable().catch(null),
  stopping: z.boolean(),
  endedAt: isoTime.nullable(),
  endReason: z.string().nullable(),
  endMessage: z.string().nullable(),
  /** Whether the user has looked at the ending. */
  seen: z.boolean(),
  /** It would lose something if its host slept. */
  needsMachine: z.boolean().default(false),
  wakeLock: wakeLockSchema.catch('unverified'),
  warnings: z.array(warningSchema),
  acknowledged: rowsOf(checkSchema),
  sleeps: z.array(z.object({ from: isoTime, to: isoTime, cause: sleepSchema.shape.cause.catch('unknown') })),
  /** How many times it has changed hosts. */
  moves: z.number(),
  /** Set while it is leaving. Unconfirmed: nobody knows yet whether it started at the destination. */
  move: departureSchema.extend({ unconfirmed: z.boolean() }).nullable(),
  origin: originSchema.nullable(),
  /** Where in this host's log each of its stays here begins. */
  stays: z.array(z.object({ number: z.number(), from: z.number() })),
  logFolder: z.string(),
  /** The line that attaches with plain tmux on the run's host. */
  tmuxCommand: z.string().nullable(),
});

/** A later release may have a state that this one lacks. `endedAt` still tells whether the run has ended. */
function withKnownState(run: unknown): unknown {
  const { state, endedAt } = Object(run);
  if (typeof state !== 'string' || stateSchema.safeParse(state).success) return run;
  return { ...Object(run), state: endedAt ? 'stopped' : 'running', activity: 'unknown' };
}

/** A run as viewers and `--json` see it. Fields may be added, never removed or changed. */
export const runSchema = z.preprocess(withKnownState, fieldsSchema);
export type Run = z.infer<typeof runSchema>;

export function hasEnded(run: Pick<Run, 'state'>): boolean {
  return (endStateSchema.options as readonly string[]).includes(run.state);
}

/** What people know a run by: its task, or else its name. */
export function titleOf({ task, name }: Pick<Run, 'task' | 'name'>, maxChars = 80): string {
  return oneLine(task?.trim().split('\n')[0] || name, maxChars);
}

export function throwIfNotStarted({ endReason, endMessage }: Run): void {
  if (endReason === 'not-started') throw new NightcapError(endMessage ?? 'The command could not start.');
}

/** Its work is over, though an agent's terminal may still be open. */
export function isOver(run: Run): boolean {
  if (hasEnded(run)) return true;
  return run.verdict ? run.verdict.status !== 'pending' : run.agent?.done === true;
}

/** The runs, or queued tasks, that closing the lid would hold up. */
export function needingThisMachine<T extends Pick<Run, 'host' | 'needsMachine'>>(work: readonly T[]): T[] {
  return work.filter(({ host, needsMachine }) => host === LOCAL && needsMachine);
}

export function needsAttention(run: Run): boolean {
  const stillFails = run.verdict?.status === 'failed' && run.endReason !== 'user';
  const endedBadly = stillFails || run.state === 'failed' || run.state === 'lost';
  if (hasEnded(run)) return endedBadly && !run.seen;
  if (stillFails || run.warnings.length > 0 || run.agent?.request) return true;
  return ['waiting', 'needs-login', 'error'].includes(run.activity);
}

export function elapsedMs(run: Run, now: number): number {
  return (run.endedAt ? Date.parse(run.endedAt) : now) - Date.parse(run.createdAt);
}

export function newestFirst(runs: Iterable<Run>): Run[] {
  return [...runs]
    .map((run) => ({ run, at: Date.parse(run.createdAt) }))
    .sort((a, b) => b.at - a.at)
    .map(({ run }) => run);
}

const ACTIVITY_LABELS: Record<Run['activity'], string> = {
  working: 'running',
  unknown: 'running',
  quiet: 'running, quiet',
  idle: 'idle',
  waiting: 'waiting for you',
  limited: 'at a usage limit',
  'needs-login': 'needs a login',
  error: 'stopped on an error',
};

/** The state in a word or two, for lists and menus. */
export function stateLabel(run: Run): string {
  if (!run.reachable && !hasEnded(run)) return `last seen ${run.state}`;
  if (run.move?.unconfirmed) return 'move unconfirmed';
  if (run.stopping) return 'stopping';
  // A hook tells of a request before the screen shows that the agent waits.
  if (run.agent?.request) return ACTIVITY_LABELS.waiting;
  if (run.verdict?.checking) return 'checking';
  if (run.verdict?.status === 'passed' && !run.verdict.changedSince) return 'check passes';
  if (run.verdict?.status === 'failed' && run.verdict.rounds > 0) return 'check still fails';
  if (run.state === 'finished' && run.agent) return 'ended, not verified';
  if (run.state === 'failed' && run.exitCode) return `failed (${run.exitCode})`;
  if (run.state === 'restarting' && run.agent?.paused) return 'paused';
  if (run.state === 'restarting' && run.agent?.continuesAt) return 'waiting to try again';
  if (run.state !== 'running') return run.state;
  if (run.agent?.done) return 'idle, not verified';
  return ACTIVITY_LABELS[run.activity];
}
