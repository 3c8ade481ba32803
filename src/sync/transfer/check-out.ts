import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { linesOf } from '../../platform/git.ts';
import { startPhase } from '../context.ts';
import { withScratch } from '../git/index-file.ts';
import type { Repo } from '../git/repo.ts';

/** These rules outrank the project's and the user's, so that git converts nothing and starts no filter. */
const AS_STORED = '* -text -filter -ident !working-tree-encoding\n';
const SETTINGS = ['core.fsync=none', 'core.splitIndex=false', 'core.symlinks=false'];

/** Lends `work` a repository in `folder` that has the objects of `repo`, and none of its settings, hooks or index. */
export function withPlainGit<Result>(
  repo: Repo,
  folder: string,
  work: (git: Repo) => Promise<Result>,
): Promise<Result> {
  startPhase(repo.context, 'writing');
  return withScratch(repo.context, (gitDir) => {
    for (const name of ['refs', 'info']) mkdirSync(join(gitDir, name));
    writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/none\n');
    writeFileSync(join(gitDir, 'info', 'attributes'), AS_STORED);
    const variables = { GIT_DIR: gitDir, GIT_OBJECT_DIRECTORY: join(repo.commonDir, 'objects') };
    return work(repo.with({ root: folder, variables, settings: SETTINGS }));
  });
}

/**
 * Has git write new files below `folder`, at half the cost of doing it here. Returns those that it wrote, none of them
 * executable. Git passes over a name that it finds unsafe, and fails at one that the disk takes for another's.
 */
export function checkOut(repo: Repo, folder: string, files: { path: string; blob: string }[]): Promise<string[]> {
  return withPlainGit(repo, folder, async (git) => {
    const entries = files.map(({ path, blob }) => `100644 ${blob}\t${path}\0`);
    await git.raw(['update-index', '-z', '--index-info'], entries.join(''));
    const taken = await git.raw(['ls-files', '-z']);
    await git.raw(['checkout-index', '--all']);
    return linesOf(taken, '\0');
  });
}
