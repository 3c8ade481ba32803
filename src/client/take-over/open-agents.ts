import { openAtPrompt } from '../../agents/outside/at-prompt.ts';
import { outsideAgent, sceneOf } from '../../agents/outside/index.ts';
import type { OpenConversations, OutsideAgent, Scene } from '../../agents/outside/outside-agent.ts';
import { programsOf } from '../../agents/outside/processes.ts';
import { NightcapError } from '../../core/errors.ts';
import type { AuditedAgent, RunningAgent } from '../../core/model/audit.ts';
import type { ProcessInfo } from '../../core/model/processes.ts';
import type { Environment } from '../../core/model/spec.ts';
import { oneLine } from '../../core/words/format.ts';
import type { ClientParts } from '../parts.ts';

type Parts = Pick<ClientParts, 'machine' | 'hosts'>;

const SHOWN_CHARS = 500;

/** An agent in a terminal that can be taken over. */
export interface OpenAgent extends OpenConversations {
  found: ProcessInfo;
  agent: OutsideAgent;
  /** With the agent's own environment, where that can be read. */
  scene: Scene;
}

/** The agents that are running, with what each is about. `env` says where they keep their conversations. */
export async function listAgents({ machine, hosts }: Parts, env: Environment): Promise<RunningAgent[]> {
  const audited = await hosts.local.keeper.call('audit', {});
  const scene = await sceneOf(machine.platform.processes, env);
  return Promise.all(audited.map((entry) => describe(entry, scene)));
}

async function describe(entry: AuditedAgent, scene: Scene): Promise<RunningAgent> {
  const found = scene.table.find(({ pid }) => pid === entry.pid);
  const agent = outsideAgent(entry.agent);
  // One agent whose records cannot be read must not hide the others.
  const open = found && agent ? await openAtPrompt(agent, found, scene).catch(() => null) : null;
  const conversation = open?.isCertain ? open.conversations[0] : undefined;
  return {
    ...entry,
    cwd: conversation?.cwd ?? (await scene.processes.openFiles(entry.pid)).cwd,
    conversationId: conversation?.id ?? null,
    lastMessage: conversation?.lastMessage ? oneLine(conversation.lastMessage, SHOWN_CHARS) : null,
    canTakeOver: open !== null && entry.owner !== 'nightcap',
  };
}

/** Refuses, with the reason, whatever cannot be taken over. `env` stands in for the agent's own where that is hidden. */
export async function findOpenAgent({ machine, hosts }: Parts, pid: number, env: Environment): Promise<OpenAgent> {
  const { processes } = machine.platform;
  const [audited, { table }] = await Promise.all([hosts.local.keeper.call('audit', {}), sceneOf(processes, env)]);
  if (!(await processes.find(pid))) throw new NightcapError(`There is no process ${pid}.`, 'refused');
  // The list has the script that runs an agent, while `pgrep` gives the program itself.
  const listed = table.filter((each) => audited.some((entry) => entry.pid === each.pid));
  const runsIt = (script: ProcessInfo): boolean => programsOf(script, table).some((own) => own.pid === pid);
  const found = listed.find((each) => each.pid === pid) ?? listed.find(runsIt);
  const entry = audited.find((each) => each.pid === found?.pid);
  if (!found || !entry)
    throw new NightcapError(`Process ${pid} is not one of your agents that are running.`, 'refused');
  if (entry.owner === 'nightcap') {
    throw new NightcapError(`Process ${pid} is in the run "${entry.ownerName}" already.`, 'refused');
  }
  const agent = outsideAgent(entry.agent);
  if (!agent) throw new NightcapError('Only a conversation of Claude Code or Codex can be taken over.', 'refused');
  const { title } = agent.adapter;
  const scene = { processes, table, env: (await processes.environmentOf(found)) ?? env };
  const open = await openAtPrompt(agent, found, scene);
  if (!open) {
    throw new NightcapError(`Process ${pid} is ${title} without a prompt, so it cannot be taken over.`, 'refused');
  }
  if (open.conversations.length === 0) {
    const advice = 'If it has one, quit it, and start a run that goes on with that conversation.';
    throw new NightcapError(`No conversation of ${title} was found for process ${pid}. ${advice}`, 'refused');
  }
  return { ...open, found, agent, scene };
}
