import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EMPTY_HISTORY } from '../../src/core/model/history.ts';
import { onEarlierWork } from '../../src/keeper/queue/groundwork.ts';
import { refuseIfRepositoryWasMade } from '../../src/keeper/run/git-folder.ts';
import { spanOf } from '../../src/keeper/run/span.ts';
import { WorkKeeper } from '../../src/keeper/run/work-keeper.ts';
import { readWorktreeNote } from '../../src/platform/worktree-note.ts';
import { ownCommitsOf } from '../../src/work/merge/own-commits.ts';
import { createTasks } from '../support/tasks.ts';

/** A task whose agent is still open, as the keeper has it. */
function liveRunOf({ root, branch, base }, { project, env }) {
  const work = { start: readWorktreeNote(root).start, branch: { name: branch, base, tip: base, isCheckedOut: true } };
  const history = { ...EMPTY_HISTORY, work, worktree: { root, cwd: root, source: project } };
  const spec = { name: 'first', task: 'The first task', command: ['claude'], cwd: root, worktree: {} };
  return { spec, history, env, workFolder: root };
}

async function startOfTaskAfter(run, { project, env }) {
  const task = { after: { id: 'first', sharesProject: true }, plan: { cwd: project, worktree: {} }, arrival: null };
  return (await onEarlierWork({ find: () => ({ run }) }, task, env)).plan.worktree.from;
}

test("a task after an open one brings that one's uncommitted work into a merge, and not the user's", async () => {
  const world = await createTasks();
  const { git, write, begin, repository } = world;
  write('diary', 'private\n');
  const first = await begin('first');
  first.write('first', 'not committed yet\n');
  const next = await begin('next', { from: await startOfTaskAfter(liveRunOf(first, world), world) });
  next.write('next', 'done\n');
  const own = await ownCommitsOf(repository, await next.commit(), git('rev-parse', 'main'));
  expect(git('diff', '--name-only', 'main', own.tip)).toBe('first\nnext');
});

test.for([
  ['inside it', 'made'],
  ['in place of its own', '.'],
])('the filter of a repository that a task has made %s is never run', async ([, place]) => {
  const world = await createTasks();
  const task = await world.begin('first');
  const mark = join(world.folder, 'escaped');
  const gitDir = join(task.root, 'out');
  task.git('init', '-q', '--bare', gitDir);
  task.git('--git-dir', gitDir, 'config', 'core.bare', 'false');
  task.git('--git-dir', gitDir, 'config', 'filter.own.clean', `touch '${mark}'; cat`);
  task.write(`${place}/.git`, `gitdir: ${gitDir}\n`);
  task.write(`${place}/.gitattributes`, '* filter=own\n');

  const run = liveRunOf(task, world);
  const work = new WorkKeeper(run);
  await work.changedTests(await work.files(), 'true');
  expect.soft(existsSync(mark), 'by a round of the check').toBe(false);
  await startOfTaskAfter(run, world).catch((error) => expect(error.message).toContain('no longer a worktree'));
  expect(existsSync(mark), 'by the start of the next task').toBe(false);
});

test('the filter of a repository that a sandboxed run has made in its subfolder is never run', async () => {
  const { git, write, project, folder, env } = await createTasks();
  write('sub/old', 'old\n');
  git('add', '.');
  git('commit', '-qm', 'A subfolder');
  const cwd = join(project, 'sub');
  const spec = { name: 'run', task: 'Work', command: ['claude'], cwd, assignment: { autonomy: 'sandboxed' } };
  const history = { ...EMPTY_HISTORY, work: {} };
  const run = { spec, history, env, workFolder: cwd, record: ({ set }) => Object.assign(history.work, set) };
  const work = new WorkKeeper(run);
  await work.begin();
  refuseIfRepositoryWasMade(run);

  const mark = join(folder, 'escaped');
  git('init', '-q', cwd);
  git('-C', cwd, 'config', 'filter.own.clean', `touch '${mark}'; cat`);
  write('sub/.gitattributes', '* filter=own\n');
  write('sub/new', 'new\n');
  await work.commit(await work.files(), null);
  expect(existsSync(mark)).toBe(false);
  expect(history.work.commit).toEqual({ problem: null });
  expect((await spanOf(run, env)).repository.root).toBe(project);
  expect(existsSync(mark)).toBe(false);
  expect(() => refuseIfRepositoryWasMade(run)).toThrow('would go in place of the project');
});
