import type { Finding } from '../../core/model/checks.ts';
import type { ProcessInfo } from '../../core/model/processes.ts';
import type { Environment } from '../../core/model/spec.ts';
import type { Conversation } from '../../core/model/take-over.ts';
import type { ProcessTable } from '../../platform/platform.ts';
import type { Adapter, ConversationPlace } from '../adapter.ts';
import type { Grammar } from '../commands/args.ts';

/** One look at this machine's processes. `env` says where the agents keep their conversations. */
export interface Scene {
  processes: ProcessTable;
  /** The user's own. */
  table: ProcessInfo[];
  env: Environment;
}

export interface OpenConversations {
  /** The newest first. Empty when none has begun. */
  conversations: Conversation[];
  /** The process has the first of them open. Otherwise it may have any, and only the user can say which. */
  isCertain: boolean;
}

export interface Activity {
  isBusy: boolean;
  /** It rests at a question or a dialog, which would go unanswered. */
  isAsking: boolean;
  /** The commands that would end with it. */
  background: string[];
}

/** How to read an agent that Nightcap did not start, and so has given no hooks. */
export interface OutsideAgent {
  adapter: Adapter;
  grammar: Grammar;
  /** The flags whose value is prose. */
  proseFlags: string;
  /** The flags that an autonomy stands in for. */
  permissionFlags: string;
  /** Whether these arguments open a conversation at a prompt. */
  isInteractive(args: string[]): boolean;
  /** The conversations of a folder, the newest first. */
  recent(cwd: string, env: Environment, most: number): Conversation[];
  openIn(agent: ProcessInfo, scene: Scene): Promise<OpenConversations>;
  /** Null when it has turned to another conversation. */
  activityOf(agent: ProcessInfo, conversation: Conversation, scene: Scene): Activity | null;
  /** The processes that could still write to the conversation. */
  holdersOf(id: string, scene: Scene): Promise<ProcessInfo[]>;
  /**
   * Its flags, without those that choose a conversation or a folder, and with the permissions and the model that it
   * last had. What the conversation recorded before `startedAt` was another process's, which may have had more rights.
   */
  flagsToKeep(args: string[], conversation: Conversation, env: Environment, startedAt: number): string[];
  /** What in the conversation would keep a run from doing its task. */
  obstacleIn?(place: ConversationPlace): Finding | null;
  /** The arguments with which a person resumes the conversation. */
  resumeArgs(id: string): string[];
  /** When a signal ends it, its screen and its keyboard modes stay switched on. */
  leavesTerminalAsItIs?: true;
}
