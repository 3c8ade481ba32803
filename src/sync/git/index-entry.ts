import { SUBMODULE_MODE } from '../../platform/git.ts';

// The index travels as a listing, because its file's format varies with git's version and settings.

export const FLAGS = { skipWorktree: 'S', assumeUnchanged: 'A', intentToAdd: 'N' };

/** A path has one, or during a conflict one for each side. */
export interface IndexEntry {
  mode: string;
  id: string;
  stage: string;
  /** The letters of `FLAGS`. */
  flags: string;
}

/** Reads a path's value in an inventory. */
export function indexEntriesOf(value: string | null | undefined): IndexEntry[] {
  if (!value) return [];
  return value.split('\n').map((line) => {
    const [mode = '', id = '', stage = '', flags = ''] = line.split(' ');
    return { mode, id, stage, flags };
  });
}

export const isIntended = ({ flags }: IndexEntry): boolean => flags.includes(FLAGS.intentToAdd);

/** A submodule's commit is in another repository, and a file that is only about to be added has no content yet. */
export const hasBlob = (entry: IndexEntry): boolean => entry.mode !== SUBMODULE_MODE && !isIntended(entry);
