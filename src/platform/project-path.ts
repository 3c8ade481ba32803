import { relative, resolve } from 'node:path';
import type { Env } from './exec.ts';
import { isWithin } from './paths.ts';

// An activated `.venv`, or direnv's `PATH_add bin`, puts a folder of the project on the PATH. A box has a PATH of its
// own, on which `python` is another program. So a run carries those folders in a variable, from its own folder.

export const PROJECT_PATH = 'NIGHTCAP_PROJECT_PATH';

/** A workspace keeps one environment at its top, which may be above the run's folder. */
const ENVIRONMENT_ABOVE = /^((?:\.\.\/)+)\.?venv\/bin$/;

/** The variable's value for a run that is started in `cwd`. Empty when no folder of its PATH is the project's. */
export function projectPathFor(path: string, cwd: string, userHome: string): string {
  const isOfProject = (folder: string): boolean => {
    const above = ENVIRONMENT_ABOVE.exec(relative(cwd, folder))?.[1] ?? '.';
    const top = resolve(cwd, above);
    return isWithin(resolve(folder), top) && !isWithin(resolve(userHome), top);
  };
  const folders = path.split(':').filter((folder) => folder.startsWith('/') && isOfProject(folder));
  return folders.map((folder) => relative(cwd, folder) || '.').join(':');
}

/** Those that the variable names, for a run in `cwd`. */
export function projectFolders(env: Env, cwd: string): string[] {
  const names = env[PROJECT_PATH]?.split(':') ?? [];
  return names.filter(Boolean).map((name) => resolve(cwd, name));
}

/** Puts those of them first that the PATH lacks. */
export function withProjectPath<Variables extends Env>(env: Variables, cwd: string): Variables {
  const path = env.PATH?.split(':') ?? [];
  const lacking = projectFolders(env, cwd).filter((folder) => !path.includes(folder));
  return lacking.length > 0 ? { ...env, PATH: [...lacking, ...path].join(':') } : env;
}
