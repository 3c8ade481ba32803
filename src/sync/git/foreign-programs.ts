import { join } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { switchingOff } from '../../platform/git-filters.ts';
import { type Inventory, keyOf } from '../state/inventory.ts';
import { isText, toText } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import { GUARD } from './filter-guard.ts';
import { withOriginalText } from './filter-script.ts';
import { LFS_STAND_IN } from './lfs.ts';
import type { Repo } from './repo.ts';

// A sandbox keeps an agent out of the project's own git folder, but not out of any other. So a program that another
// repository's settings name is foreign: git would run it outside the sandbox.

const NAMES_A_PROGRAM = '^(filter\\..*\\.(clean|process)|lfs\\.extension\\..*\\.clean|hook\\..*\\.command)$';
/** What `git config -z` prints: a setting's section, middle part, key and value. */
const SETTING = /(\w+)\.([^\n\0]*)\.(\w+)(?:\n([^\0]*))?\0/g;
const GIT_LFS = /^git-lfs (clean -- %f|filter-process)$/;

/** The settings that keep git from running what one of the repository's own settings names. */
function overridesOf(section: string, name: string, key: string, command: string): string[] {
  if (section === 'hook') return [`hook.${name}.command=true`];
  if (section === 'lfs') return switchingOff('lfs');
  if (name === 'lfs' && GIT_LFS.test(command)) return [];
  const ours = key === 'clean' && (withOriginalText(GUARD, command) ?? withOriginalText(LFS_STAND_IN, command));
  return ours ? [`filter.${name}.clean=${ours}`] : switchingOff(name);
}

/** The repository, with none of the programs that its own settings name. Those of the machine's settings still run. */
export async function distrusting(repo: Repo): Promise<Repo> {
  const listFrom = (source: string): Promise<string> =>
    repo.raw(['config', source, '--includes', '-z', '--get-regexp', NAMES_A_PROGRAM], '', [0, 1]);
  const listings = await Promise.all([listFrom('--local'), listFrom(`--file=${join(repo.gitDir, 'config.worktree')}`)]);
  const settings: string[] = [];
  for (const [, section = '', name = '', key = '', command = ''] of listings.join('').matchAll(SETTING)) {
    // No option of git's can spell such a name.
    if (name.includes('=') || !isText(name))
      throw new NightcapError(`${repo.root} has a git ${section} that Nightcap cannot switch off.`, 'refused');
    settings.push(...overridesOf(section, toText(name), key, command));
  }
  return repo.with({ settings });
}

/** For git that reads files. Only the repository that was `sent` to `copy`, with its worktrees, keeps its filters. */
export async function withoutForeignPrograms(scan: Scan, copy: string, sent: Inventory): Promise<Scan> {
  const guarded = sent.has(keyOf('repo', '')) ? join(copy, '.git') : undefined;
  const repos = new Map<string, Repo>();
  for (const [path, repo] of scan.repos) {
    // Left to find that folder itself, git could be led elsewhere by a link.
    if (repo.commonDir === guarded) repos.set(path, repo.with({ variables: { GIT_COMMON_DIR: guarded } }));
    else repos.set(path, await distrusting(repo));
  }
  return { ...scan, repos };
}
