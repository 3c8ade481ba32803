import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Installed } from '../agents/configuration/index.ts';
import { CONFIGURATIONS } from '../agents/start/configured.ts';
import { configurationResult } from '../checks/configuration.ts';
import { messageOf, NightcapError } from '../core/errors.ts';
import type { Configuration } from '../core/model/configuration.ts';
import type { History } from '../core/model/history.ts';
import type { Arrival } from '../core/model/move.ts';
import type { Environment, Plan } from '../core/model/spec.ts';
import { makePrivateFolder } from '../platform/files.ts';
import type { Paths } from '../platform/paths.ts';

type Code = typeof import('../agents/configuration/index.ts');
const code = (): Promise<Code> => import('../agents/configuration/index.ts');

const folderFor = (paths: Paths, name: string): string => join(paths.home, CONFIGURATIONS, name);

/** Where the configuration is that came along with the run's agent. Null when it goes by this host's own. */
export function configurationFolderOf({ arrivals }: History, paths: Paths): string | null {
  const arrival = arrivals.at(-1);
  return arrival?.isConfigured ? folderFor(paths, arrival.move) : null;
}

/** Sets an arriving agent up, and returns how the run is to be received. Throws if it would gain a right. */
export async function configureArrival(
  paths: Paths,
  configuration: Configuration,
  arrival: Arrival,
  env: Environment,
): Promise<{ arrival: Arrival; env: Environment }> {
  const folder = folderFor(paths, arrival.move);
  const { installConfiguration } = await code();
  const installed = await installConfiguration(configuration, { ...arrival, env }, folder, { begins: !arrival.resume });
  if (installed.unkept.length > 0) throw new NightcapError(configurationResult(installed).message, 'refused');
  const stayedBehind = [...(arrival.resume?.stayedBehind ?? []), ...installed.staysBehind];
  const resume = arrival.resume && { ...arrival.resume, stayedBehind };
  return { arrival: { ...arrival, resume, isConfigured: true }, env: installed.env };
}

/** For a run that has ended here, or was not received. That must go on even if this fails. */
export async function dropConfiguration(paths: Paths, { move }: Pick<Arrival, 'move'>): Promise<void> {
  try {
    (await code()).removeConfiguration(folderFor(paths, move));
  } catch (error) {
    console.error(messageOf(error));
  }
}

/** Sets an agent up for as long as `inspect` takes. The project is not here yet, so an empty folder stands in. */
export async function withTrialConfiguration<Result>(
  paths: Paths,
  configuration: Configuration,
  { command, env }: Pick<Plan, 'command'> & { env: Environment },
  inspect: (installed: Installed) => Result | Promise<Result>,
): Promise<Result> {
  const folder = folderFor(paths, `trial-${randomUUID()}`);
  const cwd = join(folder, 'project', configuration.origin.subfolder);
  try {
    makePrivateFolder(cwd);
    const { installConfiguration } = await code();
    return await inspect(await installConfiguration(configuration, { command, cwd, env }, folder, { isTrial: true }));
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
