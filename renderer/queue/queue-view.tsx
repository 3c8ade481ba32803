import './queue.css';
import type { ReactNode } from 'react';
import { SECOND } from '../../src/core/limits.ts';
import { LOCAL } from '../../src/core/model/move.ts';
import { isYetToStart, type Queue, type QueuedTask, recentTasks, tasksOf } from '../../src/core/model/queue.ts';
import { formatClock } from '../../src/core/words/format.ts';
import { Typed } from '../settings/rows.tsx';
import { app } from '../shared/bridge.ts';
import { Button, Footer } from '../shared/controls.tsx';
import { type Action, useAction, useNow } from '../shared/hooks.ts';
import { Empty, Notice } from '../shared/status.tsx';
import { TaskRow } from './task-row.tsx';
import { useQueues } from './use-queues.ts';

export function QueueView(): ReactNode {
  const queues = useQueues();
  const now = useNow(30 * SECOND);
  const action = useAction();
  const tasks = recentTasks(tasksOf(queues), now);
  const tasksIn = (queue: Queue): QueuedTask[] => tasks.filter(({ host }) => host === queue.host);
  const inUse = queues.filter((queue) => queue.paused || tasksIn(queue).length > 0);
  const add = (
    <Button className="primary" onClick={() => app.call('open', { view: 'start', isQueued: true })}>
      Add to tonight…
    </Button>
  );
  if (queues.length === 0) return <Empty title="Looking for tasks…" />;
  if (inUse.length === 0) {
    return (
      <Empty title="Nothing is lined up for tonight" action={add}>
        Tasks that you add run one after the other, each on a branch of its own.
      </Empty>
    );
  }
  return (
    <>
      <Notice status="fail" text={action.problem} />
      {queues.flatMap(warningsOf).map((text) => (
        <Notice key={text} status="warn" text={text} />
      ))}
      <div className="page queue">
        {inUse.map((queue) => (
          <HostQueue key={queue.host} queue={queue} tasks={tasksIn(queue)} action={action} now={now} />
        ))}
      </div>
      <Footer note="Tasks start by themselves, also after you quit Nightcap.">{add}</Footer>
    </>
  );
}

function warningsOf({ host, warnings }: Queue): string[] {
  return warnings.map((warning) => (host === LOCAL ? warning : `${host}: ${warning}`));
}

function HostQueue(props: { queue: Queue; tasks: QueuedTask[]; action: Action; now: number }): ReactNode {
  const { queue, tasks, action, now } = props;
  const { host, paused, reachable } = queue;
  const title = host === LOCAL ? 'On this Mac' : `On ${host}`;
  const line = tasks.filter(isYetToStart);
  return (
    <fieldset className="stacked" aria-label={title} disabled={!reachable}>
      <div className="headline host">
        <h2>{title}</h2>
        {paused && <span className="state warn">paused</span>}
        {!reachable && <span className="state warn">as last seen</span>}
        <Button
          className="small"
          onClick={() => action.perform(() => app.call('pauseQueue', { host, isPaused: !paused }))}
        >
          {paused ? 'Resume the queue' : 'Pause the queue'}
        </Button>
      </div>
      <ol className="card">
        {tasks.map((task) => (
          <TaskRow key={task.id} task={task} line={line} isQueuePaused={paused} action={action} now={now} />
        ))}
      </ol>
      <NightLimits queue={queue} now={now} />
    </fieldset>
  );
}

function NightLimits({ queue, now }: { queue: Queue; now: number }): ReactNode {
  const { host, stopAt, spendCapUsd, spentUsd, atOnce } = queue;
  return (
    <ul className="card" aria-label="Limits of the night">
      <Typed
        label="Stop time"
        hint="Running tasks are stopped then, and the rest are skipped."
        value={stopAt ? formatClock(Date.parse(stopAt), now) : ''}
        placeholder="None"
        save={(stop) => app.call('limitNight', { host, stop })}
      />
      <Typed
        label="Spend cap"
        hint={`For all tasks together. Their agents have reported $${spentUsd.toFixed(2)}.`}
        value={spendCapUsd === null ? '' : `$${spendCapUsd}`}
        placeholder="None"
        save={(spendCap) => app.call('limitNight', { host, spendCap })}
      />
      <Typed
        label="Tasks at a time"
        hint="Two that work in the same folder always take turns."
        value={atOnce}
        save={(typed) => app.call('limitNight', { host, atOnce: typed })}
      />
    </ul>
  );
}
