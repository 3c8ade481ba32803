import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { exec } from '../../platform/exec.ts';
import { replaceFile } from '../../platform/files.ts';
import { statOf } from '../state/paths.ts';
import { commandFor, type FilterScript } from './filter-script.ts';
import type { Repo } from './repo.ts';
import { writeSettings } from './settings.ts';

/** Among the hooks, because no agent's sandbox can write there. */
const STAND_IN_FILE = 'hooks/nightcap-lfs.sh';

// Without a filter every LFS file would read as modified, and a commit would put its whole content in the history.
const STAND_IN = `# Does the work of git-lfs's two filters where it is not installed. Written by Nightcap.
set -e
store="$(dirname "$0")/../lfs/objects"
mkdir -p "$store"
file=$(mktemp "$store/../filter.XXXXXX")
trap 'rm -f "$file"' EXIT
cat >"$file"
place() { echo "$store/$(echo "$1" | cut -c1-2)/$(echo "$1" | cut -c3-4)/$1"; }
size=$(($(wc -c <"$file")))
oid=
if [ "$size" -lt 1024 ] && head -n 1 "$file" | grep -q '^version https://git-lfs'; then
  oid=$(sed -n 's/^oid sha256:\\([0-9a-f]*\\)$/\\1/p' "$file")
fi
if [ "$1" = smudge ] && [ -n "$oid" ] && [ -f "$(place "$oid")" ]; then
  cat "$(place "$oid")"
elif [ "$1" = smudge ] || [ -n "$oid" ] || [ "$size" = 0 ]; then
  cat "$file"
else
  oid=$( (sha256sum 2>/dev/null || shasum -a 256) <"$file" | cut -c1-64)
  [ -n "$oid" ]
  mkdir -p "$(dirname "$(place "$oid")")"
  mv "$file" "$(place "$oid")"
  printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize %s\\n' "$oid" "$size"
fi
`;

export const LFS_STAND_IN: FilterScript = { file: STAND_IN_FILE, text: STAND_IN };

export function lfsFile(repo: Repo, hash: string): string {
  return join(repo.commonDir, 'lfs', 'objects', hash.slice(0, 2), hash.slice(2, 4), hash);
}

export function lfsObjects(repo: Repo): [hash: string, value: string][] {
  const inside = (folder: string): string[] =>
    statOf(folder)?.isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];
  return inside(join(repo.commonDir, 'lfs', 'objects'))
    .flatMap(inside)
    .flatMap(inside)
    .flatMap((file) => {
      const hash = /\/([0-9a-f]{64})$/.exec(file)?.[1];
      return hash ? [[hash, `644 ${hash} ${statOf(file)?.size ?? 0}`]] : [];
    });
}

export async function enableLfs(repo: Repo): Promise<void> {
  const installed = (await exec('git', ['lfs', 'version'], { env: repo.context.env })).code === 0;
  if (!installed) replaceFile(join(repo.commonDir, STAND_IN_FILE), STAND_IN);
  const filter = (way: string): string => (installed ? `git-lfs ${way} -- %f` : commandFor(LFS_STAND_IN, way));
  await writeSettings(repo, [
    ['filter.lfs.clean', filter('clean')],
    ['filter.lfs.smudge', filter('smudge')],
    ['filter.lfs.process', installed ? 'git-lfs filter-process' : null],
    ['filter.lfs.required', 'true'],
  ]);
}
