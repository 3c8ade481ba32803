import { join } from 'node:path';
import { readIndex } from '../git/index-file.ts';
import type { Repo } from '../git/repo.ts';
import { fileKey, type Inventory, keyOf } from '../state/inventory.ts';
import { withPlainGit } from './check-out.ts';

// Until the box has heard what a project holds, it guesses that the files and the index are those of the last commit.

interface GuessedFile {
  path: string;
  /** The keys in an inventory of the file, and of its entry in the index. */
  key: string;
  indexKey: string;
  /** The value of that entry. */
  staged: string;
}

export interface Guess {
  index: Inventory;
  files: GuessedFile[];
}

export const noGuess = (): Guess => ({ index: new Map(), files: [] });

/**
 * Writes a commit's files below `folder`, and gives `repo` the index for them. A link becomes a plain file, and a
 * submodule an empty folder. Git fails at a name that it finds unsafe, or that the disk takes for another's.
 * `onListed` hears early what is being written.
 */
export function writeGuess(
  repo: Repo,
  folder: string,
  commit: string,
  onListed: (guess: Guess) => void,
): Promise<void> {
  return withPlainGit(repo, folder, async (plain) => {
    const git = plain.with({ variables: { GIT_INDEX_FILE: join(repo.gitDir, 'index') } });
    await git.raw(['read-tree', commit]);
    const steps = [git.raw(['checkout-index', '--all']), listGuess(git).then(onListed)];
    // After a failure the folder is removed, so git must have stopped writing there.
    await Promise.allSettled(steps);
    await Promise.all(steps);
  });
}

async function listGuess(git: Repo): Promise<Guess> {
  const guess = noGuess();
  for (const { path, value: staged } of await readIndex(git, 'sha1')) {
    const indexKey = keyOf('index', '', path);
    guess.index.set(indexKey, staged);
    guess.files.push({ path, key: fileKey(path), indexKey, staged });
  }
  return guess;
}
