import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Table } from '../../../core/model/configuration.ts';
import { listOf } from '../../../core/words/format.ts';
import { exec } from '../../../platform/exec.ts';
import { isWithin } from '../../../platform/paths.ts';
import { asPositionals } from '../../commands/args.ts';
import { asPattern, hasWildcard } from '../../configuration/paths.ts';
import { readTable } from '../../configuration/settings-file.ts';
import { filtered, isSame, merged, stringsOf, tableOf, valueAt } from '../../configuration/tables.ts';
import type { Unpacked, Unpacking } from '../../configuration/unpacking.ts';
import { ALLOW_FLAGS, DENY_FLAGS, MODE_FLAGS, parse } from '../args.ts';
import { configFolder } from '../files.ts';
import { sandboxProblem } from '../sandbox.ts';
import { addedFolderOf, flagsForInstructions } from './added-folder.ts';
import { reads } from './levels.ts';
import { managedFolder, managedSettings, ONLY_MANAGED_HOOKS, ONLY_MANAGED_RULES } from './managed.ts';
import { isOfTheMachine, PROMPT_FILE_FLAGS } from './pack.ts';
import { anchored, mergedRules, translated } from './rules.ts';

const ANSWER_WITHIN_MS = 20_000;
/** What these named is part of the configuration now. */
const REPLACED_FLAGS = `--settings --setting-sources --mcp-config --plugin-dir --add-dir ${PROMPT_FILE_FLAGS.join(' ')}`;

const WIDENING_LISTS = [
  'permissions.allow',
  'permissions.additionalDirectories',
  'sandbox.excludedCommands',
  'sandbox.filesystem.allowRead',
  'sandbox.filesystem.allowWrite',
  'sandbox.network.allowedDomains',
];

/** The configuration takes the place of the box's user and local levels, whose allow rules could widen it. */
export async function unpackClaude(unpacking: Unpacking): Promise<Unpacked> {
  const { configuration, translation, destination } = unpacking;
  const carried = translated(configuration.settings, translation);
  const managed = await managedSettings(destination.system, destination.env);
  const settings = settingsFor(unpacking, carried);
  const settingsFile = unpacking.save('settings.json', JSON.stringify(settings));
  compareWithManaged(unpacking, carried, managed);
  if (valueAt(carried, 'sandbox.enabled') === true) await proveSandbox(unpacking, carried, settingsFile);

  const typed = parse(destination.args);
  const flags = [...typed.without(`${REPLACED_FLAGS} ${ALLOW_FLAGS} ${DENY_FLAGS}`), '--settings', settingsFile];
  flags.push(
    '--setting-sources',
    reads(typed, 'project') ? 'project' : '',
    ...flagsForInstructions(unpacking),
    ...typedFolders(unpacking),
  );
  // A flag wins over a default mode in the box's managed settings.
  if (!typed.has(MODE_FLAGS)) flags.push('--permission-mode', String(valueAt(carried, 'permissions.defaultMode')));
  // The box's own ANTHROPIC_MODEL would win over a setting.
  const hasOwnModel = (destination.env.ANTHROPIC_MODEL ?? valueAt(settings, 'env.ANTHROPIC_MODEL')) !== undefined;
  const model = valueAt(carried, 'env.ANTHROPIC_MODEL') ?? carried.model;
  if (hasOwnModel && model && !typed.has('--model')) flags.push('--model', String(model));
  if (configuration.policy[ONLY_MANAGED_RULES]) {
    flags.push('--managed-settings', JSON.stringify({ [ONLY_MANAGED_RULES]: true, permissions: carried.permissions }));
  }
  for (const flag of PROMPT_FILE_FLAGS) if (typed.has(flag)) flags.push(flag, unpacking.path(flag.slice(2)));
  return { args: [...flags, ...extensionFlags(unpacking, managed), ...asPositionals(typed.positionals)], env: {} };
}

function settingsFor(unpacking: Unpacking, carried: Table): Table {
  const { env, cwd, places } = unpacking.destination;
  const folder = configFolder(env);
  const own = anchored(readTable(join(folder, 'settings.json')), { folder, cwd, home: places.home });
  const ofTheBox = filtered(own, (key) => isOfTheMachine(key) || key === 'skipDangerousModePermissionPrompt');
  const added = {
    hooks: unpacking.hooks(),
    env: { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' },
    // By itself, Claude Code goes on without a sandbox that does not work.
    ...(valueAt(carried, 'sandbox.enabled') === true && { sandbox: { failIfUnavailable: true } }),
  };
  const restrictions = (list: string): string[] =>
    mergedRules([own, carried].map((settings) => stringsOf(valueAt(settings, `permissions.${list}`))));
  // The agent may write in a folder that is added to its session, and must not change its own rules.
  const readOnly = [places.folder, addedFolderOf(unpacking)].map((path) => `Edit(/${asPattern(path)}/**)`);
  const deny = [...restrictions('deny'), ...readOnly];
  // A skill may name its own files, which it could read on the laptop.
  const skills = unpacking.path('.claude/skills');
  const allow = [
    ...stringsOf(valueAt(carried, 'permissions.allow')),
    ...(existsSync(skills) ? [`Read(/${asPattern(skills)}/**)`] : []),
  ];
  const permissions = { ...tableOf(carried.permissions), allow, ask: restrictions('ask'), deny };
  return { ...merged([ofTheBox, carried, added], 'replace'), permissions };
}

/** Of the folders that the command adds, only those in the project are here. */
function typedFolders({ configuration: { origin }, translation, destination }: Unpacking): string[] {
  const { cwd, args, places } = destination;
  const typed = parse(args).allValues('--add-dir');
  const inProject = typed
    .map((path) => resolve(cwd, path.startsWith(origin.root) ? translation.path(path) : path))
    .filter((path) => isWithin(path, places.root));
  return inProject.flatMap((path) => ['--add-dir', path]);
}

function extensionFlags(unpacking: Unpacking, managed: Table): string[] {
  const [plugins, mcpServers] = [unpacking.usable('plugin'), unpacking.servers()];
  const hasOwnList = existsSync(join(managedFolder(unpacking.destination.system), 'managed-mcp.json'));
  if (managed.disableSideloadFlags === true || hasOwnList) {
    for (const extension of [...plugins, ...unpacking.usable('server')]) {
      unpacking.leave(extension, "the box's managed settings forbid it");
    }
    return [];
  }
  const flags = plugins.flatMap(({ definition }) => ['--plugin-dir', unpacking.path(String(definition?.folder))]);
  if (Object.keys(mcpServers).length === 0) return flags;
  return [...flags, '--mcp-config', unpacking.save('mcp.json', JSON.stringify({ mcpServers }))];
}

/** The box's managed settings win over any that a run is given. */
function compareWithManaged(unpacking: Unpacking, carried: Table, managed: Table): void {
  const { unkept, configuration, destination } = unpacking;
  const hasOwn = Object.keys(managed).length > 0;
  for (const [path, value] of Object.entries(configuration.policy)) {
    // Claude Code takes this one from a flag, unless the machine has managed settings.
    const isPassedOn = path === ONLY_MANAGED_RULES && !hasOwn;
    if (isPassedOn || isSame(valueAt(managed, path), value)) continue;
    unkept.push(`your organization's ${path} (the box's managed settings do not have it)`);
  }

  const { cwd, places, system } = destination;
  const ofTheBox = anchored(managed, { folder: managedFolder(system), cwd, home: places.home });
  const onlyIn = (settings: Table, other: Table, path: string): string[] =>
    stringsOf(valueAt(settings, path)).filter((entry) => !stringsOf(valueAt(other, path)).includes(entry));
  const widening = WIDENING_LISTS.flatMap((path) => onlyIn(ofTheBox, carried, path));
  if (widening.length > 0) unkept.push(`its limits (the box's managed settings also allow ${listOf(widening)})`);
  if (managed[ONLY_MANAGED_RULES] === true) {
    const ignored = ['permissions.deny', 'permissions.ask'].flatMap((path) => onlyIn(carried, ofTheBox, path));
    if (ignored.length > 0) unkept.push(`the rules ${listOf(ignored)} (the box takes only managed rules)`);
  }
  if (managed[ONLY_MANAGED_HOOKS] === true || managed.disableAllHooks === true) {
    for (const hook of unpacking.usable('hook')) unpacking.leave(hook, 'the box runs only managed hooks');
  }
}

async function proveSandbox(unpacking: Unpacking, carried: Table, settingsFile: string): Promise<void> {
  const { unkept, configuration, destination } = unpacking;
  const { program, env, system, places, isTrial } = destination;
  const denied = stringsOf(valueAt(carried, 'sandbox.filesystem.denyWrite'));
  const withWildcard = denied.filter((path) => hasWildcard(path.replace(/\/\*\*$/, '')));
  if (configuration.origin.platform === 'darwin' && system.platform === 'linux' && withWildcard.length > 0) {
    const names = withWildcard.map((path) => path.replace(places.root, '.'));
    unkept.push(`its sandbox's denyWrite for ${listOf(names)} (on Linux it ignores a wildcard there)`);
  }
  if (!isTrial) return;
  const [file = '', ...leading] = program;
  const ask = (...args: string[]): ReturnType<typeof exec> =>
    exec(file, [...leading, ...args], { env, cwd: places.home, timeoutMs: ANSWER_WITHIN_MS });
  const problem = await sandboxProblem(
    { ask, env },
    settingsFile,
    valueAt(carried, 'sandbox.allowUnsandboxedCommands') === false,
  );
  if (problem) unkept.push(`its sandbox (${problem.replace(/\.$/, '')})`);
}
