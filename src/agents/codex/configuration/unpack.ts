import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import type { Table } from '../../../core/model/configuration.ts';
import { listOf } from '../../../core/words/format.ts';
import { makePrivateFolder, replaceFile } from '../../../platform/files.ts';
import { expandHome } from '../../../platform/paths.ts';
import { hasWildcard } from '../../configuration/paths.ts';
import {
  changedAt,
  filtered,
  isSame,
  isTable,
  merged,
  oneOf,
  tableOf,
  withStrings,
} from '../../configuration/tables.ts';
import type { Unpacked, Unpacking } from '../../configuration/unpacking.ts';
import { entriesOf } from '../../reading/disk.ts';
import { parse } from '../args.ts';
import { codexHome } from '../files.ts';
import { listHooks } from './hooks.ts';
import { readManaged, readToml, systemFolder } from './levels.ts';
import { INSTRUCTION_FILES, isOfTheMachine, ruleFilesIn } from './pack.ts';

/** The run's home links to the box's login, conversations and worktrees, so that there is one of each. */
const SHARED_FOLDERS = ['sessions', 'worktrees'];
const SHARED_FILES = ['auth.json', 'auth.lock', '.credentials.json', '.env'];

const grantsRights = oneOf(`sandbox_mode sandbox_workspace_write default_permissions permissions approval_policy
  approvals_reviewer web_search mcp_servers shell_environment_policy`);

/** A whole call whose arguments are all literals, so that it means the same in a file of its own. */
const PLAIN_RULE = /^prefix_rule\((?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*\n|\w+(?=\s*=)|[\s,=[\]])*\)/gm;
const RESTRICTS = /decision\s*=\s*["'](forbidden|prompt)["']/;

/** Codex saves a folder's trust in its home, which goes with the run, so it is kept beside the homes. */
const trustFile = (folder: string): string => join(dirname(folder), 'codex-trust.toml');

/** Codex reads rules only from its home, and always all of them. So the run gets a home of its own. */
export async function unpackCodex(unpacking: Unpacking): Promise<Unpacked> {
  const { env, program, places } = unpacking.destination;
  const home = { CODEX_HOME: places.folder };
  shareWithTheBox(unpacking);
  const settings = settingsFor(unpacking);
  unpacking.save('config.toml', stringify(settings));
  await compareWithManaged(unpacking, settings);

  const hooks = unpacking.usable('hook');
  if (hooks.length > 0) {
    unpacking.save('hooks.json', JSON.stringify({ hooks: unpacking.hooks() }));
    const listed = await listHooks({ program, cwd: places.home, env: { ...env, ...home } });
    // The user has trusted each of these on the laptop. Its hash changes with its paths.
    const own = listed.filter(({ source, enabled }) => source === 'user' && enabled);
    const state = Object.fromEntries(own.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    unpacking.save('config.toml', stringify(merged([settings, { hooks: { state } }], 'replace')));
    if (own.length < hooks.length) for (const hook of hooks) unpacking.leave(hook, "the box's Codex does not load it");
  }
  unpacking.tellWhatStayed(INSTRUCTION_FILES);
  return { args: argsFor(unpacking), env: home };
}

export function keepCodexTrust(folder: string): void {
  // Under a profile, Codex saves it in that profile's file.
  const files = entriesOf(folder).filter(({ name }) => name.endsWith('config.toml'));
  if (files.length === 0) return;
  const paths = [trustFile(folder), ...files.map(({ name }) => join(folder, name))];
  const projects = paths.map((path) => tableOf(readToml(path).projects));
  const stillThere = filtered(merged(projects, 'replace'), (path) => existsSync(path));
  replaceFile(trustFile(folder), stringify({ projects: stillThere }));
}

function shareWithTheBox(unpacking: Unpacking): void {
  const own = codexHome(unpacking.destination.env);
  for (const name of SHARED_FOLDERS) makePrivateFolder(join(own, name));
  for (const name of [...SHARED_FOLDERS, ...SHARED_FILES]) symlinkSync(join(own, name), unpacking.path(name));
  const restrictions = rulesIn(own).filter((rule) => RESTRICTS.test(rule));
  if (restrictions.length > 0) unpacking.save('rules/box.rules', `${restrictions.join('\n')}\n`);
}

function rulesIn(folder: string): string[] {
  return ruleFilesIn(folder).flatMap((path) => readFileSync(path, 'utf8').match(PLAIN_RULE) ?? []);
}

function settingsFor(unpacking: Unpacking): Table {
  const { configuration, destination, translation } = unpacking;
  const own = readToml(join(codexHome(destination.env), 'config.toml'));
  const { model_provider: provider = 'openai', model, ...others } = configuration.settings;
  const { model_provider: ownProvider = 'openai' } = own;
  // Logins never travel, so the box's provider answers, and another provider may not have the model.
  const hasModel = provider === ownProvider;
  if (!hasModel) unpacking.staysBehind.push(`its provider ${provider} and model (the box uses ${ownProvider})`);
  const carried = withStrings({ ...others, ...(hasModel && model !== undefined && { model }) }, (text) =>
    translation.text(text),
  );
  const ofTheBox = filtered(
    own,
    (key) => isOfTheMachine(key) || key === 'model_provider' || (key === 'model' && !hasModel),
  );
  const withKeys = ['permissions', 'hooks'].reduce(
    (settings, key) => changedAt(settings, key, (value) => withPathKeys(unpacking, value)),
    carried,
  );
  const kept = readToml(trustFile(destination.places.folder));
  return merged([kept, ofTheBox, withKeys, { mcp_servers: unpacking.servers() }], 'replace');
}

/** A permission profile and the state of hooks have paths as their keys. */
function withPathKeys(unpacking: Unpacking, value: unknown): unknown {
  if (!isTable(value)) return value;
  const { translation, configuration } = unpacking;
  const keysFor = (key: string): string[] => {
    const path = expandHome(key, configuration.origin.home);
    if (!path.startsWith('/')) return [key];
    return hasWildcard(path) ? translation.patterns(path) : [translation.path(path)];
  };
  const entries = Object.entries(value);
  return Object.fromEntries(
    entries.flatMap(([key, item]) => keysFor(key).map((each) => [each, withPathKeys(unpacking, item)])),
  );
}

/** Codex reads the box's system files whatever its home is. */
async function compareWithManaged({ unkept, configuration, destination }: Unpacking, settings: Table): Promise<void> {
  const { system, env } = destination;
  const { defaults, requirements } = await readManaged(system, env);
  for (const [key, value] of Object.entries(configuration.policy)) {
    if (!isSame(requirements[key], value)) {
      unkept.push(`your organization's ${key} (the box's requirements do not have it)`);
    }
  }
  const onTheBox = merged([readToml(join(systemFolder(system), 'config.toml')), settings, defaults], 'replace');
  const changed = Object.keys(onTheBox).filter((key) => grantsRights(key) && !isSame(onTheBox[key], settings[key]));
  if (changed.length > 0) unkept.push(`its ${listOf(changed)} (${systemFolder(system)} on the box sets another)`);
  const carriedRules = rulesIn(destination.places.folder);
  if (rulesIn(systemFolder(system)).some((rule) => !RESTRICTS.test(rule) && !carriedRules.includes(rule))) {
    unkept.push(`its limits (the rules in ${systemFolder(system)} on the box allow more)`);
  }
}

function argsFor(unpacking: Unpacking): string[] {
  const { translation, destination, configuration } = unpacking;
  const { args } = parse(destination.args);
  // Its settings are among the others now, but Codex wants the file.
  const profile = args.value('-p --profile');
  if (profile) unpacking.save(`${basename(profile)}.config.toml`, '');
  const { root, subfolder } = configuration.origin;
  const changes = new Map<string, string>();
  for (const { name, words, value = '' } of args.flags) {
    const word = words.at(-1) ?? '';
    if (name === '-c' || name === '--config') changes.set(word, translation.text(word));
    if (name !== '--add-dir') continue;
    // From the box's copy, ".." would be the folder of all projects.
    const folder = translation.path(resolve(root, subfolder, value));
    changes.set(word, words.length === 1 ? `${name}=${folder}` : folder);
  }
  return destination.args.filter((word) => word !== '--ignore-user-config').map((word) => changes.get(word) ?? word);
}
