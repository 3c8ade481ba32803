import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from '../client/client.ts';
import { SECOND } from '../core/limits.ts';
import { type Queue, type QueuedTask, tasksOf } from '../core/model/queue.ts';
import type { RunList } from './run-list.ts';

/** The queues of all hosts, kept up to date. Emits `change`. */
export class QueueList extends EventEmitter {
  /** This machine's comes first. Empty until the keeper has answered. */
  all: Queue[] = [];

  constructor(client: Client, runs: RunList) {
    super();
    this.setMaxListeners(0);
    void this.keepWatching(client, runs);
  }

  get tasks(): QueuedTask[] {
    return tasksOf(this.all);
  }

  get hasWarning(): boolean {
    return this.all.some(({ warnings }) => warnings.length > 0);
  }

  /** The run list tells of a keeper that cannot be reached, and finds it again. */
  private async keepWatching(client: Client, runs: RunList): Promise<void> {
    const forGood = new AbortController().signal;
    const onQueues = (queues: Queue[]): void => {
      this.all = queues;
      this.emit('change');
    };
    for (;;) {
      if (!runs.trouble) await client.queues.watch(onQueues, forGood).catch(() => {});
      await delay(SECOND);
    }
  }
}
