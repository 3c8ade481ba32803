import { createHash } from 'node:crypto';
import { chmodSync, existsSync, lstatSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { NightcapError } from '../core/errors.ts';
import type { Env } from './exec.ts';
import { fileProblem, makePrivateFolder } from './files.ts';

/** macOS allows 104 bytes for a socket's path; this leaves room for the longest name in the folder. */
const LONGEST_SOCKET_FOLDER = 60;

export interface Paths {
  userHome: string;
  home: string;
  runs: string;
  probes: string;
  sockets: string;
  keeperSocket: string;
  keeperLocks: string;
  keeperLog: string;
  /** Keeps the services of two homes apart. Empty for the default home. */
  serviceSuffix: string;
}

export function keeperServiceName({ serviceSuffix }: Paths): string {
  return `keeper${serviceSuffix}`;
}

export function expandHome(path: string, userHome: string): string {
  return path === '~' || path.startsWith('~/') ? join(userHome, path.slice(1)) : path;
}

/** A folder as a person types it. Spaces around it count only if a folder really has them. */
export function resolveTyped(typed: string, from: string, userHome: string): string {
  const [exact = '', trimmed = ''] = [typed, typed.trim()].map((text) => resolve(from, expandHome(text, userHome)));
  return existsSync(exact) ? exact : trimmed;
}

export function abbreviateHome(path: string, userHome: string): string {
  return `${path}/`.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path;
}

export function pathsFor(env: Env): Paths {
  const userHome = env.HOME || userInfo().homedir;
  const defaultHome = join(userHome, '.nightcap');
  const home = env.NIGHTCAP_HOME ? resolve(expandHome(env.NIGHTCAP_HOME, userHome)) : defaultHome;
  const hash = (): string => createHash('sha256').update(home).digest('hex').slice(0, 10);
  const inHome = join(home, 'sockets');
  const sockets = Buffer.byteLength(inHome) <= LONGEST_SOCKET_FOLDER ? inHome : `/tmp/nightcap-${hash()}`;
  return {
    userHome,
    home,
    runs: join(home, 'runs'),
    probes: join(home, 'probes'),
    sockets,
    keeperSocket: join(sockets, 'keeper'),
    keeperLocks: join(home, 'keeper'),
    keeperLog: join(home, 'keeper.log'),
    serviceSuffix: home === defaultHome ? '' : `-${hash()}`,
  };
}

/** Whoever can reach these folders can type into runs, so they must be the user's alone. */
export function prepareHome(paths: Paths): void {
  for (const folder of [paths.home, paths.sockets]) {
    try {
      makePrivateFolder(folder);
      chmodSync(folder, 0o700);
    } catch (error) {
      throw new NightcapError(`Nightcap cannot keep its state in ${folder}: ${fileProblem(error)}.`);
    }
  }
  if (lstatSync(paths.sockets).uid !== process.getuid?.()) {
    throw new NightcapError(`${paths.sockets} belongs to another user, so Nightcap will not use it.`);
  }
}

export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(join(folder, '/'));
