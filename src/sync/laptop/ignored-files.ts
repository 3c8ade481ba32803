import { basename, join } from 'node:path';
import { among } from '../../core/model/project.ts';
import { isCacheByName } from '../../platform/caches.ts';
import { linesOf } from '../../platform/git.ts';
import { type Repo, repoAt } from '../git/repo.ts';
import { statOf, toRaw, toText } from '../state/paths.ts';

/** Paths from the project's root, submodules included. A folder that is ignored as a whole is one entry. */
export interface IgnoredFiles {
  ignored: string[];
  /** Those that a `.worktreeinclude` names. */
  listed: string[];
  /** Those that the project probably needs: the listed ones, and those with the name of a secret or a setting. */
  likelyNeeded: string[];
}

const INCLUDE_FILE = '.worktreeinclude';

const LIKELY_NEEDED = [
  /^(\.env(rc|[._-].+)?|.+\.env|\.flaskenv|\.dev\.vars(\..+)?)$/i,
  /^\.(npmrc|yarnrc\.yml|pypirc|secrets|tool-versions|mcp\.json)$/i,
  /^((master|development|test)\.key|.+\.tfvars|(secrets?|credentials)\.\w+|.+\.secret\.exs)$/i,
  /^(local[._]settings\.\w+|settings_local\.py|database\.yml|appsettings\.Development\.json)$/i,
  /^(.+\.local\.(json|ya?ml|toml|md|[cm]?[jt]s|php)|.+\.override\.ya?ml)$/i,
];

const hasLikelyName = (path: string): boolean => LIKELY_NEEDED.some((pattern) => pattern.test(basename(path)));

/** Worth copying into a worktree on the same Mac, but built for that Mac. The set-up makes the box's own. */
const isBuiltHere = (path: string): boolean =>
  path.split('/').some((name) => isCacheByName(name) || /^(venv|target|\.build)$/.test(name));

export async function ignoredFilesIn(repo: Repo): Promise<IgnoredFiles> {
  const [entries, matches, submodules] = await Promise.all([
    untrackedMatching(repo, '--exclude-standard'),
    statOf(join(repo.root, INCLUDE_FILE))?.isFile() ? untrackedMatching(repo, `--exclude-from=${INCLUDE_FILE}`) : [],
    submodulesOf(repo),
  ]);
  const ignored = entries.map(withoutSlash);
  const named = matches.map(withoutSlash);
  // Either list may have a whole folder where the other has a file in it.
  const inBoth = [...named.filter(among(ignored)), ...ignored.filter(among(named))];
  const listed = inBoth.filter((path) => !isBuiltHere(path));
  const likely = entries.filter((path) => !path.endsWith('/') && hasLikelyName(path));
  const found: IgnoredFiles = { ignored, listed, likelyNeeded: [...listed, ...likely] };

  for (const path of submodules) {
    const submodule = repoAt(repo.context, repo.root, toRaw(path));
    if (!submodule) continue;
    const inside = await ignoredFilesIn(submodule);
    for (const key of ['ignored', 'listed', 'likelyNeeded'] as const)
      found[key] = found[key].concat(inside[key].map((name) => join(path, name)));
  }
  return { ...found, likelyNeeded: [...new Set(found.likelyNeeded)].sort() };
}

const withoutSlash = (path: string): string => path.replace(/\/$/, '');

async function listFiles(repo: Repo, ...options: string[]): Promise<string[]> {
  return linesOf(toText(await repo.raw(['ls-files', '-z', ...options])), '\0');
}

/** A folder that matches as a whole ends with a slash, and is not searched. */
async function untrackedMatching(repo: Repo, patterns: string): Promise<string[]> {
  const entries = await listFiles(repo, '--others', '--ignored', '--directory', patterns);
  // Git also lists a folder that merely holds nothing else, just before its files.
  return entries.filter((path, index) => !(path.endsWith('/') && entries[index + 1]?.startsWith(path)));
}

export async function submodulesOf(repo: Repo): Promise<string[]> {
  const gitlinks = (await listFiles(repo, '--stage')).filter((entry) => entry.startsWith('160000'));
  return gitlinks.map((entry) => entry.slice(entry.indexOf('\t') + 1));
}
