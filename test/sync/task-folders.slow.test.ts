import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Repository } from '../../src/platform/git.ts';
import { writeWorktreeNote } from '../../src/platform/worktree-note.ts';
import { listBoxFolders, removeBoxFolder } from '../../src/sync/index.ts';
import { startingPointOfTask } from '../../src/work/tasks/checkout.ts';
import { TaskFolder } from '../../src/work/tasks/folder.ts';
import { worktreeRootFor } from '../../src/work/tasks/place.ts';
import { NOTEBOOK, ROT13, STRIPPING, underFilter } from './filters.ts';
import { COMMITTED, makeWorld, read } from './world.ts';

/** A task's worktree beside its copy on a box, as the keeper makes it. */
async function taskOnBox(evening = 'echo out >>.gitignore; git commit -qam ignore', setup = 'true') {
  const w = makeWorld(`${COMMITTED}; ${evening}`);
  const { root: copy } = await w.send({ run: 'one' });
  const branch = 'nightcap/night';
  const root = worktreeRootFor({ home: w.box.stateFolder }, copy, branch);
  w.sh(copy, `${setup}; git worktree add -q '${root}' -b ${branch}`);
  const start = await startingPointOfTask(Repository.at(root, w.box));
  const readyAt = statSync(join(root, 'src/c')).ctimeMs;
  writeWorktreeNote(root, { run: 'one', branch, source: copy, readyAt, start });
  const options = { ...w.laptop, live: [], busy: async () => [] };
  const list = () => listBoxFolders(w.connect().channel, options);
  const remove = (folder) => removeBoxFolder(w.connect().channel, folder, options);
  return { w, copy, root, task: { cwd: root }, list, remove };
}

test("a task's worktree is listed, counted once, and removed with its copy once its work is home", async () => {
  const { w, copy, root, task, list, remove } = await taskOnBox();
  w.sh(root, 'mkdir node_modules; head -c 3000000 /dev/urandom >node_modules/m; git commit -q --allow-empty -m work');
  const before = await list();
  expect(before.map(({ path, status, bytes }) => [path, status, bytes > 3_000_000])).toEqual([
    [copy, 'not-home', false],
    [root, 'not-home', true],
  ]);
  await w.pull(task);
  for (const folder of await list()) await remove(folder);
  expect(w.sh(w.box.stateFolder, 'ls -A projects')).toBe('');
});

test("a task's worktree is removed by itself, but not with an edit made since the pull", async () => {
  const { w, copy, root, task, list, remove } = await taskOnBox();
  await w.pull(task);
  const [, folder] = await list();
  w.sh(root, 'echo late >>a');
  await expect(remove(folder)).rejects.toThrow('Only here: uncommitted changes');
  w.sh(root, 'git checkout -q a');
  await remove(folder);
  expect(w.sh(copy, 'git worktree list --porcelain; ls -A ..')).not.toContain('night-');
});

test.each([
  ['out', 'home', null],
  ['out/model', 'not-home', 'out/notes (6 bytes)'],
])("after a fetch of %s, the results that a task's removal sets aside are %s", async (fetched, status, detail) => {
  const { w, root, task, list, remove } = await taskOnBox();
  await w.pull(task);
  w.sh(root, 'mkdir out; echo model >out/model; echo notes >out/notes');
  await w.fetch(task, [fetched]);
  const path = await TaskFolder.at(root, w.box.env).remove();
  const results = (await list()).find((folder) => folder.path === path);
  expect(results).toMatchObject({ status, detail, run: 'one' });
  await remove(results).catch((error) => expect(error.message).toContain('Only here'));
  expect(existsSync(path)).toBe(status === 'not-home');
});

test('a worktree whose only change a filter guard hides from git is named, and keeps its folder', async () => {
  const w = makeWorld(`${COMMITTED}; git config filter.own.clean 'tr a-z A-Z'; echo 'secret filter=own' >.gitattributes
    echo first >secret; git add .; git commit -qm secret`);
  const sent = await w.send({ run: 'one' });
  w.sh(sent.root, 'git worktree add -q ../side -b side; cd ../side; echo edited >secret; git add -A');
  await w.pull(sent);
  expect((await w.ask(sent)).leftovers).toMatchObject([{ kind: 'worktree' }]);
  expect((await w.send({ run: 'two' })).root).toBe(`${sent.root}-2`);
});

test("a task's filtered files are home once its branch here gives them back, and no longer after an edit", async () => {
  const { w, root, task, list } = await taskOnBox(underFilter(ROT13, 'secret'));
  const stateOf = async (path) => (await list()).find((folder) => folder.path === path);
  w.sh(root, 'echo changed >secret; echo new >secret.new');
  expect(await stateOf(root)).toMatchObject({ status: 'not-home' });
  await w.pull(task);
  expect(await stateOf(root)).toMatchObject({ status: 'home' });
  w.sh(root, 'echo again >secret.new');
  expect(await stateOf(root)).toMatchObject({ status: 'not-home', detail: 'secret.new (6 bytes)' });
  await w.pull(task);
  expect(await stateOf(await TaskFolder.at(root, w.box.env).remove())).toMatchObject({ status: 'home' });
});

test.each([
  ['lacks', 'true'],
  ['has', STRIPPING],
])("a task's notebook is a result to fetch, on a box that %s the filter that strips it", async (_, setup) => {
  const { w, root, task, list } = await taskOnBox(underFilter(STRIPPING, 'notebook'), setup);
  w.sh(root, `printf '${NOTEBOOK}' >notebook; git add -A; git commit -q --allow-empty -m ran`);
  await w.pull(task);
  expect(w.sh(w.project, 'git show nightcap/night:notebook')).toBe('code\n');
  expect((await w.ask(task)).leftovers).toMatchObject([{ path: 'notebook' }]);
  // To remove the copy would remove its worktrees.
  expect((await list()).map(({ status }) => status)).toEqual(['not-home', 'not-home']);
  const { fetched, leftovers } = await w.fetch(task, ['notebook']);
  expect([read(fetched[0].folder, 'notebook'), leftovers]).toEqual([NOTEBOOK, []]);
  expect((await list())[1]).toMatchObject({ path: root, status: 'home' });
});
