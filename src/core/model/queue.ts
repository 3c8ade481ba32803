import * as z from 'zod';
import { NightcapError } from '../errors.ts';
import { DAY, LIMITS } from '../limits.ts';
import { rowsOf } from '../tolerant.ts';
import { oneLine } from '../words/format.ts';
import { fallbackViewSchema } from './fallback.ts';
import { nameKey } from './names.ts';

// A host's queue as viewers and `--json` see it. Fields may be added, never removed or changed.

const isoTime = z.string();

/** In place of a start time: when the agent's usage limit resets. */
export const AT_RESET = 'reset';

/** `stopped` is by the user or by a limit. A task that is `skipped` never started. */
export const taskEndSchema = z.enum(['done', 'failed', 'stopped', 'skipped']);
export type TaskEnd = z.infer<typeof taskEndSchema>;

export const queuedTaskSchema = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(['waiting', 'paused', 'moving', 'moved', 'running', ...taskEndSchema.options]).catch('waiting'),
  /** Null until it has started. */
  runId: z.string().nullable(),
  host: z.string(),
  /** Why it waits, or how it ended, as a sentence. It names no time, since a box's clock is seldom the user's. */
  reason: z.string().nullable(),
  /** When what it waits for is over, if that is known. */
  waitsUntil: isoTime.nullable(),
  /** The name of the task or run that has to be done first. */
  after: z.string().nullable(),
  afterId: z.string().nullable().default(null),
  at: isoTime.nullable(),
  task: z.string().nullable(),
  command: z.array(z.string()),
  cwd: z.string(),
  /** The user's folder that it was asked for in. On a box, `cwd` is in a copy of that. */
  project: z.string(),
  /** It gets a folder and a branch of its own. */
  hasWorktree: z.boolean(),
  lidClosed: z.boolean(),
  fallback: fallbackViewSchema.nullable(),
  /** Why its fallback may not work. */
  warning: z.string().nullable(),
  /** It waits, and would not start if its host slept. */
  needsMachine: z.boolean(),
  addedAt: isoTime,
  endedAt: isoTime.nullable(),
});
export type QueuedTask = z.infer<typeof queuedTaskSchema>;

export const queueSchema = z.object({
  host: z.string(),
  /** False for a box's queue as it was last seen. */
  reachable: z.boolean(),
  paused: z.boolean(),
  /** These four are of the present night. */
  stopAt: isoTime.nullable(),
  spendCapUsd: z.number().nullable(),
  spentUsd: z.number(),
  atOnce: z.number(),
  /** What is wrong with the monitors that watch over the waiting tasks. */
  warnings: z.array(z.string()).default([]),
  /** In their order, with those that ended in the last week. */
  tasks: rowsOf(queuedTaskSchema),
});
export type Queue = z.infer<typeof queueSchema>;

export const isYetToStart = ({ status }: QueuedTask): boolean => ['waiting', 'paused', 'moving'].includes(status);

/** The tasks of all hosts. One that has moved is listed once, where it is now. */
export function tasksOf(queues: readonly Queue[]): QueuedTask[] {
  const all = queues.flatMap(({ tasks }) => tasks);
  const hasLeft = ({ status }: QueuedTask): boolean => status === 'moved' || status === 'moving';
  const isElsewhere = (task: QueuedTask): boolean => all.some((other) => other.id === task.id && !hasLeft(other));
  return all.filter((task) => !hasLeft(task) || !isElsewhere(task));
}

/** What is still to come, and what ended in the last day. */
export function recentTasks(tasks: readonly QueuedTask[], now: number): QueuedTask[] {
  return tasks.filter(({ endedAt }) => endedAt === null || now - Date.parse(endedAt) < DAY);
}

/** The task that is likely to start next: one that waits for a time comes after those that wait for their turn. */
export function nextTask(tasks: readonly QueuedTask[]): QueuedTask | null {
  const dueAt = ({ waitsUntil }: QueuedTask): number => (waitsUntil ? Date.parse(waitsUntil) : 0);
  const unstarted = tasks.filter(isYetToStart);
  const waiting = unstarted.filter(({ status }) => status === 'waiting');
  const followsNoneOfThem = ({ afterId }: QueuedTask): boolean => !unstarted.some(({ id }) => id === afterId);
  return waiting.filter(followsNoneOfThem).sort((a, b) => dueAt(a) - dueAt(b))[0] ?? null;
}

/** By id, or by name: the one that is not over, else the last. */
export function taskNamed(tasks: readonly QueuedTask[], reference: string): QueuedTask | undefined {
  const key = nameKey(reference);
  const named = tasks.filter(({ name }) => nameKey(name) === key);
  return tasks.find(({ id }) => id === key) ?? named.find(({ endedAt }) => endedAt === null) ?? named.at(-1);
}

export function findTask(tasks: readonly QueuedTask[], reference: string): QueuedTask {
  const task = taskNamed(tasks, reference);
  if (task) return task;
  const name = oneLine(reference, LIMITS.nameChars);
  throw new NightcapError(`There is no queued task called "${name}". "nightcap queue ls" lists them.`);
}
