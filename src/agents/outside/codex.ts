import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { conversationIdSchema } from '../../core/model/agent.ts';
import type { Finding } from '../../core/model/checks.ts';
import type { ProcessInfo } from '../../core/model/processes.ts';
import type { Conversation } from '../../core/model/take-over.ts';
import { iso } from '../../core/words/format.ts';
import { agentInProcess, argumentsInProcess } from '../../platform/agent-process.ts';
import type { ConversationPlace } from '../adapter.ts';
import { GRAMMAR, parse, workingFolder } from '../codex/args.ts';
import { CodexFeed } from '../codex/feed.ts';
import { codexHome, files, sessionsFolder } from '../codex/files.ts';
import { codex } from '../codex/index.ts';
import { changedAt, filesUnder } from '../reading/disk.ts';
import { isAtPrompt } from './at-prompt.ts';
import { codexFlagsToKeep, lastSettings, PERMISSION_FLAGS } from './codex-flags.ts';
import type { OpenConversations, OutsideAgent, Scene } from './outside-agent.ts';
import { isSharedServer, programsOf } from './processes.ts';
import { findRecord, firstLines, lastLines, linesSince } from './records.ts';

/** Only a rollout itself says which folder it belongs to, so no more than these are opened. */
const MOST_SEARCHED = 300;
const ROLLOUT = /\/rollout-[^/]+\.jsonl$/;
/** The mode belongs to the conversation, and no flag or setting changes it. */
const IN_PLAN_MODE: Finding = {
  status: 'warn',
  message: 'The conversation is in Plan mode, where Codex changes nothing, whatever its task and its autonomy.',
  fix: 'In Codex, let it begin the plan, or leave Plan mode with Shift+Tab.',
  halt: { afterMs: 0, message: 'Only plans, and changes nothing' },
};

const payload = <T>(schema: z.ZodType<T>): z.ZodType<T> => z.object({ payload: schema }).transform((it) => it.payload);
/** A subagent's source is an object. */
const startSchema = payload(z.object({ id: conversationIdSchema, cwd: z.string(), source: z.string() }));
const promptSchema = payload(
  z.object({
    item: z.object({ type: z.literal('UserMessage'), content: z.array(z.object({ text: z.string().catch('') })) }),
  }),
);
const answerSchema = payload(
  z.object({ role: z.literal('assistant'), content: z.array(z.object({ text: z.string() })) }),
);
const folderSchema = payload(z.object({ cwd: z.string() }));

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
const textOf = (parts: Array<{ text: string }> | undefined): string | null =>
  parts?.map(({ text }) => text).join('') ?? null;

/** Null for a subagent's rollout, and for one that began in another folder than `within`. */
function summaryOf(path: string, within?: string): Conversation | null {
  const head = firstLines(path);
  const start = findRecord(head.slice(0, 1), '"session_meta"', startSchema);
  if (!start || (within !== undefined && real(start.cwd) !== within)) return null;
  const tail = lastLines(path);
  return {
    id: start.id,
    agent: codex.name,
    cwd: findRecord(tail, '"type":"turn_context"', folderSchema)?.cwd ?? start.cwd,
    firstPrompt: textOf(findRecord(head, '"UserMessage"', promptSchema)?.item.content),
    lastMessage: textOf(findRecord(tail, '"role":"assistant"', answerSchema)?.content),
    changedAt: iso(changedAt(path)),
  };
}

/** A process keeps a lock and a rollout open for each conversation that it runs. */
async function heldBy(holders: ProcessInfo[], { processes, env }: Scene): Promise<string[]> {
  const home = real(codexHome(env));
  const open = await Promise.all(holders.map(({ pid }) => processes.openFiles(pid)));
  return open
    .flatMap(({ paths }) => paths)
    .filter((path) => path.startsWith(`${home}/`) && (ROLLOUT.test(path) || path.includes('/thread-writer-locks/')));
}

function conversationsAmong(paths: string[]): Conversation[] {
  return [...new Set(paths)]
    .flatMap((path) => (ROLLOUT.test(path) && summaryOf(path)) || [])
    .sort((a, b) => b.changedAt.localeCompare(a.changedAt));
}

/** Null when it could be anywhere, as in a worktree that it has made. */
async function folderOf(agent: ProcessInfo, { processes, env }: Scene): Promise<string | null> {
  const { cwd } = await processes.openFiles(agent.pid);
  const args = argumentsInProcess(processes.argumentsOf(agent.pid) ?? agent.command.split(' '));
  const folder = cwd && workingFolder({ program: [], args, cwd, env });
  return folder && existsSync(folder) && !parse(args).args.has('--worktree') ? real(folder) : null;
}

/** The server does not say which terminal shows which conversation, so this goes by their folders. */
async function openInServer(agent: ProcessInfo, scene: Scene): Promise<OpenConversations> {
  const served = conversationsAmong(await heldBy(scene.table.filter(isSharedServer), scene));
  if (served.length === 0) return { conversations: [], isCertain: true };
  const folder = await folderOf(agent, scene);
  const conversations = served.filter(({ cwd }) => folder === null || real(cwd) === folder);
  const isRival = async (other: ProcessInfo): Promise<boolean> => {
    if (other.group === agent.group || !other.hasTerminal || agentInProcess(other.command) !== codex.name) return false;
    if (!isAtPrompt(codexOutside, other, scene, served) || (await folderOf(other, scene)) !== folder) return false;
    return (await heldBy(programsOf(other, scene.table), scene)).length === 0;
  };
  const hasRival = (await Promise.all(scene.table.map(isRival))).includes(true);
  return { conversations, isCertain: conversations.length === 1 && !hasRival };
}

function rolloutOf(place: ConversationPlace): string | null {
  const found = files.find(place);
  const name = found?.names.findLast((each) => each.endsWith('.jsonl'));
  return found && name ? join(found.root, name) : null;
}

export const codexOutside: OutsideAgent = {
  adapter: codex,
  grammar: GRAMMAR,
  proseFlags: '',
  permissionFlags: PERMISSION_FLAGS,
  isInteractive: (args) => codex.converses(args) && !parse(args).headless,

  recent(cwd, env, most) {
    const root = sessionsFolder(env);
    const rollouts = filesUnder(root)
      .map((name) => join(root, name))
      .filter((path) => ROLLOUT.test(path))
      .map((path) => ({ path, at: changedAt(path) }))
      .sort((a, b) => b.at - a.at);
    const found = new Map<string, Conversation>();
    for (const { path } of rollouts.slice(0, MOST_SEARCHED)) {
      const conversation = summaryOf(path, real(cwd));
      // After a revert, one conversation has several files.
      if (conversation && !found.has(conversation.id)) found.set(conversation.id, conversation);
      if (found.size === most) break;
    }
    return [...found.values()];
  },

  async openIn(agent, scene) {
    const own = await heldBy(programsOf(agent, scene.table), scene);
    if (own.length === 0) return openInServer(agent, scene);
    const conversations = conversationsAmong(own);
    return { conversations, isCertain: conversations.length === 1 };
  },

  activityOf(agent, { id, cwd }, { env, processes }) {
    const feed = new CodexFeed({
      program: [],
      args: [],
      cwd,
      env,
      conversationId: id,
      launchedAt: processes.startedAt(agent),
    });
    while (!feed.read(true));
    const { turn, openCalls, background } = feed.signals;
    return { isBusy: turn === 'running' || openCalls !== 0, isAsking: false, background: background ?? [] };
  },

  async holdersOf(id, scene) {
    const candidates = scene.table.filter(
      (found) => agentInProcess(found.command) === codex.name || isSharedServer(found),
    );
    const held = await Promise.all(candidates.map((found) => heldBy([found], scene)));
    return candidates.filter((_, index) => held[index]?.some((path) => path.includes(id)));
  },

  flagsToKeep(words, { id, cwd }, env, startedAt) {
    const path = rolloutOf({ id, cwd, env });
    return codexFlagsToKeep(words, path ? linesSince(path, startedAt) : []);
  },

  obstacleIn(place) {
    const path = rolloutOf(place);
    const mode = path && lastSettings(lastLines(path))?.collaboration_mode?.mode;
    return mode === 'plan' ? IN_PLAN_MODE : null;
  },

  resumeArgs: (id) => ['resume', id],
  leavesTerminalAsItIs: true,
};
