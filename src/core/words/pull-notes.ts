import { listOf } from './format.ts';

interface Pulled {
  ignoredChanged: readonly string[];
  filteredChanged: readonly string[];
  strippedChanged: readonly string[];
  otherRefs: ReadonlyArray<{ name: string; ref: string }>;
  worktreeBranches: ReadonlyArray<{ path: string; branch: string }>;
  newRepositories: ReadonlyArray<{ path: string; folder: string }>;
}

const NAMED = 5;
const NOT_ON_THE_BRANCH = 'The branch lacks those changes; applying writes them.';
const WITHOUT_FILTER = 'in clear, without its git filter, so nothing was fetched.';

export function someOf(paths: readonly string[]): string {
  const more = paths.length > NAMED ? [`${paths.length - NAMED} more`] : [];
  return listOf([...paths.slice(0, NAMED), ...more]);
}

/** What came back from a box beside the branch. */
export function notesOnPull(pulled: Pulled): string[] {
  const { ignoredChanged, filteredChanged, strippedChanged, otherRefs, worktreeBranches, newRepositories } = pulled;
  const notes: string[] = [];
  if (ignoredChanged.length > 0) {
    notes.push(`Git ignores ${someOf(ignoredChanged)}, which changed on the box. ${NOT_ON_THE_BRANCH}`);
  }
  if (filteredChanged.length > 0) {
    notes.push(
      `The box lacks the git filter for ${someOf(filteredChanged)}, which changed there. ${NOT_ON_THE_BRANCH}`,
    );
  }
  if (strippedChanged.length > 0) {
    notes.push(
      `A git filter on the box has left part of ${someOf(strippedChanged)} out of commits. ${NOT_ON_THE_BRANCH}`,
    );
  }
  return [
    ...notes,
    ...worktreeBranches.map(({ path, branch }) => `The work in the worktree ${path} is on the branch ${branch}.`),
    ...otherRefs.map(({ name, ref }) => `The box's ${name} is kept as ${ref}.`),
    ...newRepositories.map(({ path, folder }) => `The new repository ${path} waits in ${folder}.`),
  ];
}

export function noteOnChangedSince(paths: readonly string[]): string {
  return `Your own edits since it was first applied have been kept, in ${someOf(paths)}.`;
}

/** `place` is a commit, or the index. */
export function unfilteredRefusal(place: string, file: string): string {
  return `${place} holds ${file} ${WITHOUT_FILTER} Take it out there, or bring the work back unfiltered.`;
}

/** Each viewer offers its own way to go on. */
export const isUnfilteredRefusal = (message: string): boolean => message.includes(WITHOUT_FILTER);
