import { existsSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Table } from '../../../core/model/configuration.ts';
import { listOf } from '../../../core/words/format.ts';
import { addHook, addServers, hooksIn } from '../../configuration/extensions.ts';
import type { Packed, Parcel } from '../../configuration/parcel.ts';
import { foldersDownTo, isFile } from '../../configuration/paths.ts';
import type { Surroundings } from '../../configuration/programs.ts';
import {
  filtered,
  isSwitchOrNumber,
  merged,
  oneOf,
  tableOf,
  valueAt,
  without,
  withStrings,
} from '../../configuration/tables.ts';
import { entriesOf } from '../../reading/disk.ts';
import { parse, workingFolder } from '../args.ts';
import { codexHome } from '../files.ts';
import { asHook, type ListedHook, listHooks } from './hooks.ts';
import { type Levels, readLevels, systemFolder, typedValue } from './levels.ts';
import { fromRequirements } from './requirements.ts';

/** Beside switches and numbers, only the settings named here travel: any other could hold a secret. */
const travels = oneOf(`model model_provider review_model model_reasoning_effort plan_mode_reasoning_effort
  model_reasoning_summary model_verbosity service_tier personality approval_policy approvals_reviewer auto_review
  sandbox_mode sandbox_workspace_write default_permissions permissions web_search tools features apps agents skills
  shell_environment_policy instructions developer_instructions compact_prompt model_instructions_file
  project_doc_fallback_filenames project_root_markers history analytics feedback`);

/** How the box signs in, which folders it trusts and how its terminal looks. These stay the box's own. */
export const isOfTheMachine = oneOf(`model_providers oss_provider openai_base_url chatgpt_base_url model_catalog_json
  cli_auth_credentials_store mcp_oauth_credentials_store forced_login_method forced_chatgpt_workspace_id projects
  notice tui otel`);

/** These are dealt with in another way, or mean nothing to a run that nobody watches. */
const needsNoMention = oneOf('hooks mcp_servers plugins marketplaces profile profiles file_opener desktop windows');

/** Codex reads the first of these that a folder has. */
export const INSTRUCTION_FILES = ['AGENTS.override.md', 'AGENTS.md'];

export async function packCodex(parcel: Parcel): Promise<Packed> {
  const levels = await readLevels(parcel);
  const required = fromRequirements(parcel, levels.requirements, levels.settings);
  const all = merged([sandboxByTrust(parcel, levels), levels.settings, required.settings], 'replace');
  const surroundings = { own: { path: codexHome(parcel.subject.env), name: 'home' } };
  const variables = tableOf(valueAt(all, 'shell_environment_policy.set'));
  parcel.secrets.learn(variables);
  parcel.leaveVariables(Object.keys(variables));

  addRules(parcel, levels, required.rules);
  addInstructions(parcel, all);
  const servers = filtered(tableOf(all.mcp_servers), (_, server) => tableOf(server).enabled !== false);
  addServers(parcel, servers, surroundings);
  const state = await addHooks(parcel, levels, surroundings);
  nameWhatStays(parcel, all);

  const kept = filtered(all, (key, value) => travels(key) || isSwitchOrNumber(value));
  const settings = { ...without(kept, ['shell_environment_policy.set']), hooks: { state } };
  return parcel.seal(
    withStrings(settings, (text) => parcel.secrets.redact(text)),
    required.policy,
  );
}

/** With no sandbox chosen, the folder's trust decides. A headless Codex never asks about the box's copy. */
function sandboxByTrust({ subject: { args } }: Parcel, { settings, isTrusted }: Levels): Table {
  const hasPermissionProfile = settings.default_permissions ?? typedValue(args, 'default_permissions');
  if (!parse(args).headless || hasPermissionProfile) return {};
  return { sandbox_mode: isTrusted ? 'workspace-write' : 'read-only' };
}

/** The project's rules go along too: until the box trusts its copy of the project, it would not read them. */
function addRules(parcel: Parcel, { projectFolders }: Levels, required: string): void {
  const { env, system, args } = parcel.subject;
  const isIgnored = parse(args).args.has('--ignore-rules');
  if (required && isIgnored) parcel.refuse("your organization's rules", 'the command ignores rules that it is given');
  if (required) parcel.addText('rules/required.rules', required, "your organization's rules");
  const folders = [systemFolder(system), ...(isIgnored ? [] : [codexHome(env), ...projectFolders])];
  for (const [index, folder] of folders.entries()) {
    for (const path of ruleFilesIn(folder)) {
      parcel.addText(`rules/${index}-${basename(path)}`, readFileSync(path, 'utf8'), parcel.shown(path));
    }
  }
}

export function ruleFilesIn(folder: string): string[] {
  const paths = entriesOf(join(folder, 'rules')).map(({ name }) => join(folder, 'rules', name));
  return paths.filter((path) => path.endsWith('.rules') && isFile(path));
}

function addInstructions(parcel: Parcel, settings: Table): void {
  const { env, root, ignored } = parcel.subject;
  for (const name of INSTRUCTION_FILES) {
    if (isFile(join(codexHome(env), name))) parcel.add(join(codexHome(env), name), name);
  }
  for (const folder of [join(parcel.home, '.agents'), codexHome(env)])
    parcel.addEntries(join(folder, 'skills'), 'skills');
  parcel.addEntries(join(codexHome(env), 'agents'), 'agents');
  const roles = Object.values(tableOf(settings.agents)).map((role) => tableOf(role).config_file);
  for (const [index, path] of [settings.model_instructions_file, ...roles].entries()) {
    if (typeof path === 'string' && !parcel.isCopied(path)) parcel.add(path, `named/${index}-${basename(path)}`);
  }

  const skillFolders = foldersDownTo(workingFolder(parcel.subject), root).flatMap((folder) => [
    join(folder, '.agents/skills'),
    join(folder, '.codex/skills'),
  ]);
  const skills = skillFolders.flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
  const instructions = ignored.filter((path) => INSTRUCTION_FILES.includes(basename(path)));
  for (const path of [...skills, ...instructions]) parcel.addToProject(resolve(root, path));
}

/** Only the hooks that run here go along. Returns what the box has to know about those that it finds by itself. */
async function addHooks(parcel: Parcel, levels: Levels, surroundings: Surroundings): Promise<Table> {
  const { subject } = parcel;
  const { settings, requirements, projectFolders } = levels;
  const { args } = parse(subject.args);
  const folders = [systemFolder(subject.system), codexHome(subject.env), ...projectFolders];
  const mayHaveHooks =
    folders.some((folder) => existsSync(join(folder, 'hooks.json'))) ||
    Boolean(settings.hooks ?? settings.plugins ?? requirements.hooks);
  if (!mayHaveHooks) return {};

  const state = tableOf(valueAt(settings, 'hooks.state'));
  const listed = await listHooks({ ...subject, cwd: workingFolder(subject) });
  // The server takes no profile, so it knows neither a profile's hooks nor the trust that is saved there.
  for (const hook of hooksIn(levels.ofProfile.hooks)) addHook(parcel, hook, surroundings, 'it is in a profile');
  const runs = ({ key, source, enabled, currentHash, trustStatus }: ListedHook): boolean => {
    if (trustStatus === 'managed') return true;
    if (source === 'user' && args.has('--ignore-user-config')) return false;
    const saved = { enabled, trusted_hash: null, ...tableOf(state[key]) };
    const isTrusted = trustStatus === 'trusted' || saved.trusted_hash === currentHash;
    return saved.enabled && (isTrusted || args.has('--dangerously-bypass-hook-trust'));
  };
  for (const hook of listed.filter(runs)) {
    addHook(parcel, asHook(hook), surroundings, hook.source === 'plugin' ? 'it is part of a plugin' : null);
  }
  // The project's have been added. Found there again, they would run twice, or wait for the review that they have had.
  const ofProject = listed
    .filter(({ source }) => source === 'project')
    .map((hook) => [hook.key, { enabled: false, ...(runs(hook) && { trusted_hash: hook.currentHash }) }]);
  const ofCommand = filtered(state, (key) => key.startsWith('/<session-flags>/'));
  return { ...ofCommand, ...Object.fromEntries(ofProject) };
}

function nameWhatStays(parcel: Parcel, all: Table): void {
  const isDealtWith = (key: string): boolean => travels(key) || isOfTheMachine(key) || needsNoMention(key);
  const unknown = Object.keys(all).filter((key) => !isDealtWith(key) && !isSwitchOrNumber(all[key]));
  if (unknown.length > 0) parcel.leave(`the settings ${listOf(unknown)}`, 'they may hold a secret or a path');
  const plugins = Object.keys(filtered(tableOf(all.plugins), (_, plugin) => tableOf(plugin).enabled !== false));
  if (plugins.length > 0) parcel.leave(`the plugins ${listOf(plugins)}`, 'they are installed for this machine');
  parcel.leaveFoldersOutside(parse(parcel.subject.args).args.values('--add-dir'));
}
