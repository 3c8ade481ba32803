import { cpSync, existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readIfPresent } from '../../../platform/files.ts';
import type { Unpacking } from '../../configuration/unpacking.ts';
import { HEADLESS, parse } from '../args.ts';

const INSTRUCTIONS = 'CLAUDE.md';
const FOLDERS = ['rules', 'skills', 'commands', 'agents'].map((name) => `.claude/${name}`);
/** Holds the path of the copy in the project. */
const COPY_RECORD = 'added-folder';
const APPEND = '--append-system-prompt';

/** In the git folder it is no part of the work, and never comes home. */
export function addedFolderOf({ destination: { places } }: Unpacking): string {
  return join(places.root, '.git', `nightcap-${basename(places.folder)}`);
}

/**
 * The flags that load the user's instructions and skills. Claude Code loads them from a folder that is added to its
 * session. It asks at every start about one that lies outside the project that the user has trusted.
 */
export function flagsForInstructions(unpacking: Unpacking): string[] {
  const { configuration, destination } = unpacking;
  unpacking.tellWhatStayed([INSTRUCTIONS]);
  const present = [INSTRUCTIONS, ...FOLDERS].filter((name) => existsSync(unpacking.path(name)));
  if (present.length === 0) return [];
  if (parse(destination.args).has(HEADLESS)) return ['--add-dir', destination.places.folder];
  if (!configuration.origin.isRepository) return withoutAddedFolder(unpacking, present);
  const copy = addedFolderOf(unpacking);
  unpacking.save(COPY_RECORD, copy);
  for (const name of present) cpSync(unpacking.path(name), join(copy, name), { recursive: true });
  return ['--add-dir', copy];
}

function withoutAddedFolder(unpacking: Unpacking, present: readonly string[]): string[] {
  const canAppend =
    present.includes(INSTRUCTIONS) && !parse(unpacking.destination.args).has(`${APPEND} ${APPEND}-file`);
  const left = present.filter((name) => name !== INSTRUCTIONS || !canAppend);
  if (left.length > 0) unpacking.staysBehind.push(`your ${left.join(', ')} (the project is not in git)`);
  return canAppend ? [`${APPEND}-file`, unpacking.path(INSTRUCTIONS)] : [];
}

export function removeAddedFolder(folder: string): void {
  const copy = readIfPresent(join(folder, COPY_RECORD));
  if (copy?.endsWith(`/.git/nightcap-${basename(folder)}`)) rmSync(copy, { recursive: true, force: true });
}
