import { LOCAL } from '../../../core/model/move.ts';
import { nightOf } from '../../../core/model/night-view.ts';
import { isYetToStart, nextTask, type QueuedTask } from '../../../core/model/queue.ts';
import { titleOf } from '../../../core/model/run.ts';
import { clockOf } from '../../../core/words/agent.ts';
import { countOf } from '../../../core/words/format.ts';
import { action, type Item, type Section } from '../items.ts';
import { columnsOf, fit, fitTitle, MENU_COLUMNS } from '../labels.ts';
import { ATTENTION } from '../run-item.ts';

/** What is next in the queue, and the latest night. */
export const night: Section = (nightcap, now) => [...next(nightcap, now), ...latest(nightcap, now)];

const next: Section = ({ queues, windows }, now) => {
  const waiting = queues.tasks.filter(isYetToStart);
  if (waiting.length === 0) return [];
  const task = nextTask(waiting);
  const sign = queues.hasWarning ? ATTENTION : '';
  const onHold = `${sign}${countOf(waiting.length, 'task')} on hold`;
  const text = task ? nextLabel(sign, task, waiting.length - 1, now) : onHold;
  return [action(text, () => windows.open({ view: 'queue' }))];
};

function nextLabel(sign: string, task: QueuedTask, others: number, now: number): string {
  const host = task.host === LOCAL ? '' : ` on ${fit(task.host, 14)}`;
  const time = task.waitsUntil ? `, at ${clockOf(task.waitsUntil, now)}` : '';
  return fitTitle(`${sign}Next: `, titleOf(task), host + time + (others > 0 ? ` — then ${others} more` : ''));
}

/** It is also the way to the morning's page that does not depend on the system showing a notification. */
const latest: Section = ({ morning: { unread }, runs, queues, windows }, now): Item[] => {
  const sources = { runs: runs.all, queued: queues.tasks.filter((task) => !isYetToStart(task)), unreachable: [] };
  const { title, headline, tasks } = nightOf(sources, { unread }, now);
  if (tasks.length === 0) return [];
  const name = tasks.some(({ id }) => unread.includes(id)) ? 'Morning report' : title;
  const whole = `${name}: ${headline.replace(/\.$/, '')}`;
  const text = columnsOf(whole) <= MENU_COLUMNS ? whole : `${name}: ${countOf(tasks.length, 'task')}`;
  return [action(text, () => windows.open({ view: 'night' }))];
};
