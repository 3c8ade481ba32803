import { NightcapError } from '../../core/errors.ts';
import { isPortableSetting } from '../git/settings.ts';
import { branchIn } from '../state/changes.ts';
import {
  contentOf,
  type Delta,
  FILE_VALUE,
  fileKey,
  type Inventory,
  isFolder,
  type Kind,
  keyOf,
  partsOf,
  patched,
} from '../state/inventory.ts';
import { folded, isProjectPath, isText, parentOf, shown } from '../state/paths.ts';

export const OBJECT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;
const INDEX_LINE = /^(?:100644|100755|120000|160000) [0-9a-f]{40,64} [0-3] [SAN]*$/;

// Most of a project's entries have these forms, which are quick to recognise. No name in them begins with a dot.
const USUAL_FILE_KEY = /^file\0\0[\w-][\w.-]*(?:\/[\w-][\w.-]*)*$/;
const USUAL_INDEX_KEY = /^index\0\0[\w-][\w.-]*(?:\/[\w-][\w.-]*)*$/;

export function isRefName(name: string): boolean {
  return (
    /^refs\/(?:heads|tags|remotes|notes)\/./.test(name) &&
    !/[\0- \x7f~^:?*[\\\u0100-\uffff]|\.\.|@\{|\/[./]|\.lock(?:\/|$)|[./]$/.test(name)
  );
}

function isRef(name: string, value: string): boolean {
  if (name !== 'HEAD' && !isRefName(name)) return false;
  if (OBJECT_ID.test(value)) return true;
  // Only HEAD, and a remote's own HEAD, may name another ref.
  const target = branchIn(value);
  if (target === undefined || !isRefName(target)) return false;
  if (name === 'HEAD') return target.startsWith('refs/heads/');
  return name.startsWith('refs/remotes/') && target.startsWith('refs/remotes/');
}

const RULES: Record<Kind, (name: string, value: string) => boolean> = {
  file: (name, value) =>
    isProjectPath(name) && (!!contentOf(value) || /^(?:link [^\0]+|folder 7[0-7]{2})$/.test(value)),
  repo: (name, value) => name === '' && /^sha(?:1|256)$/.test(value),
  ref: isRef,
  index: (name, value) => isProjectPath(name) && value.split('\n').every((line) => INDEX_LINE.test(line)),
  stash: (name, value) => OBJECT_ID.test(name) && /^\d+ [^\0\n]*$/.test(value),
  shallow: (name) => OBJECT_ID.test(name),
  lfs: (name, value) => contentOf(value)?.hash === name,
  config: isPortableSetting,
  exclude: (name) => name === '',
};

function isSound(inventory: Inventory, key: string, value: string): boolean {
  const { kind, repo, name } = partsOf(key);
  if (!Object.hasOwn(RULES, kind) || keyOf(kind, repo, name) !== key || !RULES[kind](name, value)) return false;
  const isRealFolder = (path: string): boolean => path === '' || isFolder(inventory.get(fileKey(path)));
  if (kind === 'file') return repo === '' && isRealFolder(parentOf(name));
  if (kind === 'repo') return isRealFolder(repo) && isText(repo) && inventory.has(keyOf('ref', repo, 'HEAD'));
  return inventory.has(keyOf('repo', repo));
}

function checkEntry(inventory: Inventory, key: string, value: string): void {
  if (isSound(inventory, key, value)) return;
  const entry = shown(key.replace(/\0+/g, ' ').slice(0, 200));
  throw new NightcapError(`The other machine sent something that is not safe to write: ${entry}.`, 'refused');
}

/** Nothing that the other machine describes is acted on before it has passed here. `sound` are entries of ours. */
export function validate(inventory: Inventory, sound?: Inventory): Inventory {
  let soundFolder: string | undefined;
  const hasTopRepo = inventory.has(keyOf('repo', ''));
  inventory.forEach((value, key) => {
    if (hasTopRepo && sound?.get(key) === value) return;
    if (hasTopRepo && USUAL_INDEX_KEY.test(key) && INDEX_LINE.test(value)) return;
    const isUsualFile = USUAL_FILE_KEY.test(key) && FILE_VALUE.test(value);
    if (isUsualFile && parentOf(key) === soundFolder) return;
    checkEntry(inventory, key, value);
    if (isUsualFile) soundFolder = parentOf(key);
  });
  return inventory;
}

/** The same for changes to an inventory that has passed. Other entries rest only on folders, repositories and HEADs. */
export function validPatch(valid: Inventory, delta: Delta): Inventory {
  const inventory = patched(valid, delta);
  for (const [key] of delta) {
    const value = inventory.get(key);
    const { kind, name } = partsOf(key);
    const losesFolder = kind === 'file' && isFolder(valid.get(key)) && !isFolder(value);
    const losesRepo = value === undefined && (kind === 'repo' || (kind === 'ref' && name === 'HEAD'));
    if (losesFolder || losesRepo) return validate(inventory);
    if (value !== undefined) checkEntry(inventory, key, value);
  }
  return inventory;
}

/** Why a Mac's disk cannot take these changes, if it cannot. */
export function macDiskProblem(wanted: Inventory, changes: Delta): string | undefined {
  const changed = new Set(changes.map(([key]) => key));
  const seen = new Map<string, string>();
  for (const [key, value] of wanted) {
    const { kind, name } = partsOf(key);
    if (kind !== 'file' && kind !== 'ref') continue;
    if (changed.has(key) && !isText(name)) return `${shown(name)} is not a name that this disk can hold`;
    const twin = seen.get(folded(key));
    seen.set(folded(key), key);
    if (twin === undefined || (isFolder(value) && isFolder(wanted.get(twin)))) continue;
    if (changed.has(key) || changed.has(twin)) {
      return `${shown(partsOf(twin).name)} and ${shown(name)} are the same name on this disk`;
    }
  }
  return undefined;
}
