import type { Command } from 'commander';
import { isAgent } from '../../agents/recognise.ts';
import { type AddControls, addTask, seeToTask } from '../../client/queue/add-task.ts';
import { type PreparedTask, prepareTask } from '../../client/queue/prepare-task.ts';
import { onceLidMayClose } from '../../client/start/closed-lid.ts';
import type { RunRequest } from '../../client/start/plan.ts';
import type { Waiting } from '../../contracts/app/queue.ts';
import { messageOf, NightcapError } from '../../core/errors.ts';
import { type CheckResult, needsAcknowledgement } from '../../core/model/checks.ts';
import { LOCAL } from '../../core/model/move.ts';
import { isYetToStart, type Queue, type QueuedTask } from '../../core/model/queue.ts';
import { fallbackSentence } from '../../core/words/fallback.ts';
import { oneLine } from '../../core/words/format.ts';
import { nightSentence, noteOnTask } from '../../core/words/queue.ts';
import { checklistText, getAcknowledgement, runChecks } from '../checklist.ts';
import type { Cli } from '../command.ts';
import { seeToFallback } from '../fallback.ts';
import { withProgress } from '../progress.ts';
import { chooseFor } from '../project-options.ts';
import { type RunOptions, runRequestFrom, withRunOptions } from '../run-options.ts';
import { attachTo } from '../viewer.ts';

const ABOUT = `Checks a task now, and starts it when its turn comes. It takes the options of run.
--until and --spend-cap are for the whole night. --for is for this task, from its start.`;

export function addAddCommand(group: Command, cli: Cli): void {
  const { client, out } = cli;
  withRunOptions(group.command('add'))
    .summary('check a task now, and start it when its turn comes')
    .description(ABOUT)
    .option('--after <name>', 'start when this task or run is done, and build on its work')
    .option('--at <time>', 'start no earlier than this: 2am, 90m from now, or reset, when the usage limit has')
    .option('--no-continue-after-limit', 'leave an agent waiting at a usage limit (default: it goes on)')
    .action(async (command: string[], { after, at, ...options }: RunOptions & Waiting) => {
      const request = goingOnAfterLimits(await runRequestFrom(cli, command, options));
      const prepared = { ...(await prepareTask(client, request, { after, at })), skipsProof: !options.check };
      if (prepared.settingsProblem) out.note(prepared.settingsProblem);
      const { forecast, checks } = await runChecks(cli, { ...prepared, setup: options.setup }, options.check);
      const shown = checks.filter((check) => isWorthShowing(check, options.check));
      if (forecast || shown.length > 0) out.note(checklistText({ forecast, checks: shown }));
      await getAcknowledgement(cli, { forecast, checks }, options, 'Add');
      await chooseProject(cli, prepared, options);

      const added = await withProgress(out, (controls) =>
        addTask(client, prepared, checks, { ...controls, onQuestion: askerOn(cli) }),
      );
      const { task, problem } = await untilUserCanLeave(cli, added);
      const text = addedText(task, await client.queues.of(task.host));
      if (out.json) out.note(text);
      out.result(task, text);
      if (problem) throw new NightcapError(problem, 'refused');
    });
}

/** Several tasks are added in a row, so what is well goes unsaid. The forecast has the notes that are provisos. */
function isWorthShowing(check: CheckResult, withNotes: boolean): boolean {
  if (check.status === 'fail' || needsAcknowledgement(check)) return true;
  return withNotes && check.note === true && check.proviso === undefined;
}

/** A usage limit pauses a queue, and does not end it. */
function goingOnAfterLimits(request: RunRequest): RunRequest {
  const hasLimits = request.assignment !== undefined || isAgent(request.command);
  const continueAfterLimit = request.agent?.continueAfterLimit ?? hasLimits;
  return { ...request, agent: { ...request.agent, continueAfterLimit } };
}

async function chooseProject(cli: Cli, prepared: PreparedTask, options: RunOptions): Promise<void> {
  const { plan, env, on } = prepared;
  const isForBox = on !== null || plan.fallback !== null;
  if (!isForBox && !plan.worktree) return;
  const choices = await chooseFor(cli, await cli.client.project(prepared), options, plan.assignment, { isForBox });
  await cli.client.mover.choose(plan.cwd, choices, env);
}

function askerOn(cli: Cli): AddControls['onQuestion'] {
  return async (asking, message) => {
    const unanswered = new NightcapError(`${message} Open it with: nightcap attach ${asking.id}`, 'refused');
    if (!process.stdin.isTTY || !process.stderr.isTTY) throw unanswered;
    cli.out.note(message);
    if ((await attachTo(cli, asking)).endedAt === null) throw unanswered;
  };
}

/** The task is in the queue whatever goes wrong here. */
async function untilUserCanLeave(cli: Cli, added: QueuedTask): Promise<{ task: QueuedTask; problem: string | null }> {
  const { client, out } = cli;
  try {
    const task = await withProgress(out, (controls) =>
      seeToTask(client, added, { ...controls, onQuestion: askerOn(cli) }),
    );
    if (task.runId === null || task.host !== LOCAL) return { task, problem: task.warning };
    const run = await onceLidMayClose(await client.find(task.runId), client.machine.platform);
    const lidWarning = run.warnings.find(({ kind }) => kind === 'lid-guard')?.message ?? null;
    return { task, problem: (await seeToFallback(cli, run)).problem ?? lidWarning };
  } catch (error) {
    return { task: added, problem: messageOf(error) };
  }
}

function addedText(task: QueuedTask, queue: Queue): string {
  const now = Date.now();
  const where = task.host === LOCAL ? '' : ` on ${task.host}`;
  const isWaiting = isYetToStart(task);
  const othersMove = queue.tasks.some((other) => other.fallback && other.endedAt === null);
  const sentences = [
    `Added ${task.name} (${task.id}) to the queue${where}.`,
    task.status === 'running' ? 'Its turn has come, so it is starting now.' : noteOnTask(task, now),
    nightSentence(queue, now),
    isWaiting && task.fallback && fallbackSentence(task.fallback, task.lidClosed),
    isWaiting && !task.fallback && othersMove && 'It has no fallback, so it stays here if the others move.',
  ];
  return oneLine(sentences.filter(Boolean).join(' '));
}
