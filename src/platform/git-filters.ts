import { joined, linesOf, type Repository } from './git.ts';
import { toText } from './raw-paths.ts';

// A clean filter turns a file into what git stores: git-crypt encrypts it, and nbstripout drops a notebook's output.
// LFS is not counted as one, since it hides nothing and works in every copy. Names and paths are raw here.

/**
 * Stands in for a filter in a copy of a project. `src/sync/git/filter-guard.ts` writes it, among the hooks because no
 * agent's sandbox can write there.
 */
export const GUARD_SCRIPT = 'hooks/nightcap-filters/guard.sh';

const NOT_A_FILTER = new Set(['lfs', 'unspecified', 'unset', 'set']);

/** Such a filter's files are secrets also where it has not been set up, as in a repository that is still locked. */
export const seemsToEncrypt = (name: string): boolean => /crypt/i.test(name);

export const isGuard = (command: string | undefined): boolean => command?.includes(GUARD_SCRIPT) ?? false;

/** The command of each clean filter that is set up, by the filter's name. */
export async function cleanFilters(repository: Repository): Promise<Map<string, string>> {
  const listing = await repository.raw(['config', '-z', '--get-regexp', '^filter\\.'], '', [0, 1]);
  const commands = { clean: new Map<string, string>(), process: new Map<string, string>() };
  for (const setting of linesOf(listing, '\0')) {
    const [, name = '', kind, command = ''] = /^filter\.([^\n]+)\.(clean|process)\n(.*)$/s.exec(setting) ?? [];
    if (kind === 'clean' || kind === 'process') commands[kind].set(name, command);
  }
  // Git prefers a long-running process where there is one.
  const inForce = new Map([...commands.clean, ...commands.process]);
  return new Map([...inForce].filter(([name, command]) => command !== '' && !NOT_A_FILTER.has(name)));
}

/** Those of `paths` whose attributes name a filter, each with that name. No filter runs. */
export async function filtersOf(repository: Repository, paths: Iterable<string>): Promise<[string, string][]> {
  const input = joined(paths, '\0');
  const listing = input && (await repository.raw(['check-attr', '-z', '--stdin', 'filter'], input));
  const found: [string, string][] = [];
  for (const [, path = '', name = ''] of listing.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)) {
    if (!NOT_A_FILTER.has(name)) found.push([path, name]);
  }
  return found;
}

/** The tracked files, and the untracked ones that are not ignored. */
export async function filesOf(repository: Repository): Promise<Set<string>> {
  const listing = await repository.raw(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  return new Set(linesOf(listing, '\0'));
}

const withholds = (command: string): boolean => isGuard(command) && command.endsWith(' withhold %f');

/** Nightcap's own setting, which names a filter that it has switched off. */
const SWITCHED_OFF = 'nightcap.switchedOffFilter';

/** The settings with which git does not run a filter, and no commit of Nightcap's takes its files. */
export function switchingOff(name: string): string[] {
  const emptied = ['clean=', 'smudge=', 'process=', 'required=false'].map((setting) => `filter.${name}.${setting}`);
  return [...emptied, `${SWITCHED_OFF}=${name}`];
}

/** Those of `paths` that no commit made here may take, because their filter is not here. */
export async function withheldAmong(repository: Repository, paths: Iterable<string>): Promise<string[]> {
  const filtered = await filtersOf(repository, paths);
  if (filtered.length === 0) return [];
  const [commands, switchedOff] = await Promise.all([
    cleanFilters(repository),
    repository.raw(['config', '--get-all', SWITCHED_OFF], '', [0, 1]).then(linesOf),
  ]);
  const isMissing = (name: string): boolean => {
    if (switchedOff.includes(name)) return true;
    const command = commands.get(name);
    const doesNothing = command === undefined || /^(\S*\/)?cat\b/.test(command);
    return doesNothing ? seemsToEncrypt(name) : withholds(command);
  };
  return filtered.filter(([, name]) => isMissing(name)).map(([path]) => path);
}

/** Those of `paths` of which a commit made here may hold only a part, as it does of a notebook. */
export async function strippableAmong(repository: Repository, paths: Iterable<string>): Promise<string[]> {
  const commands = await cleanFilters(repository);
  const mayStrip = (name: string): boolean => {
    const command = commands.get(name);
    return command !== undefined && !isGuard(command) && !seemsToEncrypt(name);
  };
  const filtered = [...commands.keys()].some(mayStrip) ? await filtersOf(repository, paths) : [];
  return filtered.filter(([, name]) => mayStrip(name)).map(([path]) => path);
}

/** Every file whose changes a guard hides from git. */
export async function guardedFiles(repository: Repository): Promise<string[]> {
  const hasGuard = [...(await cleanFilters(repository)).values()].some(withholds);
  return hasGuard ? withheldAmong(repository, await filesOf(repository)) : [];
}

/** When a filter fails or is not on the PATH, git stores the file as it is, unless the filter is required. */
export async function requiringFilters(repository: Repository): Promise<Repository> {
  const names = [...(await cleanFilters(repository)).keys()];
  return repository.with({ settings: names.map((name) => `filter.${toText(name)}.required=true`) });
}
