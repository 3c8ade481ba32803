import { expect, test } from 'vitest';
import { createSandbox } from '../support/sandbox.ts';
import { createRepositoryIn } from '../support/tasks.ts';

test('a start that fails at once shows its last lines and exits with 1, and a quick success is none', async () => {
  const { cli, client } = createSandbox();
  const run = (name, ...words) => cli(['run', '--yes', '--name', name, ...words]);
  const missing = ['--', process.execPath, 'no-such-file.js'];
  const [failed, quick, asJson, unchecked] = await Promise.all([
    run('failed', '--', 'sh', '-c', 'echo No such file >&2; exit 3'),
    run('quick', '--', 'true'),
    run('json', '--json', ...missing),
    run('unchecked', '--no-check', ...missing),
  ]);
  expect(failed).toMatchObject({ code: 1, stdout: '' });
  expect(failed.stderr).toMatch(/did not stay up\. The command exited with status 3\..*\n {2}No such file\n$/);
  expect([quick.code, quick.stdout]).toEqual([0, expect.stringMatching(/^Started quick/)]);
  expect([asJson.code, JSON.parse(asJson.stdout).name]).toEqual([0, 'json']);
  expect([unchecked.code, unchecked.stdout]).toEqual([0, expect.stringMatching(/^Started unchecked/)]);

  async function observeRepeated(program) {
    const request = {
      command: [program],
      name: program,
      cwd: '/',
      from: '/',
      env: client.machine.env,
      restart: 'always',
    };
    const started = await client.start(await client.prepare(request), []);
    await expect.poll(async () => (await client.find(started.id)).attempts).toBeGreaterThan(1);
    return client.observeStart({ ...started, attempts: 1 }).catch((error) => error);
  }
  const [succeeding, failing] = await Promise.all(['true', 'false'].map(observeRepeated));
  expect(succeeding).toMatchObject({ needsYou: false });
  expect(failing.message).toContain('exited with status 1. It is restarting.');
});

test('a run with a worktree is said to run there, and not in the checkout', async () => {
  const sandbox = createSandbox();
  createRepositoryIn(sandbox);
  const { run, message } = await sandbox.client.observeStart(await sandbox.start('sleep 600', '--worktree'));
  expect(run.worktree).toContain('.nightcap/worktrees');
  expect(message).toContain(`in ${run.worktree}.`);
});
