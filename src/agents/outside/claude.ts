import { join } from 'node:path';
import * as z from 'zod';
import { MINUTE } from '../../core/limits.ts';
import { conversationIdSchema } from '../../core/model/agent.ts';
import type { ProcessInfo } from '../../core/model/processes.ts';
import type { Environment } from '../../core/model/spec.ts';
import type { Conversation } from '../../core/model/take-over.ts';
import { iso } from '../../core/words/format.ts';
import { agentInProcess } from '../../platform/agent-process.ts';
import { GRAMMAR, HEADLESS, MODE_FLAGS, parse } from '../claude/args.ts';
import { configFolder, files } from '../claude/files.ts';
import { claude } from '../claude/index.ts';
import { changedAt, entriesOf, readJson } from '../reading/disk.ts';
import { claudeFlagsToKeep } from './claude-flags.ts';
import type { OutsideAgent, Scene } from './outside-agent.ts';
import { programsOf } from './processes.ts';
import { findRecord, firstLines, lastLines, linesSince } from './records.ts';

/** Claude Code keeps one of these for each of its processes. */
const sessionSchema = z.object({
  sessionId: conversationIdSchema,
  cwd: z.string(),
  startedAt: z.number(),
  status: z.string(),
});
type Session = z.infer<typeof sessionSchema>;
/** `shell` is idle with a command in the background. */
const AT_REST = ['idle', 'shell', 'waiting'];

const blocksSchema = z.array(z.object({ text: z.string().optional() }));
const textSchema = z.union([z.string(), blocksSchema.transform((blocks) => blocks.map(({ text }) => text).join(''))]);
/** What Claude Code itself puts in the user's place begins with a tag. */
const messageFrom = (type: string): z.ZodType<string> =>
  z
    .object({
      type: z.literal(type),
      isSidechain: z.literal(false),
      isMeta: z.literal(false).optional(),
      message: z.object({ content: textSchema }),
    })
    .transform(({ message }) => message.content)
    .refine((text) => text.trim() !== '' && !(type === 'user' && text.startsWith('<')));
const promptSchema = messageFrom('user');
const answerSchema = messageFrom('assistant');

function sessionOf(found: ProcessInfo, { env, processes }: Scene): Session | undefined {
  const session = sessionSchema.safeParse(readJson(join(configFolder(env), 'sessions', `${found.pid}.json`))).data;
  // One that was killed leaves its file behind, and its pid is given out again.
  return session && session.startedAt > processes.startedAt(found) - MINUTE ? session : undefined;
}

function sessionIn(agent: ProcessInfo, scene: Scene): Session | undefined {
  return programsOf(agent, scene.table)
    .map((found) => sessionOf(found, scene))
    .find(Boolean);
}

function transcriptOf(id: string, cwd: string, env: Environment): string | null {
  const found = files.find({ id, cwd, env });
  return found && join(found.root, `${id}.jsonl`);
}

/** Null until the user has said something in it. */
function summaryOf(id: string, cwd: string, env: Environment): Conversation | null {
  const path = transcriptOf(id, cwd, env);
  if (!path) return null;
  const firstPrompt = findRecord(firstLines(path), '"type":"user"', promptSchema);
  const lastMessage = findRecord(lastLines(path), '"type":"assistant"', answerSchema);
  if (firstPrompt === null && lastMessage === null) return null;
  return { id, agent: claude.name, cwd, firstPrompt, lastMessage, changedAt: iso(changedAt(path)) };
}

/** Each command has a shell of its own, which reads a snapshot of the user's and evaluates the quoted command. */
function commandsOf(agent: ProcessInfo, table: readonly ProcessInfo[]): string[] {
  const parents = programsOf(agent, table).map(({ pid }) => pid);
  const shells = table.filter(({ parent, command }) => parents.includes(parent) && command.includes('shell-snapshots'));
  return shells.map(({ command }) => {
    const quoted = / eval '(.*)'(?: < \/dev\/null)? && pwd /s.exec(command)?.[1];
    return quoted?.replaceAll(`'"'"'`, "'") ?? 'a shell command';
  });
}

export const claudeOutside: OutsideAgent = {
  adapter: claude,
  grammar: GRAMMAR,
  proseFlags: '--append-system-prompt --system-prompt -n --name',
  permissionFlags: MODE_FLAGS,
  isInteractive: (args) => claude.converses(args) && !parse(args).has(`${HEADLESS} --input-format`),

  recent(cwd, env, most) {
    const folder = files.destination({ id: '', cwd, env });
    const transcripts = entriesOf(folder)
      .map(({ name }) => ({ id: name.replace(/\.jsonl$/, ''), name, at: changedAt(join(folder, name)) }))
      .filter(({ id, name }) => id !== name && conversationIdSchema.safeParse(id).success)
      .sort((a, b) => b.at - a.at);
    return transcripts.slice(0, most).flatMap(({ id }) => summaryOf(id, cwd, env) ?? []);
  },

  async openIn(agent, scene) {
    const session = sessionIn(agent, scene);
    const conversation = session && summaryOf(session.sessionId, session.cwd, scene.env);
    return { conversations: conversation ? [conversation] : [], isCertain: true };
  },

  activityOf(agent, { id }, scene) {
    const session = sessionIn(agent, scene);
    if (session && session.sessionId !== id) return null;
    // Its file cannot be read while it is being written, which is a sign of work too.
    const status = session?.status ?? '';
    return {
      isBusy: !AT_REST.includes(status),
      isAsking: status === 'waiting',
      background: commandsOf(agent, scene.table),
    };
  },

  holdersOf: async (id, scene) =>
    scene.table.filter((found) => agentInProcess(found.command) && sessionOf(found, scene)?.sessionId === id),

  flagsToKeep(words, { id, cwd }, env, startedAt) {
    const path = transcriptOf(id, cwd, env);
    return claudeFlagsToKeep(words, path ? linesSince(path, startedAt) : [], cwd, env);
  },

  resumeArgs: (id) => ['--resume', id],
};
