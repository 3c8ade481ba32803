import { isSharedServer } from '../../agents/outside/processes.ts';
import { movedFrom } from '../../client/jobs/follow.ts';
import { findOpenAgent, type OpenAgent } from '../../client/take-over/open-agents.ts';
import { conversationNamed } from '../../client/take-over/recent.ts';
import { requestTakeOver } from '../../client/take-over/request.ts';
import { checkFor, reviewTakeOver, type TakeOver } from '../../client/take-over/review.ts';
import { messageOf, NightcapError } from '../../core/errors.ts';
import { readinessOf, refuseOnFailure } from '../../core/model/checks.ts';
import { needsLidGuard } from '../../core/model/fallback.ts';
import { forecastOf } from '../../core/model/forecast.ts';
import { ancestorsOf } from '../../core/model/processes.ts';
import type { Conversation } from '../../core/model/take-over.ts';
import { quoteCommand } from '../../core/text/shell.ts';
import { oneLine } from '../../core/words/format.ts';
import { type Checked, checklistText, runChecks } from '../checklist.ts';
import type { Cli, Register } from '../command.ts';
import { seeToFallback } from '../fallback.ts';
import { noteDisplaced, withProgress } from '../progress.ts';
import { chooseFor } from '../project-options.ts';
import {
  choicesFrom,
  namedVariables,
  type RunOptions,
  shellEnvironment,
  verifyTimeoutOf,
  withRunOptions,
} from '../run-options.ts';
import { details } from '../text.ts';
import { putToUser } from '../viewer.ts';
import { conversationTable } from './conversations.ts';
import { pidFrom } from './watch.ts';

/** The agent that is taken over settles these. */
const NOT_OFFERED = ['--agent', '--cwd', '--preset', '--without'];
const OWN_HELP: Record<string, string> = {
  '--task': 'what it should do next (default: go on with the agreed work)',
  '--autonomy': 'sandboxed, ask, edit, auto, unattended or bypass (default: the permissions that it has)',
  '--conversation': 'which conversation the agent has open, where that cannot be told',
  '--snapshot': 'save the files under a git ref first (default)',
  '--yes': 'end the agent without asking, and accept warnings (never failures)',
};

export const takeOver: Register = (program, cli) => {
  const command = program
    .command('take-over')
    .summary('go on with an agent that is open in a terminal')
    .description('Waits for a quiet point, ends the agent, and goes on with its conversation and its flags in a run.')
    .usage('PID [options] [-- FLAGS...]')
    .argument('<pid>', 'as "nightcap audit" lists it')
    .argument('[flags...]', "in place of the agent's own");
  for (const option of withRunOptions(program.createCommand()).options) {
    option.description = OWN_HELP[option.long ?? ''] ?? option.description;
    if (!NOT_OFFERED.includes(option.long ?? '')) command.addOption(option);
  }
  command.action((pid: string, flags: string[], options: RunOptions) => carryOut(cli, pidFrom(pid), flags, options));
};

async function carryOut(cli: Cli, pid: number, flags: string[], options: RunOptions): Promise<void> {
  const { client, out } = cli;
  const { env = [], verifyTimeout, conversation, ...others } = options;
  if (options.autonomy === undefined && (options.allow || options.allowHost)) {
    throw new NightcapError('--allow and --allow-host go with --autonomy.', 'usage');
  }
  const given = choicesFrom(cli, [], others);
  const choices = {
    ...given,
    verifyTimeoutMs: verifyTimeoutOf(given, verifyTimeout),
    named: namedVariables(client.machine.env, env),
    flags: flags.length > 0 ? flags : undefined,
  };
  const open = await findOpenAgent(client, pid, shellEnvironment(cli));
  const review = await reviewTakeOver(client, open, conversationIn(cli, open, conversation), choices);
  const prepared = { ...review.prepared, setup: options.setup, skipsProof: !options.check };
  const checks = (await runChecks(cli, prepared, options.check)).checks.map((check) => checkFor(review, check));
  const checked = { checks, forecast: options.check ? forecastOf(checks, prepared, Date.now()) : null };
  out.note(`${checklistText(checked)}\n\n${describe(review, open)}\n`);
  await getConsent(cli, open, checked, options);

  const needsBox = prepared.on !== null || prepared.plan.fallback !== null;
  const project = needsBox ? await client.project(prepared) : undefined;
  const projectChoices = project && (await chooseFor(cli, project, options, prepared.plan.assignment));
  const job = await requestTakeOver(client, { ...review, prepared }, checks, projectChoices);
  // The agent's turn cannot end while it waits for this command.
  if (isRunBy(open)) return out.result({ id: job.request.runId }, 'Nightcap takes over when this turn has ended.');
  const moved = movedFrom(await withProgress(out, (controls) => client.jobs.follow(job, controls)));
  noteDisplaced(out, moved.displaced);
  const { message, ...started } = await putToUser(cli, moved);
  const { run, problem } = await seeToFallback(cli, started.run);
  if (needsLidGuard(run)) for (const warning of run.warnings) out.note(warning.message);
  if (out.json) out.note(message);
  out.result(run, `${message} Watch it with: nightcap attach ${run.id}`);
  if (problem) throw new NightcapError(problem, 'refused');
}

function conversationIn({ out }: Cli, open: OpenAgent, typed: string | undefined): Conversation {
  const { conversations, isCertain, agent, found } = open;
  if (typed !== undefined) return conversationNamed(typed, conversations, `that process ${found.pid} may have open`);
  if (isCertain && conversations[0]) return conversations[0];
  out.note(conversationTable(conversations));
  const doubt = `${agent.adapter.title} does not tell which of these process ${found.pid} has open.`;
  throw new NightcapError(`${doubt} Name it with --conversation.`, 'refused');
}

function describe({ predecessor, prepared, isBusy, isAsking, background }: TakeOver, { agent }: OpenAgent): string {
  const { conversation, process } = predecessor;
  return details([
    ['Ends', `${agent.adapter.title}, pid ${process.pid}${isBusy ? ', once its turn is over' : ''}`],
    ['Folder', conversation.cwd],
    ['Last message', conversation.lastMessage && oneLine(conversation.lastMessage, 200)],
    ['Would be lost', isAsking && 'The question that is open in its terminal, which gets no answer'],
    ...background.map((work) => ['Would be lost', oneLine(work, 200)] as const),
    ['Goes on with', oneLine(quoteCommand(prepared.plan.command), 500)],
    ['On', prepared.on],
  ]);
}

async function getConsent({ out }: Cli, { agent }: OpenAgent, checked: Checked, { yes }: RunOptions): Promise<void> {
  try {
    refuseOnFailure(checked.checks, 'Not started.');
    if (yes) return;
    const question = `${readinessOf(checked.checks).message} End ${agent.adapter.title} there, and take over?`;
    await out.confirm(question, 'Nothing was ended.', '--yes');
  } catch (error) {
    out.result({ error: { kind: 'refused', message: messageOf(error) }, ...checked }, '');
    throw error;
  }
}

function isRunBy({ found, scene }: OpenAgent): boolean {
  return ancestorsOf(scene.table, process.pid).some((above) => above.pid === found.pid || isSharedServer(above));
}
