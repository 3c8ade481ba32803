import { fileKey, type Inventory, isRegularFile, modeIn } from '../state/inventory.ts';
import { parentOf } from '../state/paths.ts';
import type { Guess } from './guess.ts';

/** What the umask leaves to the files that git writes, in octal. A folder gets the `executable` one. */
export interface Modes {
  plain: string;
  executable: string;
}

/** A guessed file that needs another mode, or may have other bytes than the wanted `value` describes. */
export interface InexactFile {
  path: string;
  key: string;
  value: string;
  writtenMode: string;
  hasRightBytes: boolean;
}

/**
 * Tells, without reading any, which guessed files are exactly as `wanted`: their blob is still staged, and the laptop
 * has found its very bytes in the file. `exact` also holds their folders, and the whole guessed index.
 */
export function sortGuess(
  guess: Guess,
  wanted: Inventory,
  unlikeStaged: Set<string> | undefined,
  modes: Modes,
): { exact: Inventory; inexact: InexactFile[] } {
  const exact = new Map(guess.index);
  const inexact: InexactFile[] = [];
  const usualFolder = `folder ${modes.executable}`;
  let lastFolder = '';
  for (const { path, key, indexKey, staged } of guess.files) {
    const value = wanted.get(key) ?? '';
    const writtenMode = staged.startsWith('100755') ? modes.executable : modes.plain;
    const isStillStaged = staged.startsWith('100') && wanted.get(indexKey) === staged;
    const hasRightBytes = isStillStaged && unlikeStaged?.has(path) === false && isRegularFile(value);
    if (!hasRightBytes || modeIn(value) !== writtenMode) {
      inexact.push({ path, key, value, writtenMode, hasRightBytes });
      continue;
    }
    const folder = parentOf(path);
    if (folder !== lastFolder && wanted.get(fileKey(folder)) === usualFolder) exact.set(fileKey(folder), usualFolder);
    lastFolder = folder;
    exact.set(key, value);
  }
  return { exact, inexact };
}
