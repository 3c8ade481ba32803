import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createAgentOffload, trustFolder } from '../support/agents/offload.ts';
import { createOffload } from '../support/offload.ts';
import { toolsIn } from '../support/tasks.ts';

const ON_BOX = ['--no-check', '--yes', '--worktree', '--on', 'vps'];

test('queued tasks share a copy on a box, and are read, pulled and merged one by one, and what git-crypt guards comes home encrypted', async () => {
  const world = await createOffload();
  const { client, env, git, write, json } = world;
  git('crypt', 'init');
  write('.gitattributes', 'key filter=git-crypt\n');
  write('key', 'PASSWORD=old\n');
  git('add', '.');
  git('commit', '-qm', 'A secret');
  write('notes', 'mine\n');
  write('.env', 'from home\n');
  const script = 'cat .env notes >first; sed s/old/new/ key >k; mv k key; echo result >built';
  const add = async (name, line) => {
    const { stdout, stderr } = await world.cli([
      'queue',
      'add',
      '--json',
      ...ON_BOX,
      '--include',
      '.env',
      '--name',
      name,
      '--',
      'sh',
      '-c',
      line,
    ]);
    expect(JSON.parse(stdout), stderr).toMatchObject({ name });
  };
  // The first stays open until the second has been added.
  await add('first', `${script}; until test -f "$HOME/go"; do sleep 0.1; done`);
  await add('second', 'echo two >second');
  await world.box.run(['touch', 'go']);
  await expect.poll(async () => (await client.list()).map(({ state }) => state)).toEqual(['finished', 'finished']);
  const [second, first] = await client.list();
  expect(first).toMatchObject({ host: 'vps', cwd: second.cwd, branch: 'nightcap/first', warnings: [] });
  expect((await json('diff', first.id)).patch).toMatch(/\+from home\n\+mine\n$/);

  expect(await json('pull', second.id)).toMatchObject({ branch: 'nightcap/second', otherRefs: [], leftBehind: [] });
  expect([git('branch', '--list', 'nightcap/first'), existsSync(second.worktree)]).toEqual(['', false]);
  expect(await client.workOnBoxes(first)).toContain('commits');

  expect(await client.previewMerges([first, second], env)).toMatchObject([
    { status: 'clean', others: [{ status: 'clean' }] },
    { status: 'clean' },
  ]);
  expect(git('cat-file', 'blob', 'nightcap/first:key')).toMatch(/^\0GITCRYPT\0/);
  expect(await json('pull', first.id)).toMatchObject({
    branch: 'nightcap/first',
    leftBehind: ['built'],
    filteredChanged: [],
  });
  await json('pull', first.id, '--include', 'built');
  for (const { id } of [first, second]) await json('merge', id);
  expect(['first', 'second', 'key', 'built'].map(world.file)).toEqual([
    'from home\nmine\n',
    'two\n',
    'PASSWORD=new\n',
    'result\n',
  ]);
  expect(git('status', '-s')).toBe(' M notes\n');
  expect(await json('box', 'folders', 'vps')).toMatchObject([
    { path: first.cwd, status: 'home' },
    { path: `${first.worktree}-results`, status: 'home' },
  ]);
  expect(await json('box', 'clean', 'vps', '--yes')).toMatchObject({ kept: [] });
});

test('a task with a fallback is offloaded, pulled into its own branch, and moved back into its worktree', async () => {
  const world = await createOffload();
  const { client, git, write, json } = world;
  write('notes', 'mine\n');
  const script = 'echo "$HOME" >>homes; git add homes; git commit -qm Mine; sleep 600';
  const here = await world.start(script, '--worktree', '--name', 'task', '--fallback', 'vps', '--setup', 'touch built');
  expect(here.fallback).toMatchObject({ status: 'ready' });
  const commits = () => git('log', '--format=%s', 'nightcap/task').match(/Mine/g)?.length;
  await expect.poll(commits).toBe(1);
  const there = await world.offload(here);
  expect(there).toMatchObject({ host: 'vps', branch: 'nightcap/task', ownWorktree: { project: world.project } });
  await expect
    .poll(async () => (await client.report(there.id)).changes)
    .toMatchObject({ files: ['homes'], commitCount: 2 });
  expect(await json('pull', there.id)).toMatchObject({ branch: 'nightcap/task' });
  expect([commits(), git('branch', '--format=%(refname:short)')]).toEqual([2, 'nightcap/task\nwork\n']);

  const back = await world.move(there, 'local');
  expect(back).toMatchObject({ host: 'local', cwd: world.project, worktree: here.worktree });
  await expect.poll(commits).toBe(3);
  // As a job, it takes turns with the new preparation of its fallback.
  await client.stop(await world.offload(back));
  await json('merge', here.id);
  expect([world.file('homes').split('\n').length > 3, git('status', '-s'), existsSync(here.worktree)]).toEqual([
    true,
    ' M notes\n',
    false,
  ]);
});

test('a task that began on a box moves back into a new worktree, and an offloaded run keeps its own diff', async () => {
  const world = await createOffload();
  const { client, env, git, write } = world;
  write('notes', 'mine\n');
  const there = await world.startOnBox('echo "$HOME" >>homes; sleep 600', { worktree: true, name: 'task' });
  await expect.poll(async () => (await client.diff(there, env)).fileCount).toBe(1);
  const back = await world.move(there, 'local');
  expect(back).toMatchObject({ host: 'local', cwd: world.project, branch: 'nightcap/task' });
  await expect.poll(() => toolsIn(back.worktree, env).read('homes')).toBe(`${world.box.home}\n${world.home}\n`);
  expect([(await client.diff(back, env)).added, git('status', '-s')]).toEqual([2, ' M notes\n']);

  const plain = await world.start('grep -q run notes || echo run >>notes; sleep 600');
  await expect.poll(() => world.file('notes')).toBe('mine\nrun\n');
  const diff = await client.diff(await world.move(plain), env);
  expect(diff).toMatchObject({ files: [{ path: 'notes', added: 1, removed: 0 }], notes: [] });
});

test.for(['claude', 'codex'])(
  "continuing brings %s's conversation and its branch home from the box",
  async (agent, context) => {
    const world = await createAgentOffload(context);
    const { client, git, json, here, there } = world;
    there.reply({ run: 'echo night >night' }, { text: 'Done on the box.' });
    here.reply({ run: 'cat night >morning' }, { text: 'Done at home.' });
    const flags = ['--agent', agent, '--task', 'Work all night', '--verify', 'test -f night'];
    const run = await client.find((await json('run', ...ON_BOX, ...flags)).id);
    await expect.poll(async () => (await world.status(run)).agent.waitingFor).toBe('trust');
    await trustFolder(world, agent, run);
    expect(await client.wait(run)).toMatchObject({ verdict: { status: 'passed' } });

    const next = await client.wait(await json('continue', run.id, 'And the morning'));
    expect(next).toMatchObject({ host: 'local', branch: run.branch });
    expect(here.requests.at(-1)).toMatch(/Work all night.*Done on the box.*And the morning/s);
    expect([git('show', `${run.branch}:morning`), (await world.status(run)).state]).toEqual(['night\n', 'stopped']);
  },
);
