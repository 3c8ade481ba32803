import { dirname, join, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { Table } from '../../../core/model/configuration.ts';
import type { Environment } from '../../../core/model/spec.ts';
import { expandHome } from '../../../platform/paths.ts';
import { managedPreferences } from '../../configuration/managed-preferences.ts';
import type { Parcel, System } from '../../configuration/parcel.ts';
import { foldersDownTo } from '../../configuration/paths.ts';
import { readTable } from '../../configuration/settings-file.ts';
import { changedAt, mapped, merged, tableOf, withStrings } from '../../configuration/tables.ts';
import { trustFolders } from '../../start/findings.ts';
import { parse, workingFolder } from '../args.ts';
import { codexHome } from '../files.ts';

export const readToml = (path: string): Table => readTable(path, parseToml);
export const systemFolder = ({ root }: System): string => join(root, 'etc/codex');

export interface Levels {
  /** Those of the files, merged. Flags of the command go on top, here as on a box. */
  settings: Table;
  /** The `.codex` folders of the project that count, which is none unless it is trusted. */
  projectFolders: string[];
  isTrusted: boolean;
  ofProfile: Table;
  requirements: Table;
}

/** What an administrator has set: defaults that win over the user's, and requirements. */
export async function readManaged(system: System, env: Environment): Promise<{ defaults: Table; requirements: Table }> {
  const preferences = await managedPreferences('com.openai.codex', system, env);
  const both = (file: string, key: string): Table => {
    const pushed = Buffer.from(String(preferences[key] ?? ''), 'base64').toString();
    return merged([readLevel(join(systemFolder(system), file), env), parseToml(pushed)], 'replace');
  };
  return {
    defaults: both('managed_config.toml', 'config_toml_base64'),
    requirements: both('requirements.toml', 'requirements_toml_base64'),
  };
}

export async function readLevels({ subject }: Parcel): Promise<Levels> {
  const { env, root, system } = subject;
  const { args } = parse(subject.args);
  const read = (folder: string, name = 'config.toml'): Table => readLevel(join(folder, name), env);
  const user = args.has('--ignore-user-config') ? {} : read(codexHome(env));
  const profile = args.value('-p --profile') ?? user.profile;
  // Earlier releases kept profiles in the user's file.
  const ofProfile =
    typeof profile === 'string'
      ? [tableOf(tableOf(user.profiles)[profile]), read(codexHome(env), `${profile}.config.toml`)]
      : [];
  const cwd = workingFolder(subject);
  const projects = tableOf(merged([user, ...ofProfile], 'replace').projects);
  const trusts = trustFolders(cwd).map((folder) => tableOf(projects[folder]).trust_level);
  const isTrusted = args.has('--trust') || trusts.find(Boolean) === 'trusted';
  const projectFolders = isTrusted ? foldersDownTo(cwd, root).map((folder) => join(folder, '.codex')) : [];
  const { defaults, requirements } = await readManaged(system, env);
  const levels = [read(systemFolder(system)), user, ...ofProfile, ...projectFolders.map((folder) => read(folder))];
  return {
    settings: merged([...levels, defaults], 'replace'),
    ofProfile: merged(ofProfile, 'replace'),
    projectFolders,
    isTrusted,
    requirements,
  };
}

/** A relative path starts at the file that it stands in. */
function readLevel(path: string, env: Environment): Table {
  const absolute = (value: unknown): unknown =>
    withStrings(value, (text) => resolve(dirname(path), expandHome(text, env.HOME ?? '/')));
  const inRoles = (roles: unknown): Table =>
    mapped(tableOf(roles), (role) =>
      typeof role === 'object' ? changedAt(tableOf(role), 'config_file', absolute) : role,
    );
  const paths = ['model_instructions_file', 'sandbox_workspace_write.writable_roots'];
  return paths.reduce((level, key) => changedAt(level, key, absolute), changedAt(readToml(path), 'agents', inRoles));
}

/** The value that the command itself gives a top-level setting. */
export function typedValue(args: readonly string[], key: string): unknown {
  const { args: typed } = parse(args);
  const bypasses = typed.has('--yolo --dangerously-bypass-approvals-and-sandbox');
  const byFlag: Table = {
    sandbox_mode: bypasses ? 'danger-full-access' : typed.value('-s --sandbox'),
    approval_policy: bypasses ? 'never' : typed.value('-a --ask-for-approval'),
    web_search: typed.has('--search') ? 'live' : undefined,
  };
  const overrides = typed.values('-c --config').map((text) => /^\s*([\w.]+)\s*=\s*["']?(.*?)["']?\s*$/s.exec(text));
  return byFlag[key] ?? overrides.findLast((match) => match?.[1] === key)?.[2];
}
