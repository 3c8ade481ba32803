import { isAbsolute } from 'node:path';
import type { Table } from '../../core/model/configuration.ts';
import { quoteCommand } from '../../core/text/shell.ts';
import { isWithin } from '../../platform/paths.ts';
import type { Parcel } from './parcel.ts';
import { isFile } from './paths.ts';
import { addListsOf, type Reach, reachOf, type Surroundings } from './programs.ts';
import { itemsOf, oneOf, stringsOf, tableOf } from './tables.ts';

/** At these events a hook decides whether the agent may go ahead. */
const decides = oneOf('PreToolUse PermissionRequest UserPromptSubmit ConfigChange');
/** At these it can send the agent back to work, though most only notify. */
const mayBlock = oneOf('PostToolUse Stop SubagentStop TaskCompleted TeammateIdle');
const BLOCKS = /exit\s*\(?\s*2\b|["']block\\?["']/;

const ON_THIS_MACHINE = /^\w+:\/\/(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|[\w.-]+\.local(host)?)(?![\w.-])/i;
/** A user, a query or a long part of the path is how an address holds a key. */
const KEY_IN_ADDRESS = /@|\?|\/\/.*\/[\w=-]{24,}/;
const ONLY_NAMES_VARIABLE = /^(\w+ )?\$\{?\w+\}?$/;
const MAY_BE_SECRET = 'its settings may hold a secret';

/** One handler of an event. Both agents spell them alike. */
export interface Hook {
  event: string;
  matcher: unknown;
  handler: Table;
}

/** The hooks of a `hooks` table: by event, then by matcher. */
export function hooksIn(hooks: unknown): Hook[] {
  return Object.entries(tableOf(hooks)).flatMap(([event, groups]) =>
    itemsOf(groups)
      .map(tableOf)
      .flatMap(({ matcher, hooks }) =>
        itemsOf(hooks).map((handler) => ({ event, matcher, handler: tableOf(handler) })),
      ),
  );
}

export function judgeHook(parcel: Parcel, hook: Hook, surroundings: Surroundings): Reach & { isGuard: boolean } {
  const { event, handler } = hook;
  const reach = judge(parcel, handler, surroundings);
  if (handler.type === 'mcp_tool') reach.problem ??= 'it depends on an MCP server';
  const canBlock = decides(event) || (mayBlock(event) && BLOCKS.test(reach.source));
  const isGuard = canBlock && handler.async !== true;
  if (isGuard) reach.problem ??= addListsOf(parcel, reach.source, surroundings);
  return { ...reach, isGuard };
}

/** `obstacle` is a reason, known beforehand, why it cannot go along. */
export function addHook(parcel: Parcel, hook: Hook, surroundings: Surroundings, obstacle: string | null = null): void {
  const { event, matcher, handler } = hook;
  const { needs, problem, isGuard } = judgeHook(parcel, hook, surroundings);
  const label = `the ${event} hook ${String(handler.command ?? handler.type).replaceAll(parcel.home, '~')}`;
  const definition = { matcher, hooks: [handler] };
  parcel.addExtension({ kind: 'hook', name: event, label, isGuard, needs, definition }, obstacle ?? problem);
}

/** A server that the project's own files define is only checked. */
export function addServers(parcel: Parcel, servers: Table, surroundings: Surroundings, areCopied = false): void {
  for (const [name, value] of Object.entries(servers)) {
    const server = tableOf(value);
    const line = typeof server.command === 'string' ? quoteCommand([server.command]) : undefined;
    const { needs, problem } = judge(parcel, { ...server, command: line }, surroundings);
    // A folder that it serves is on this machine, unless it is the project.
    needs.push(...stringsOf(server.args).filter((word) => isAbsolute(word) && isFolderOutside(parcel, word)));
    const extension = { kind: 'server', name, label: `the MCP server ${name}`, isGuard: false, needs };
    const isHarmless = areCopied && problem === MAY_BE_SECRET;
    parcel.addExtension({ ...extension, definition: areCopied ? null : server }, isHarmless ? null : problem);
  }
}

function isFolderOutside({ subject }: Parcel, path: string): boolean {
  return !isFile(path) && !isWithin(path, subject.root);
}

/** For anything that is a command or an address. */
function judge(parcel: Parcel, definition: Table, surroundings: Surroundings): Reach {
  const { command, args, url } = definition;
  const line = typeof command === 'string' ? `${command} ${quoteCommand(stringsOf(args))}` : '';
  const isLocal = [url, ...stringsOf(args)].some((word) => ON_THIS_MACHINE.test(String(word)));
  if (isLocal) return { needs: [], problem: 'it listens on this machine', source: line };
  if (mayHoldSecret(parcel, definition)) return { needs: [], problem: MAY_BE_SECRET, source: line };
  return reachOf(parcel, line, surroundings);
}

function mayHoldSecret({ secrets }: Parcel, definition: Table): boolean {
  const { env, headers, http_headers, url, args, headersHelper, bearer_token } = definition;
  const values = [env, headers, http_headers].flatMap((table) => Object.values(tableOf(table)));
  const addresses = [String(url), ...stringsOf(args)].filter((word) => word.includes('://'));
  return (
    Boolean(headersHelper ?? bearer_token) ||
    values.some((value) => !ONLY_NAMES_VARIABLE.test(String(value))) ||
    addresses.some((address) => KEY_IN_ADDRESS.test(address)) ||
    secrets.areIn(definition)
  );
}
