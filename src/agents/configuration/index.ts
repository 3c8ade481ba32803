import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Configuration, Shortfall } from '../../core/model/configuration.ts';
import type { Environment, Plan } from '../../core/model/spec.ts';
import { makePrivateFolder } from '../../platform/files.ts';
import { removeAddedFolder } from '../claude/configuration/added-folder.ts';
import { packClaude } from '../claude/configuration/pack.ts';
import { unpackClaude } from '../claude/configuration/unpack.ts';
import { packCodex } from '../codex/configuration/pack.ts';
import { keepCodexTrust, unpackCodex } from '../codex/configuration/unpack.ts';
import { homeOf } from '../reading/disk.ts';
import { recognise } from '../recognise.ts';
import { ARGUMENTS_FILE } from '../start/configured.ts';
import { type Packed, Parcel, type Subject, THIS_SYSTEM } from './parcel.ts';
import { type Destination, type Unpacked, Unpacking } from './unpacking.ts';

interface Packer {
  pack(parcel: Parcel): Promise<Packed>;
  unpack(unpacking: Unpacking): Promise<Unpacked>;
}

const PACKERS: Record<string, Packer | undefined> = {
  claude: { pack: packClaude, unpack: unpackClaude },
  codex: { pack: packCodex, unpack: unpackCodex },
};

type Run = Pick<Plan, 'command' | 'cwd'> & { env: Environment };
type Project = Pick<Subject, 'root' | 'ignored' | 'named' | 'conversationId'> & Partial<Pick<Subject, 'system'>>;

/** Reads how an agent is set up for a run on this machine. Null for a command whose configuration is not carried. */
export async function packConfiguration({ command, cwd, env }: Run, project: Project): Promise<Packed | null> {
  const { adapter, ...invocation } = recognise(command, cwd, env);
  return PACKERS[adapter.name]?.pack(new Parcel({ ...invocation, system: THIS_SYSTEM, ...project })) ?? null;
}

export interface Installed extends Shortfall {
  /** The run's, as it is launched. */
  command: string[];
  env: Environment;
}

/** Sets an agent up in `folder`, for one run on this machine. The machine's own settings are only read. */
export async function installConfiguration(
  configuration: Configuration,
  { command, cwd, env }: Run,
  folder: string,
  options: Partial<Pick<Destination, 'isTrial' | 'begins' | 'system'>> = {},
): Promise<Installed> {
  const agent = recognise(command, cwd, env);
  const root = resolve(cwd, configuration.origin.subfolder.replace(/[^/]+/g, '..'));
  const places = { home: homeOf(env), root, folder };
  const destination = { ...agent, places, system: THIS_SYSTEM, isTrial: false, begins: false, ...options };
  const unpacking = new Unpacking(configuration, destination);
  makePrivateFolder(folder);
  unpacking.writeFiles();
  const unpacked = (await PACKERS[agent.adapter.name]?.unpack(unpacking)) ?? { args: agent.args, env: {} };
  const launchEnv = { ...env, ...unpacked.env };
  const seenByAgent = recognise(command, cwd, launchEnv).env;
  for (const [name, value] of Object.entries(unpacked.env)) {
    if (seenByAgent[name] !== value) unpacking.unkept.push(`its settings (the command itself sets ${name})`);
  }
  unpacking.save(ARGUMENTS_FILE, JSON.stringify(unpacked.args));
  const { staysBehind, unkept } = unpacking;
  return { staysBehind, unkept, command: agent.commandWith(unpacked.args), env: launchEnv };
}

/** For once its run has ended here. */
export function removeConfiguration(folder: string): void {
  keepCodexTrust(folder);
  removeAddedFolder(folder);
  rmSync(folder, { recursive: true, force: true });
}
