import type { Command } from 'commander';
import { readNightLimits } from '../../client/queue/night-limits.ts';
import { NightcapError } from '../../core/errors.ts';
import { LOCAL } from '../../core/model/move.ts';
import { findTask, isYetToStart, type Queue, type QueuedTask, recentTasks, tasksOf } from '../../core/model/queue.ts';
import { oneLine } from '../../core/words/format.ts';
import { nightSentence, noteOnTask, removalNote, workOfTask } from '../../core/words/queue.ts';
import { type Cli, noteSettingsProblem, type Register } from '../command.ts';
import { table } from '../text.ts';
import { addAddCommand } from './queue-add.ts';

const TASK = 'the id or the name of a queued task';
const ON_BOX = ['--on <box>', "a box's queue, in place of this machine's"] as const;

export const queue: Register = (program, cli) => {
  const { client, out } = cli;
  const group = program.command('queue').description('line tasks up for the night').enablePositionalOptions();
  addAddCommand(group, cli);
  group
    .command('ls', { isDefault: true })
    .alias('list')
    .description('list the tasks in their order, with those that ended in the last day')
    .option('--all', 'those that ended in the last week too')
    .action(async ({ all }: { all?: boolean }) => {
      showQueues(cli, await client.queues.list(), all);
      await noteSettingsProblem(cli);
    });
  group
    .command('rm')
    .alias('remove')
    .description('take a task out; those that were to come after it are paused')
    .argument('<task>', TASK)
    .action(async (reference: string) => {
      const { task, paused } = await client.queues.remove(await taskCalled(cli, reference));
      const note = removalNote(task, paused);
      if (note) out.note(note);
      out.result({ ...task, pausedTasks: paused.map(({ name }) => name) }, `Removed ${oneLine(task.name)}.`);
    });
  group
    .command('move')
    .description('change the order of the tasks that have not started')
    .argument('<task>', TASK)
    .argument('[place]', 'a number from 1, or first, last, up or down (default: first)')
    .option('--before <task>', 'put it just before this one')
    .action(async (reference: string, place: string | undefined, { before }: { before?: string }) => {
      if (place !== undefined && before !== undefined) throw new NightcapError('Give a place or --before.', 'usage');
      const tasks = tasksOf(await client.queues.list());
      const task = findTask(tasks, reference);
      const line = tasks.filter((other) => other.host === task.host && isYetToStart(other));
      const wanted =
        before === undefined ? placeNamed(place, task, line) : placeBefore(findTask(tasks, before), task, line);
      showQueues(cli, [await client.queues.reorder(task, wanted)]);
    });
  addPauseCommand(group.command('pause').description('start no more tasks, or not this one'), cli, true);
  addPauseCommand(group.command('resume').description('let the queue, or this task, go on'), cli, false);
  group
    .command('limits')
    .description('show or change the limits of the night')
    .option(...ON_BOX)
    .option('--until <time>', 'stop every task at this time, and start none after it; or none')
    .option('--spend-cap <dollars>', 'for all tasks together; or none')
    .option('--at-once <number>', 'how many tasks may run at a time (default: 1)')
    .action(
      async ({ on = LOCAL, until, ...typed }: { on?: string; until?: string; spendCap?: string; atOnce?: string }) => {
        const limits = readNightLimits({ ...typed, stop: until });
        const isChange = Object.keys(limits).length > 0;
        const { tasks, ...night } = await (isChange ? client.queues.limit(on, limits) : client.queues.of(on));
        out.result(night, nightSentence(night, Date.now()));
      },
    );
};

function addPauseCommand(command: Command, cli: Cli, isPaused: boolean): void {
  const { queues } = cli.client;
  command
    .argument('[task]', TASK)
    .option('--on <box>', 'only the queue of this box, or of local')
    .action(async (reference: string | undefined, { on }: { on?: string }) => {
      if (reference !== undefined) {
        const { id, host } = await taskCalled(cli, reference);
        const task = findTask((await queues.pause({ id, host }, isPaused)).tasks, id);
        return cli.out.result(task, oneLine(`${task.name}: ${noteOnTask(task, Date.now()) ?? task.status}`));
      }
      const isInUse = (each: Queue): boolean => each.host === LOCAL || each.paused || each.tasks.some(isYetToStart);
      const hosts = on === undefined ? (await queues.list()).filter(isInUse).map(({ host }) => host) : [on];
      showQueues(cli, await Promise.all(hosts.map((host) => queues.pause({ host }, isPaused))));
    });
}

async function taskCalled({ client }: Cli, reference: string): Promise<QueuedTask> {
  return findTask(tasksOf(await client.queues.list()), reference);
}

function placeNamed(typed: string | undefined, task: QueuedTask, line: readonly QueuedTask[]): number {
  const word = (typed ?? 'first').trim().toLowerCase();
  const present = line.indexOf(task) + 1;
  if (/^(first|top|next)$/.test(word)) return 1;
  if (/^(last|bottom|end)$/.test(word)) return Math.max(line.length, 1);
  if (word === 'up') return Math.max(present - 1, 1);
  if (word === 'down') return present + 1;
  if (/^[1-9]\d{0,5}$/.test(word)) return Number(word);
  throw new NightcapError(
    `"${oneLine(word, 40)}" is not a place. Give a number from 1, or first, last, up or down.`,
    'usage',
  );
}

function placeBefore(other: QueuedTask, task: QueuedTask, line: readonly QueuedTask[]): number {
  const place = line.filter((each) => each !== task).indexOf(other) + 1;
  if (place > 0) return place;
  throw new NightcapError(`"${oneLine(other.name)}" is not another task that waits in the same queue.`, 'usage');
}

function showQueues({ out }: Cli, queues: readonly Queue[], withOld = false): void {
  const now = Date.now();
  const tasks = withOld ? tasksOf(queues) : recentTasks(tasksOf(queues), now);
  const rows = tasks.map((task) => [
    task.id,
    oneLine(task.name, 30),
    task.status,
    task.host,
    workOfTask(task, 40),
    noteOnTask(task, now) ?? '',
  ]);
  const heading = ['ID', 'NAME', 'STATUS', 'HOST', 'TASK OR COMMAND', 'NOTE'];
  const empty = 'No queued tasks. Add one with: nightcap queue add -- COMMAND';
  out.result(tasks, tasks.length > 0 ? table([heading, ...rows]) : empty);
  for (const each of queues) {
    if (!each.paused && !each.tasks.some(({ endedAt }) => endedAt === null)) continue;
    const where = each.host === LOCAL ? '' : `${each.host}${each.reachable ? '' : ', as last seen'}: `;
    out.note(`${where}${each.paused ? 'The queue is paused. ' : ''}${nightSentence(each, now)}`);
    for (const warning of each.warnings) out.note(oneLine(where + warning));
  }
  for (const { name, warning } of tasks) if (warning) out.note(oneLine(`${name}: ${warning}`));
}
