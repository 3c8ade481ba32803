import type { ProcessInfo } from '../../core/model/processes.ts';
import type { Conversation } from '../../core/model/take-over.ts';
import { argumentsInProcess } from '../../platform/agent-process.ts';
import type { OpenConversations, OutsideAgent, Scene } from './outside-agent.ts';
import { withoutTask } from './split-line.ts';

/**
 * Whether the process is neither headless nor a subcommand. In the one line that macOS gives, the task "review the
 * plan" reads as a subcommand, until it is found to be the first prompt of one of `conversations`.
 */
export function isAtPrompt(
  agent: OutsideAgent,
  found: ProcessInfo,
  { processes }: Scene,
  conversations: readonly Conversation[],
): boolean {
  const exact = processes.argumentsOf(found.pid);
  if (exact) return agent.isInteractive(argumentsInProcess(exact));
  const line = argumentsInProcess(found.command.split(' ')).join(' ');
  const tasks = [null, ...conversations.map(({ firstPrompt }) => firstPrompt)];
  return tasks.some((task) => agent.isInteractive(withoutTask(line, task)));
}

/** Null for a process that has no prompt. */
export async function openAtPrompt(
  agent: OutsideAgent,
  found: ProcessInfo,
  scene: Scene,
): Promise<OpenConversations | null> {
  // A server has many conversations, which are not worth reading.
  if (!found.hasTerminal && !isAtPrompt(agent, found, scene, [])) return null;
  const open = await agent.openIn(found, scene);
  return isAtPrompt(agent, found, scene, open.conversations) ? open : null;
}
