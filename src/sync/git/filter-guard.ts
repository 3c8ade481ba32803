import { constants, copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { joined } from '../../platform/git.ts';
import { cleanFilters, GUARD_SCRIPT, isGuard } from '../../platform/git-filters.ts';
import { contentOf, fileKey, type Inventory, keyOf } from '../state/inventory.ts';
import { below, onDisk, parentOf, statOf } from '../state/paths.ts';
import { commandFor, type FilterScript } from './filter-script.ts';
import type { RepoFilters } from './filters.ts';
import { indexEntriesOf } from './index-entry.ts';
import { type Repo, readIfThere } from './repo.ts';
import { readSettings, writeSettings } from './settings.ts';

/** The filters of a project that is being copied. */
export interface Filters {
  repos: RepoFilters[];
  /** The filters without which the user lets the copy commit a changed file. */
  unfiltered?: string[];
}

// A filter that merely failed would stop `git diff`, `git stash` and `git commit -a` for the rest of the night.
const SCRIPT = `# Stands in for a git filter that this copy of the project lacks. Written by Nightcap.
#   withhold PATH   gives git the version that it has already, so that no commit holds the file unfiltered
#   pass PATH       does so only while the file is as it was sent
#   smudge PATH     gives the file back as it was, where git would write its filtered version
set -e
mode=$1
path=$2
id_of() { git hash-object --no-filters "$@"; }
sent_as() { printf '%s/sent/%s/%s' "$(dirname "$0")" "$1" "$path"; }
edited_as() { printf '%s/nightcap-edited-%s' "$(git rev-parse --git-dir)" "$(printf '%s %s' "$1" "$path" | id_of --stdin)"; }
tracked() { git rev-parse -q --verify ":0:$path" || git rev-parse -q --verify "HEAD:$path"; }
is_unchanged() {
  [ "$1" = "$blob" ] || { [ -f "$(sent_as "$blob")" ] && [ "$1" = "$(id_of -- "$(sent_as "$blob")")" ]; }
}
say() { printf 'Nightcap: %s is under a git filter that this copy lacks, so it must not be committed here. %s\\n' "$path" "$1" >&2; }

if [ "$mode" = withhold ]; then
  content=$(id_of --stdin)
  if ! blob=$(tracked); then
    say "Keep the file, and add the others without it, as in: git add -A -- ':!$path'"
    exit 1
  fi
  edited=$(edited_as "$blob")
  rm -f "$edited" 2>/dev/null || true
  if ! is_unchanged "$content"; then
    say 'Git leaves your change in the file and out of commits, and the user gets it from there.'
    # Git sees no change, so a stash or a reset would drop it. In a sandbox this can fail, and so would they.
    (set -C; umask 077; cat "./$path" >"$edited" || rm -f "$edited") 2>/dev/null || true
  fi
  exec git cat-file blob "$blob"
fi

input=$(mktemp "\${TMPDIR:-/tmp}/nightcap.XXXXXX")
trap 'rm -f "$input"' EXIT
cat >"$input"
content=$(id_of -- "$input")
if [ "$mode" = pass ]; then
  if blob=$(tracked) && is_unchanged "$content"; then git cat-file blob "$blob"; else cat "$input"; fi
elif [ -f "$(edited_as "$content")" ]; then
  cat "$(edited_as "$content")"
elif [ -f "$(sent_as "$content")" ]; then
  cat "$(sent_as "$content")"
else
  cat "$input"
fi
`;

export const GUARD: FilterScript = { file: GUARD_SCRIPT, text: SCRIPT };

const RULES_BEGIN = '# Begin of the rules that Nightcap keeps for filters';
const RULES_END = '# End of the rules that Nightcap keeps for filters';
/** Git tries every rule on every file. */
const MOST_FILES_NAMED = 2000;

const guardFolder = (repo: Repo): string => dirname(join(repo.commonDir, GUARD_SCRIPT));

export const hasGuard = (repo: Repo): boolean => statOf(guardFolder(repo)) !== undefined;

/**
 * Sees to it that no commit in a copy of a repository, whoever makes it, holds a file that should have gone through a
 * filter. The copy's files must be as in `inventory`. A filter that this machine has is used, and no longer optional.
 */
export async function guardFilters(repo: Repo, path: string, inventory: Inventory, filters?: Filters): Promise<void> {
  const wanted = filters?.repos.find((each) => each.repo === path);
  if (!wanted && !hasGuard(repo)) return;
  clearGuardFiles(repo);
  if (wanted) {
    mkdirSync(guardFolder(repo), { recursive: true, mode: 0o700 });
    writeFileSync(join(repo.commonDir, GUARD_SCRIPT), SCRIPT);
    keepSentFiles(repo, wanted, inventory);
  }
  writeRules(repo, wanted ? rulesFor(wanted) : []);
  await configure(repo, wanted?.names ?? [], filters?.unfiltered ?? []);
}

function clearGuardFiles(repo: Repo): void {
  rmSync(guardFolder(repo), { recursive: true, force: true });
  for (const name of hiddenEdits(repo)) rmSync(join(repo.gitDir, name), { force: true });
}

/** The guard's copies of changed files, which git takes for unchanged. */
export const hiddenEdits = (repo: Repo): string[] =>
  readdirSync(repo.gitDir).filter((name) => name.startsWith('nightcap-edited-'));

function keepSentFiles(repo: Repo, { repo: path, files }: RepoFilters, inventory: Inventory): void {
  for (const [name] of files) {
    // The inventory has been validated, so what it has is a safe path to a regular file.
    const [staged] = indexEntriesOf(inventory.get(keyOf('index', path, name)));
    const isFile = contentOf(inventory.get(fileKey(below(path, name)))) && statOf(onDisk(repo.root, name))?.isFile();
    if (!staged || !isFile) continue;
    const folder = join(guardFolder(repo), 'sent', staged.id);
    mkdirSync(onDisk(folder, parentOf(name)), { recursive: true });
    copyFileSync(onDisk(repo.root, name), onDisk(folder, name), constants.COPYFILE_FICLONE);
  }
}

/** Each file is also named, so that it stays guarded on a branch that lacks the project's own rule for it. */
function rulesFor({ rules, files }: RepoFilters): string[] {
  const named = files.length <= MOST_FILES_NAMED ? files : [];
  return [...new Set(rules), ...named.map(([path, name]) => `${patternFor(path)} filter=${name}`)];
}

/** The pattern that matches this path alone, quoted as in C. */
function patternFor(path: string): string {
  const literal = path.replace(/[\\*?[]/g, '\\$&');
  const inOctal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `"/${literal.replace(/[^ -~]|["\\]/g, inOctal)}"`;
}

/** Other rules stay, such as those of a set-up command. */
function writeRules(repo: Repo, rules: string[]): void {
  const file = join(repo.commonDir, 'info', 'attributes');
  const others = readIfThere(file).replace(new RegExp(`${RULES_BEGIN}\n.*${RULES_END}\n`, 's'), '');
  const own = rules.length > 0 ? joined([RULES_BEGIN, ...rules, RULES_END]) : '';
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, own + others, 'latin1');
}

async function configure(repo: Repo, names: string[], unfiltered: string[]): Promise<void> {
  const [commands, settings] = await Promise.all([cleanFilters(repo), readSettings(repo)]);
  const guard = (way: string): string => commandFor(GUARD, `${way} %f`);
  const changes: [string, string | null][] = [];
  for (const name of new Set([...names, ...commands.keys()])) {
    const set = (key: string, value: string | null): void => void changes.push([`filter.${name}.${key}`, value]);
    const command = commands.get(name);
    if (!names.includes(name)) {
      if (isGuard(command)) for (const key of ['clean', 'smudge', 'required']) set(key, null);
      continue;
    }
    set('required', 'true');
    if (command === undefined || isGuard(command)) {
      set('clean', guard(unfiltered.includes(name) ? 'pass' : 'withhold'));
      set('smudge', guard('smudge'));
    } else if (!settings.has(`filter.${name}.smudge`)) {
      // A required filter needs both halves.
      set('smudge', 'cat');
    }
  }
  await writeSettings(repo, changes);
}
