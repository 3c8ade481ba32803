import type { FallbackView } from '../model/fallback.ts';
import { LOCAL } from '../model/move.ts';
import type { Queue, QueuedTask } from '../model/queue.ts';
import { isInLine, type QueueHistory, type Task } from '../model/queue-history.ts';
import { iso } from '../words/format.ts';
import { folderOf, hasWorktree, type Situation, spentIn, taskNeedsMachine, waitOf } from './queue.ts';
import { leftAt, presentNight } from './queue-edits.ts';

const isoOrNull = (at: number | null | undefined): string | null => (typeof at === 'number' ? iso(at) : null);

export function queueViewOf(queue: QueueHistory, situation: Situation, warnings: string[] = []): Queue {
  const night = presentNight(queue, situation);
  return {
    host: LOCAL,
    reachable: true,
    paused: queue.isPaused,
    stopAt: isoOrNull(night?.stopAt),
    spendCapUsd: night?.spendCapUsd ?? null,
    spentUsd: night ? spentIn(night, queue, situation) : 0,
    atOnce: night?.atOnce ?? 1,
    warnings,
    tasks: queue.tasks.map((task) => taskViewOf(task, queue, situation)),
  };
}

export function taskViewOf(task: Task, queue: QueueHistory, situation: Situation): QueuedTask {
  const { id, name, plan, stage } = task;
  const hasRun = stage.is === 'started' || (stage.is === 'ended' && stage.end !== 'skipped');
  const { status, reason, until } = standingOf(task, queue, situation);
  return {
    id,
    name,
    status,
    runId: hasRun ? id : null,
    host: LOCAL,
    reason,
    waitsUntil: isoOrNull(until),
    after: task.after?.name ?? null,
    afterId: task.after?.id ?? null,
    at: isoOrNull(task.at),
    task: plan.task,
    command: plan.command,
    cwd: folderOf(task),
    project: task.arrival?.origin.cwd ?? plan.cwd,
    hasWorktree: hasWorktree(task),
    lidClosed: plan.lidClosed,
    fallback: fallbackOf(task),
    warning: isInLine(task) ? (task.preparation?.problem ?? null) : null,
    needsMachine: taskNeedsMachine(task, queue, situation),
    addedAt: iso(task.addedAt),
    endedAt: isoOrNull(leftAt(task, situation)),
  };
}

type Standing = Pick<QueuedTask, 'status' | 'reason'> & { until?: number };

function standingOf(task: Task, queue: QueueHistory, situation: Situation): Standing {
  const { stage } = task;
  switch (stage.is) {
    case 'paused':
      return { status: 'paused', reason: stage.reason };
    case 'waiting':
      return { status: queue.isPaused ? 'paused' : 'waiting', reason: null, ...waitOf(task, queue, situation) };
    case 'leaving':
      return { status: 'moving', reason: `It is unconfirmed whether ${stage.to} has it, so it does not start here.` };
    case 'moved':
      return { status: 'moved', reason: `It was moved to ${stage.to}.` };
    case 'ended':
      return { status: stage.end, reason: stage.reason };
    case 'started':
      return standingOfStarted(task, situation);
  }
}

function standingOfStarted({ id }: Task, { runs }: Situation): Standing {
  const progress = runs.get(id)?.progress.is;
  if (progress === 'away') return { status: 'moved', reason: 'Its run has moved to another machine.' };
  const reason = progress === 'held-up' ? 'It gets nowhere for now, so other tasks may start.' : null;
  return { status: 'running', reason };
}

function fallbackOf({ plan: { fallback }, preparation }: Task): FallbackView | null {
  if (!fallback) return null;
  if (!preparation) return { ...fallback, status: 'preparing' };
  return { ...fallback, status: preparation.problem === null ? 'ready' : 'failed' };
}
