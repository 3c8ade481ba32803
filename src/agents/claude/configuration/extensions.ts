import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Table } from '../../../core/model/configuration.ts';
import { parseJson } from '../../../platform/json-lines.ts';
import { mainCheckoutOf } from '../../../platform/main-checkout.ts';
import { isWithin } from '../../../platform/paths.ts';
import { addHook, addServers, hooksIn, judgeHook } from '../../configuration/extensions.ts';
import type { Parcel } from '../../configuration/parcel.ts';
import type { Surroundings } from '../../configuration/programs.ts';
import { readTable } from '../../configuration/settings-file.ts';
import { filtered, isTable, itemsOf, merged, stringsOf, tableOf } from '../../configuration/tables.ts';
import { HEADLESS, parse } from '../args.ts';
import { configFolder, stateFile } from '../files.ts';
import { folderRecords, type Level, reads } from './levels.ts';
import { managedFolder, ONLY_MANAGED_HOOKS } from './managed.ts';

const surroundingsOf = ({ subject }: Parcel): Surroundings => ({
  own: { path: configFolder(subject.env), name: '.claude' },
});

export function addHooks(parcel: Parcel, levels: readonly Level[], settings: Table, managed: Table): void {
  const isOff = parse(parcel.subject.args).has('--bare --safe-mode') || settings.disableAllHooks === true;
  for (const { name, settings: own, isCopied } of levels) {
    const hooks = hooksIn(own.hooks);
    const isShutOut = name !== 'managed' && managed[ONLY_MANAGED_HOOKS] === true;
    if (isShutOut && isCopied && hooks.length > 0) {
      parcel.refuse(`your organization's ${ONLY_MANAGED_HOOKS}`, "the project's own hooks would run");
    }
    if (isShutOut || (isOff && (name !== 'managed' || managed.disableAllHooks === true))) continue;
    // On the box a managed hook is one like any other.
    const obstacle = isOff ? 'hooks are turned off for this run' : null;
    for (const hook of hooks) addHook(parcel, hook, surroundingsOf(parcel), obstacle);
  }
}

export function addMcpServers(parcel: Parcel, settings: Table): void {
  const { env, cwd, root, system } = parcel.subject;
  const args = parse(parcel.subject.args);
  const add = (file: Table, areCopied = false): void =>
    addServers(parcel, tableOf(file.mcpServers), surroundingsOf(parcel), areCopied);
  const managedFile = join(managedFolder(system), 'managed-mcp.json');
  if (existsSync(managedFile))
    parcel.refuse("your organization's list of MCP servers", 'only an administrator can set it');
  if (!args.has('--strict-mcp-config --bare --safe-mode')) {
    if (reads(args, 'user')) add(readTable(stateFile(env)));
    const projectFile = join(root, '.mcp.json');
    const approvesAll = args.has(HEADLESS) || settings.enableAllProjectMcpServers === true;
    const isApproved = (name: string): boolean =>
      (approvesAll || stringsOf(settings.enabledMcpjsonServers).includes(name)) &&
      !stringsOf(settings.disabledMcpjsonServers).includes(name);
    const mcpServers = filtered(tableOf(readTable(projectFile).mcpServers), isApproved);
    if (reads(args, 'project')) add({ mcpServers }, parcel.isCopied(projectFile));
    if (reads(args, 'local')) for (const record of folderRecords(parcel)) add(record);
  }
  for (const value of args.allValues('--mcp-config')) {
    add(value.trim().startsWith('{') ? tableOf(parseJson(value)) : readTable(resolve(cwd, value)));
  }
}

/** The user's answers about MCP servers, which Claude Code keeps outside its settings, as settings. */
export function serverChoices(parcel: Parcel): Table {
  const choices = folderRecords(parcel).map((record) => ({
    enabledMcpjsonServers: stringsOf(record.enabledMcpjsonServers),
    disabledMcpjsonServers: stringsOf(record.disabledMcpjsonServers),
    permissions: { deny: stringsOf(record.disabledMcpServers).map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}`) },
  }));
  return merged(choices, 'add up');
}

/** A plugin goes along whole, or not at all. */
export function addPlugins(parcel: Parcel, settings: Table): void {
  const { cwd } = parcel.subject;
  const args = parse(parcel.subject.args);
  const typed = args.values('--plugin-dir').map((path) => resolve(cwd, path));
  const plugins = [
    ...(args.has('--bare --safe-mode') ? [] : installedPlugins(parcel, settings)),
    ...typed.map((path) => ({ name: basename(path), path })),
  ];
  for (const [index, { name, path }] of plugins.entries()) {
    const folder = `plugins/${index}-${name.replace(/[^\w@.-]/g, '-')}`;
    const isWhole = existsSync(path) && parcel.add(path, folder);
    const surroundings = { ...surroundingsOf(parcel), plugin: path };
    const hooks = hooksOfPlugin(path).flatMap((file) => hooksIn(file.hooks ?? file));
    const judged = hooks.map((hook) => judgeHook(parcel, hook, surroundings));
    // A hook that only notifies may fail on the box. One that guards may not.
    const guards = judged.filter(({ isGuard }) => isGuard);
    const needs = guards.flatMap((guard) => guard.needs);
    const problem = isWhole ? guards.find((guard) => guard.problem)?.problem : 'not all of its files can go along';
    const plugin = { kind: 'plugin', name, label: `the plugin ${name}`, isGuard: guards.length > 0, needs };
    parcel.addExtension({ ...plugin, definition: { folder } }, problem ?? null);
  }
}

function installedPlugins(parcel: Parcel, { enabledPlugins }: Table): { name: string; path: string }[] {
  const { env, cwd } = parcel.subject;
  const { plugins } = readTable(join(configFolder(env), 'plugins/installed_plugins.json'));
  const appliesHere = ({ projectPath }: Table): boolean =>
    typeof projectPath !== 'string' ||
    [cwd, mainCheckoutOf(parcel.subject.root)].some((folder) => isWithin(folder, projectPath));
  return Object.keys(filtered(tableOf(enabledPlugins), (_, isEnabled) => Boolean(isEnabled))).flatMap((name) => {
    const path = [tableOf(plugins)[name]].flat().map(tableOf).find(appliesHere)?.installPath;
    if (typeof path !== 'string') parcel.leave(`the plugin ${name}`, 'its files were not found');
    return typeof path === 'string' ? [{ name, path }] : [];
  });
}

function hooksOfPlugin(folder: string): Table[] {
  const { hooks = [] } = readTable(join(folder, '.claude-plugin/plugin.json'));
  const sources = ['hooks/hooks.json', ...itemsOf([hooks].flat())];
  return sources.map((source) => (isTable(source) ? source : readTable(resolve(folder, String(source)))));
}
