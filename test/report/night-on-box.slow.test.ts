import { expect, test } from 'vitest';
import { createOffload } from '../support/offload.ts';
import { ZONE_AT_MIDNIGHT } from '../support/time-zone.ts';

test("a night has a box's tasks too, and says what is unknown when the box is away", async () => {
  const world = await createOffload({}, { env: { TZ: ZONE_AT_MIDNIGHT } });
  async function task(name: string, ...flags: string[]) {
    const script = `echo ${name} > notes; sleep 3`;
    const run = await world.json('run', '--no-check', '--yes', '--name', name, ...flags, '--', 'sh', '-c', script);
    return world.client.wait(run);
  }
  await Promise.all([task('here', '--worktree'), task('there', '--worktree', '--on', 'vps')]);
  const tasks = async () => {
    const night = await world.json('report');
    return { night, ...Object.fromEntries(night.tasks.map((each) => [each.title, each])) };
  };
  expect(await tasks()).toMatchObject({
    night: { unreachable: [] },
    here: { merge: { status: 'clean', comparedWithAll: true, others: [{ title: 'there', conflicts: ['notes'] }] } },
    there: { host: 'vps', project: 'my project', change: { fileCount: 1 }, time: { is: 'known' } },
  });

  // Advice that has been followed is not given again.
  const plain = await task('plain', '--on', 'vps');
  const nextStep = async () => (await world.json('report', plain.id)).nextStep;
  expect(await nextStep()).toBe('bring-back');
  await world.json('pull', plain.id);
  expect(await nextStep()).toBe('run-again');

  world.box.proxy.refuse();
  expect(await tasks()).toMatchObject({
    night: { unreachable: ['vps'] },
    here: { change: { fileCount: 1 }, merge: { status: 'clean' } },
    plain: { change: { is: 'unknown', why: 'vps cannot be reached.' } },
  });
});
