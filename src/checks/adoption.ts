import { carriesConversation, conversationStore } from '../agents/conversation.ts';
import { outsideAgent, sceneOf } from '../agents/outside/index.ts';
import { recognise } from '../agents/recognise.ts';
import { NO_OLD_RUNS } from '../core/model/old-runs.ts';
import { exec } from '../platform/exec.ts';
import type { Check } from './check.ts';

const QUIT_FIRST = 'Quit it first: two agents in one conversation write over each other.';

/** For a conversation that began outside Nightcap. */
export const adoption: Check = {
  id: 'conversation',
  title: 'Conversation',
  essential: true,
  costly: true,
  anyHost: true,
  appliesTo: ({ agent }) => agent.resume?.why === 'adopted',
  async run({ plan, env, keeper, machine }) {
    const id = plan.agent.resume?.conversationId ?? '';
    if (!carriesConversation(plan.command)) {
      return { status: 'fail', message: 'Only a conversation of Claude Code or Codex can be continued by its id.' };
    }
    const { adapter, program } = recognise(plan.command);
    if ((await conversationStore({ ...plan, env }, id).list()).length === 0) {
      return {
        status: 'fail',
        message: `${adapter.title} has no conversation ${id} here.`,
        fix: 'Check the id and the folder.',
      };
    }

    const [agents, runs] = await Promise.all([keeper.call('audit', {}), keeper.call('list', NO_OLD_RUNS)]);
    const others = agents.filter(({ agent }) => agent === adapter.name);
    const [file = '', ...leading] = program;
    const open =
      adapter.listOpenConversations &&
      (await exec(file, [...leading, ...adapter.listOpenConversations], { env, cwd: plan.cwd, timeoutMs: 20_000 }));
    const isInCommand = others.some(({ command }) => command.includes(id));
    const isInLiveRun = runs.some(({ agent, endedAt }) => endedAt === null && agent?.conversationId === id);
    const isListedAsOpen = open?.stdout.includes(id);
    const scene = await sceneOf(machine.platform.processes, env);
    const outside = outsideAgent(adapter.name);
    const holders = (await outside?.holdersOf(id, scene)) ?? [];
    if (isInCommand || isInLiveRun || isListedAsOpen || holders.length > 0)
      return { status: 'fail', message: `${adapter.title} still has this conversation open.`, fix: QUIT_FIRST };
    const obstacle = outside?.obstacleIn?.({ id, cwd: plan.cwd, env });
    if (obstacle) return obstacle;

    // Codex has no such list, but it holds the files of each conversation open.
    const unknown = open && open.code !== 0 && others.find(({ owner }) => owner !== 'nightcap');
    if (!unknown) return { status: 'pass', message: 'The conversation is here, and no agent has it open.' };
    const message = `${adapter.title} is running as pid ${unknown.pid}, and may have this conversation open.`;
    return { status: 'unknown', message, fix: QUIT_FIRST };
  },
};
