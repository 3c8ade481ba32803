import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prepareTask } from '../../src/client/queue/prepare-task.ts';
import { startPushServer } from '../support/push-server.ts';
import { queueOf, until } from '../support/queue.ts';
import { createSandbox } from '../support/sandbox.ts';
import { createRepositoryIn } from '../support/tasks.ts';

// The slow files beside this one have the simulated Mac, the real agents and boxes.

test('tasks run in turn with no viewer and a killed keeper, and those after a failure are skipped', async () => {
  const sandbox = createSandbox();
  const { add, queue, task, expectStages, storedSecrets, notes } = queueOf(sandbox);
  const first = await add('first', `echo first >> order; ${until('go')}`);
  expect(first).toMatchObject({ name: 'first', status: 'running', runId: first.id });
  await add('fails', 'echo fails >> order; exit 1');
  await add('dependant', 'echo dependant >> order', '--after', 'fails');
  await add('secret', 'echo "$TOKEN" >> order', '--env', 'TOKEN=made-up', '--after', 'FIRST');
  await add('unwanted', 'echo unwanted >> order');
  await add('orphan', 'echo orphan >> order', '--after', 'unwanted');
  await expect(add('secret', 'true')).rejects.toThrow('is in use');
  await expect(queue('move', 'dependant')).rejects.toThrow('“dependant” has to come after “fails”');
  await queue('move', 'secret', '--before', 'fails');
  expect(await queue('rm', 'unwanted')).toMatchObject({ pausedTasks: ['orphan'] });
  expect(notes.at(-1)).toBe('“orphan” was to come after it, and is paused until you resume it.');
  const { stdout } = await sandbox.cli(['queue', 'ls', '--json']);
  expect(JSON.parse(stdout).map(({ name, status, runId }) => [name, status, runId])).toEqual([
    ['first', 'running', first.id],
    ['secret', 'waiting', null],
    ['fails', 'waiting', null],
    ['dependant', 'waiting', null],
    ['orphan', 'paused', null],
  ]);
  await expect.poll(() => sandbox.file('order')).toBe('first\n');

  process.kill(sandbox.keeperPid(), 'SIGKILL');
  writeFileSync(join(sandbox.project, 'go'), '');
  await expectStages({ first: 'done', secret: 'done', fails: 'failed', dependant: 'skipped', orphan: 'paused' });
  expect(sandbox.file('order')).toBe('first\nmade-up\nfails\n');
  const skipped = { runId: null, reason: 'It was to come after “fails”, which failed.' };
  expect(await task('dependant')).toMatchObject(skipped);
  expect(storedSecrets()).toEqual([(await task('orphan')).id]);
  await expect(sandbox.client.uninstall({ boxes: false })).rejects.toThrow('remove the 1 queued task');
});

test('the checklist of a task says that it starts from the branch of the one before it', async () => {
  const sandbox = createSandbox();
  createRepositoryIn(sandbox).write('a', 'uncommitted');
  const { add, queue } = queueOf(sandbox);
  await queue('pause');
  await add('first', 'true', '--worktree');
  const { client, project, env } = sandbox;
  const second = await prepareTask(client, { command: ['true'], cwd: project, from: project, env }, { after: 'first' });
  const [{ message }] = await client.check(second, { only: ({ id }) => id === 'worktree' });
  expect(message).toContain('It starts from the work of “first”');
});

test('adding a task shows only the checks that need attention, and a failing heartbeat shows while it waits', async () => {
  const [sandbox, push] = [createSandbox(), await startPushServer()];
  const { queue, notes } = queueOf(sandbox);
  await sandbox.cli(['alerts', 'add', 'heartbeat'], { input: `${push.url}/ping` });
  push.status = 404;
  await queue('add', '--yes', '--cwd', sandbox.project, '--name', 'late', '--at', '3h', '--', 'true');
  expect(notes[0]).toMatch(/^(warn|unknown) /m);
  expect(notes[0]).not.toMatch(/^(pass|skip) /m);
  expect(notes[0]).toMatch(/^note .*not kept in git/m);

  const warnings = async () => (await queue('limits')).warnings;
  await expect.poll(warnings).toEqual([expect.stringContaining('The heartbeat is not getting through')]);
  await queue('ls');
  expect(notes.at(-1)).toContain('The heartbeat is not getting through');
  await queue('rm', 'late');
  await expect.poll(warnings).toEqual([]);
});
