import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { removeOldRuns } from '../../src/client/runs/remove.ts';
import { DAY } from '../../src/core/limits.ts';
import { createOffload } from '../support/offload.ts';

function leaveModel({ cwd }, text) {
  mkdirSync(join(cwd, 'built'), { recursive: true });
  writeFileSync(join(cwd, 'built/model.bin'), text);
}

test('a move back names what it leaves, and a run whose box is forgotten is not said to be here', async () => {
  const world = await createOffload();
  const { client, env } = world;
  const moved = await world.move(await world.start('sleep 600'));
  leaveModel(moved, 'model');
  const { said } = await world.offload(moved, 'local');
  expect(said).toMatch(/Left behind on vps.*\n +built\/model.bin +5 bytes/);
  const back = await client.find(moved.id);
  expect(await client.pull(back, { env, include: ['.'] })).toMatchObject({ leftBehind: [] });
  expect(world.file('built/model.bin')).toBe('model');

  await world.move(back);
  await client.boxes.remove('vps');
  const away = await client.find(moved.id);
  await expect(client.pull(away, { env })).rejects.toThrow('is not on this machine. It was moved to vps.');
  expect(await client.workOnBoxes(away)).toContain('its work may still be there');

  await client.wait(await world.start('true'));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 90 * DAY });
  onTestFinished(() => void vi.useRealTimers());
  await removeOldRuns(client);
  expect(await client.list()).toMatchObject([{ id: away.id }]);
}, 240_000);

test('after an apply the box holds nothing up, and a pull does not offer to apply again', async () => {
  const world = await createOffload();
  const { client, cli, env, write } = world;
  write('.env', 'evening\n');
  await client.mover.choose(world.project, { include: ['.env'] }, env);
  const run = await client.wait(await world.startOnBox('echo night >>.env; echo night >>notes'));
  expect((await cli(['pull', run.id])).stdout).toContain('To apply it');
  expect(await client.workOnBoxes(run)).toContain('changes to ".env"');
  await world.json('pull', '--apply', run.id);
  expect([world.file('.env'), await client.workOnBoxes(run)]).toEqual(['evening\nnight\n', null]);
  expect((await cli(['pull', run.id])).stdout).toMatch(
    /^The work is in your checkout already, and on the branch \S+\n$/,
  );
});

test("results that were set aside from a task's worktree on a box are still named and fetched", async () => {
  const world = await createOffload();
  const { client, env } = world;
  const { id } = await client.wait(await world.startOnBox('echo model >built', { worktree: true }));
  await client.pull(await client.find(id), { env });
  await (await client.hosts.get('vps')).keeper.call('removeWorktree', { id });
  const run = await client.find(id);
  expect(await client.pull(run, { env })).toMatchObject({ leftBehind: ['built'] });
  expect(await client.workOnBoxes(run)).toContain('built (6 bytes)');
  expect(await client.pull(run, { env, include: ['built'] })).toMatchObject({ leftBehind: [] });
  expect([world.file('built'), await client.workOnBoxes(run)]).toEqual(['model\n', null]);
});
