import { isAgent, recognise } from '../../agents/recognise.ts';
import { type AssignmentRequest, assign } from '../../agents/start/compose.ts';
import { NightcapError } from '../../core/errors.ts';
import { oneOf } from '../../core/input/choice.ts';
import { LIMITS, MB } from '../../core/limits.ts';
import { type AgentOptions, agentOptionsSchema, conversationIdSchema } from '../../core/model/agent.ts';
import type { Settings } from '../../core/model/settings.ts';
import {
  type Environment,
  ownerKindSchema,
  type Plan,
  restartPolicySchema,
  type StopRule,
} from '../../core/model/spec.ts';
import { GO_ON } from '../../core/model/take-over.ts';
import { type Verify, verifySchema } from '../../core/model/verdict.ts';
import { worktreePlanSchema } from '../../core/model/worktree.ts';
import { formatBytes, oneLine } from '../../core/words/format.ts';
import { resolveTyped } from '../../platform/paths.ts';
import { PROJECT_PATH, projectPathFor } from '../../platform/project-path.ts';

/** A run as a person asks for it, before defaults and tidying. */
export interface RunRequest {
  /** Empty when there is an `assignment`. */
  command: string[];
  assignment?: AssignmentRequest;
  /** A shell line that exits with 0 when the work is done. */
  verify?: string;
  verifyTimeoutMs?: number;
  snapshot?: boolean;
  /** In a folder and on a branch of its own. */
  worktree?: boolean;
  /** Absolute, under `~`, or relative to `from`. */
  cwd: string;
  from: string;
  env: Environment;
  /** Those of `env` that a box gets too. */
  envNames?: string[];
  /** A box to start on. */
  on?: string;
  /** A box to move to if this machine cannot go on. */
  fallback?: string;
  name?: string;
  stop?: StopRule | null;
  restart?: string;
  owner?: string;
  agent?: Partial<AgentOptions>;
  /** As typed: `20`, `$20`, `20.50 USD`. */
  spendCap?: string;
  /** The id of a conversation that began outside Nightcap. */
  conversation?: string;
  lidClosed?: boolean;
  sleepWhenDone?: boolean;
  doneWhen?: string;
  spendLimit?: string;
}

export interface PreparedRun {
  plan: Plan;
  env: Environment;
  /** The box to start on, or null for this machine. */
  on: string | null;
  /** The set-up command for that box, in place of the remembered one. Empty for none. */
  setup?: string;
  /** It starts on that box, whatever the box seems to lack for it. */
  skipsProof?: boolean;
  /** For a queued task: the runs that it will not work beside. */
  takesTurnsWith?: string[];
  /** For a queued task: the name of the one whose branch it starts from. */
  buildsOn?: string;
  settingsProblem: string | null;
}

export function planFor(request: RunRequest, settings: Settings, userHome: string): Plan {
  const { env } = request;
  const doneWhen = shortText('A done condition', request.doneWhen, LIMITS.noteChars);
  const verify = verifyFor(request);
  const assigned =
    request.assignment && assign(withTask(request.assignment, request.conversation), doneWhen, verify?.line ?? null);
  const command = assigned?.command ?? request.command;
  if (!command[0]?.trim()) throw new NightcapError('There is no command to run.', 'usage');
  if ([...command, request.cwd].some((text) => text.includes('\0'))) {
    throw new NightcapError('A command or a folder cannot hold a NUL character.', 'usage');
  }
  checkSize('The command', command.join(' '), LIMITS.commandBytes);
  checkSize('The environment', Object.entries(env).join(), LIMITS.environmentBytes);
  return {
    name: shortText('A name', request.name, LIMITS.nameChars),
    command,
    cwd: resolveTyped(request.cwd, request.from, userHome),
    owner: oneOf('The owner', request.owner ?? settings.owner, ownerKindSchema.options),
    // Running an unknown command a second time may do harm.
    restart: oneOf(
      'The restart policy',
      request.restart ?? (isAgent(command) ? 'on-failure' : 'never'),
      restartPolicySchema.options,
    ),
    stop: request.stop ?? null,
    logCapBytes: settings.logCapMb * MB,
    envNames: request.envNames ?? [],
    agent: agentOptionsFor(request, assigned ? taskIn(command) : null),
    lidClosed: request.lidClosed ?? false,
    batteryFloor: settings.batteryFloor,
    sleepWhenDone: request.sleepWhenDone ?? settings.sleepWhenDone,
    doneWhen,
    spendLimit: shortText('A spending limit', request.spendLimit, LIMITS.noteChars),
    kind: 'work',
    task: assigned?.task ?? taskIn(command),
    assignment: assigned?.assignment ?? null,
    verify,
    snapshot: request.snapshot ?? false,
    fallback: null,
    worktree: request.worktree ? worktreePlanSchema.parse({}) : null,
  };
}

/** The project's folders on the PATH go to a box as a variable that the user has named would. */
export function withProjectPathNamed(
  { cwd, envNames }: Plan,
  given: Environment,
  userHome: string,
): { envNames: string[]; env: Environment } {
  // A run that is started from inside another has inherited that one's.
  const { [PROJECT_PATH]: _inherited, ...env } = given;
  const folders = projectPathFor(env.PATH ?? '', cwd, userHome);
  if (!folders) return { envNames, env };
  return { envNames: [...envNames, PROJECT_PATH], env: { ...env, [PROJECT_PATH]: folders } };
}

/** A conversation that goes on needs no new task. */
function withTask(assignment: AssignmentRequest, conversation = ''): AssignmentRequest {
  return conversation.trim() ? { ...assignment, task: assignment.task.trim() || GO_ON } : assignment;
}

function taskIn(command: string[]): string | null {
  const { adapter, args } = recognise(command);
  const task = adapter.taskIn(args)?.trim();
  // A dash stands for the standard input.
  return task && task !== '-' ? task : null;
}

function verifyFor({ verify, verifyTimeoutMs }: RunRequest): Verify | null {
  const line = shortText('A check', verify, LIMITS.noteChars);
  if (line?.includes('\0')) throw new NightcapError('A check cannot hold a NUL character.', 'usage');
  return line === null ? null : verifySchema.parse({ line, timeoutMs: verifyTimeoutMs });
}

function agentOptionsFor({ agent, spendCap, conversation }: RunRequest, instruction: string | null): AgentOptions {
  const options = agentOptionsSchema.parse(agent ?? {});
  if (spendCap?.trim()) options.spendCapUsd = parseSpendCap(spendCap);
  if (conversation?.trim()) {
    const conversationId = conversationIdSchema.safeParse(conversation.trim()).data;
    if (!conversationId) throw new NightcapError(`"${oneLine(conversation, 60)}" is not a conversation id.`, 'usage');
    options.resume = {
      why: 'adopted',
      conversationId,
      background: [],
      costUsd: null,
      ...(instruction && { instruction }),
    };
  }
  return options;
}

export function parseSpendCap(text: string): number {
  const amount = /^\$? ?(\d{1,6}(?:[.,]\d{1,2})?) ?(?:\$|usd|dollars?)?$/i.exec(text.trim())?.[1];
  const dollars = Number(amount?.replace(',', '.'));
  if (dollars > 0) return dollars;
  throw new NightcapError(`"${oneLine(text, 40)}" is not a spend cap. Give US dollars, such as 20.`, 'usage');
}

function checkSize(what: string, text: string, limit: number): void {
  if (Buffer.byteLength(text) <= limit) return;
  throw new NightcapError(`${what} is larger than ${formatBytes(limit)}, which is the limit.`, 'usage');
}

function shortText(what: string, text: string | undefined, limit: number): string | null {
  const trimmed = text?.trim() ?? '';
  if ([...trimmed].length > limit) throw new NightcapError(`${what} can have at most ${limit} characters.`, 'usage');
  return trimmed || null;
}
