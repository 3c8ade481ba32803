import { basename, isAbsolute } from 'node:path';
import { Args } from '../../agents/commands/args.ts';
import { sceneOf } from '../../agents/outside/index.ts';
import type { Activity } from '../../agents/outside/outside-agent.ts';
import { familyOf, isSharedServer } from '../../agents/outside/processes.ts';
import { type SplitLine, splitLine } from '../../agents/outside/split-line.ts';
import { promptFor } from '../../agents/start/compose.ts';
import { NightcapError } from '../../core/errors.ts';
import type { CheckResult, Finding } from '../../core/model/checks.ts';
import { type Conversation, GO_ON, type Predecessor } from '../../core/model/take-over.ts';
import { quoteCommand } from '../../core/text/shell.ts';
import { oneLine } from '../../core/words/format.ts';
import { argumentsInProcess } from '../../platform/agent-process.ts';
import { findProgram } from '../../platform/find-program.ts';
import type { Client } from '../client.ts';
import { type RunChoices, requestFor } from '../forms/choices.ts';
import type { PreparedRun } from '../start/plan.ts';
import type { OpenAgent } from './open-agents.ts';

/** Without an `autonomy`, the agent keeps the permissions that it has. */
export interface TakeOverChoices extends Omit<RunChoices, 'agent' | 'command' | 'folder' | 'conversation'> {
  /** In place of the agent's own. */
  flags?: string[];
  /** Variables that the user has named, which a box gets too. */
  named?: Record<string, string>;
}

/** A take-over as it is put to the user. Nothing has been touched yet. */
export interface TakeOver extends Activity {
  predecessor: Predecessor;
  prepared: PreparedRun;
  /** For the checklist's row on the conversation. */
  finding: Finding;
}

export async function reviewTakeOver(
  client: Client,
  open: OpenAgent,
  conversation: Conversation,
  { flags, ...choices }: TakeOverChoices,
): Promise<TakeOver> {
  const { agent, found } = open;
  const scene = await sceneOf(open.scene.processes, open.scene.env);
  const activity = agent.activityOf(found, conversation, scene);
  if (!activity) throw new NightcapError(`${agent.adapter.title} has turned to another conversation.`, 'refused');
  const own = flags ? { args: flagsAmong(flags, open), isCertain: true } : ownFlags(open, conversation);
  const process = { pid: found.pid, start: found.start, bootId: await client.machine.bootId() };
  return {
    ...activity,
    predecessor: { process, conversation, flags: own.args },
    prepared: await prepare(client, open, { ...conversation, ...activity }, own.args, choices),
    finding: await conversationFinding({ ...open, scene }, conversation, own),
  };
}

/** The checklist fails any conversation that is open, and this one is meant to be. */
export function checkFor({ finding }: TakeOver, check: CheckResult): CheckResult {
  if (check.id === 'conversation') return { id: check.id, title: check.title, ...finding };
  // Advice for `run` names the agent, which is settled here.
  return { ...check, fix: check.fix?.replace(/--agent \w+ /, '') };
}

export class UnreadableFlags extends NightcapError {}

function flagsAmong(words: string[], { agent }: OpenAgent): string[] {
  const [stray] = new Args([...words, '--'], agent.grammar).positionals;
  if (stray !== undefined)
    throw new UnreadableFlags(`"${oneLine(stray, 40)}" is not a flag of ${agent.adapter.title}.`, 'usage');
  return words;
}

export function ownFlags({ agent, found, scene }: OpenAgent, conversation: Conversation): SplitLine {
  const exact = scene.processes.argumentsOf(found.pid);
  const { args, isCertain } = exact
    ? { args: argumentsInProcess(exact), isCertain: true }
    : splitLine(argumentsInProcess(found.command.split(' ')).join(' '), agent, conversation);
  return { args: agent.flagsToKeep(args, conversation, scene.env, scene.processes.startedAt(found)), isCertain };
}

/** Its name, unless only a shell's alias knows where it is. */
function programOf({ agent, found, scene }: OpenAgent): string {
  const { name } = agent.adapter;
  if (findProgram(name, scene.env.PATH)) return name;
  const words = scene.processes.argumentsOf(found.pid) ?? found.command.split(' ');
  return words.find((word) => isAbsolute(word) && basename(word) === name) ?? name;
}

async function prepare(
  client: Client,
  open: OpenAgent,
  { id, cwd, background }: Conversation & Activity,
  flags: string[],
  { named = {}, ...choices }: TakeOverChoices,
): Promise<PreparedRun> {
  const { adapter, grammar, permissionFlags } = open.agent;
  const { autonomy, model } = choices;
  const task = choices.task?.trim() || GO_ON;
  const asked = autonomy ? { agent: adapter.name } : { command: [adapter.name, ...adapter.promptArgs(task)] };
  const surroundings = { from: cwd, shell: '/bin/sh', env: { ...open.scene.env, ...named } };
  const request = requestFor(
    { snapshot: true, ...choices, ...asked, task, folder: cwd, conversation: id },
    surroundings,
  );
  const prepared = await client.prepare({ ...request, envNames: Object.keys(named) });

  const { plan } = prepared;
  const replaced = [autonomy && permissionFlags, model?.trim() && '-m --model'].filter(Boolean).join(' ');
  const kept = new Args([...flags, '--'], grammar).without(replaced);
  const added = [...(model?.trim() && !autonomy ? ['--model', model.trim()] : []), ...plan.command.slice(1)];
  const instruction = promptFor(task, plan.doneWhen, plan.verify?.line ?? null, plan.assignment?.autonomy);
  const resume = plan.agent.resume && { ...plan.agent.resume, instruction, background };
  const command = [programOf(open), ...kept, ...added];
  return { ...prepared, plan: { ...plan, command, agent: { ...plan.agent, resume } } };
}

async function conversationFinding(open: OpenAgent, { id, cwd }: Conversation, flags: SplitLine): Promise<Finding> {
  const { agent, found, scene } = open;
  const family = familyOf(found, scene.table);
  const other = (await agent.holdersOf(id, scene)).find(
    (holder) => !family.includes(holder) && !isSharedServer(holder),
  );
  if (other) {
    const fix = 'Quit that one first: two agents in one conversation write over each other.';
    return { status: 'fail', message: `Process ${other.pid} has this conversation open too.`, fix };
  }
  // The cure is one key away, so no agent is ended for a night that can do nothing.
  const obstacle = agent.obstacleIn?.({ id, cwd, env: scene.env });
  if (obstacle) return { ...obstacle, status: 'fail' };
  if (flags.isCertain) return { status: 'pass', message: `It goes on once process ${found.pid} has ended.` };
  return {
    status: 'unknown',
    message: `macOS does not tell where each argument ends. The flags were read as: ${quoteCommand(flags.args)}`,
    fix: 'Give the flags yourself if that is wrong.',
  };
}
