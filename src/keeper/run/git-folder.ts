import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { isSandboxed } from '../../core/model/assignment.ts';
import type { StoredRun } from '../store/stored-run.ts';

/** A sandboxed run began in a subfolder of a repository, and that subfolder has a `.git` now. */
export function hasMadeRepository({ spec, history }: StoredRun): boolean {
  const beganInSubfolder = Boolean(history.work.start?.folder);
  return beganInSubfolder && isSandboxed(spec.assignment) && existsSync(join(spec.cwd, '.git'));
}

/** An offload would take that repository for the project, and leave the rest behind. */
export function refuseIfRepositoryWasMade(run: StoredRun): void {
  if (!hasMadeRepository(run)) return;
  const { name, cwd } = run.spec;
  const why = `it has made a git repository in ${cwd}, which would go in place of the project`;
  throw new NightcapError(`"${name}" cannot be moved: ${why}. Move that folder's .git away first.`, 'refused');
}

/**
 * The folder from which a run's repository is looked for. It leads past one that the run has made, whose settings can
 * name any program for git to start outside the sandbox.
 */
export function gitFolderOf(run: StoredRun): string {
  if (!hasMadeRepository(run)) return run.workFolder;
  const upToRoot = (run.history.work.start?.folder ?? '').replace(/[^/]+/g, '..');
  return join(realpathSync.native(run.spec.cwd), upToRoot);
}
