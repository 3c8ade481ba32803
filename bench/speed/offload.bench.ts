import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MOVE_STEPS } from '../../src/core/model/move.ts';
import { must } from '../../test/support/box/tools.ts';
import { createOffload } from '../../test/support/offload.ts';
import { median, sideBySide, timed } from '../support/measure.ts';
import { fillRepository, sourcePath } from '../support/repository.ts';
import { record } from '../support/table.ts';

const FILES = 10_000;
const ROUNDS = Number(process.env.OFFLOAD_ROUNDS ?? 11);
const LARGE_ROUNDS = 5;

/** Notes the time when it starts. When it is told to stop, it changes ten files and notes the time again. */
const JOB = `date +%s%3N >started
trap 'for file; do echo edit >>"$file"; done; date +%s%3N >stopped; exit 1' INT TERM; read line`;
const CHANGED = Array.from({ length: 10 }, (_, index) => sourcePath(index * 997));

async function createProject(files) {
  const world = await createOffload();
  await fillRepository(world.project, world.env, files);
  return world;
}

/** Nothing is left of earlier copies, not even the hashes. The disk has caught up, too. */
function startAfresh({ folder, paths, box }) {
  const onBox = ['.nightcap/projects', '.nightcap/transfer', 'copy'].map((name) => join(box.home, name));
  execFileSync('rm', ['-rf', join(paths.home, 'transfer'), ...onBox], { env: {} });
  execFileSync('sync', ['-f', folder], { env: {} });
}

/** Times the whole command, and each step from the line that announces it. */
async function firstOffload(world) {
  const run = await world.json('run', '--no-check', '--', 'sh', '-c', JOB, 'sh', ...CHANGED);
  startAfresh(world);
  const began = performance.now();
  const cli = world.spawnCli('offload', run.id, '--to', 'vps', '--yes', '--now');
  const starts = { checking: 0 };
  let said = '';
  cli.stderr.on('data', (text) => {
    said += text;
    for (const [step, words] of Object.entries(MOVE_STEPS))
      if (said.includes(`${words}…`)) starts[step] ??= performance.now() - began;
  });
  expect((await once(cli, 'exit'))[0], said).toBe(0);
  const whole = performance.now() - began;

  const { cwd } = await world.json('stop', '--kill', run.id);
  expect(await world.box.run(['git', 'status', '--porcelain', '-uno'], { cwd })).toMatchObject({
    stdout: world.git('status', '--porcelain', '-uno'),
  });
  const noted = (folder, name) => Number(readFileSync(join(folder, name), 'utf8'));
  const steps = Object.entries(starts).map(([step, at], index, all) => [step, (all[index + 1]?.[1] ?? whole) - at]);
  return { ...Object.fromEntries(steps), whole, stopped: noted(cwd, 'started') - noted(world.project, 'stopped') };
}

function rsync(world, sshOptions = '') {
  const { sshConfig, alias } = world.box;
  startAfresh(world);
  return timed(() =>
    must(['rsync', '-az', '-e', `ssh -F "${sshConfig}" ${sshOptions}`, `${world.project}/`, `${alias}:copy`]),
  );
}

function medians(what, samples) {
  const names = Object.keys(samples[0]);
  const result = Object.fromEntries(names.map((name) => [name, median(samples.map((sample) => sample[name]))]));
  console.log(`${what}, in ms: ${names.map((name) => `${name} ${Math.round(result[name])}`).join(', ')}`);
  return result;
}

let small;

test('first offload of 10,000 files', async () => {
  const world = await createProject(FILES);
  const { sshConfig, alias } = world.box;
  // The copy alone has its connection already, so its peer gets one too. It ends with the box.
  const shared = `-oControlPath=/tmp/nc-ssh-${world.box.port}`;
  await must(['sh', '-c', 'exec ssh "$@" >/dev/null 2>&1', 'sh', '-F', sshConfig, '-fNM', shared, alias]);
  const samples = [];
  const peers = await sideBySide(ROUNDS, {
    ours: async () => samples.push(await firstOffload(world)),
    whole: () => rsync(world),
    connected: () => rsync(world, shared),
  });
  small = medians('Offload of 10,000 files', samples);
  const row = (what, ours, name, value, target) => record({ what, unit: 'ms', ours, peer: { name, value }, target });
  row('First offload of a 10,000-file repository', small.whole, '`rsync -az` over ssh', peers.whole, 1);
  row('Its copy alone', small.copying, '`rsync -az`, already connected', peers.connected, 1.2);
  record({ what: 'Time stopped during an offload, 10 files changed', unit: 'ms', ours: small.stopped, target: 3000 });
});

test('first offload of 100,000 files', { timeout: 900_000 }, async () => {
  const world = await createProject(10 * FILES);
  const samples = [];
  while (samples.length < LARGE_ROUNDS) samples.push(await firstOffload(world));
  console.log(`Times stopped, in ms: ${samples.map((sample) => sample.stopped).join(', ')}`);
  const large = medians('Offload of 100,000 files', samples);
  const row = (what, ours, value) =>
    record({ what, unit: 'ms', ours, peer: { name: '10,000 files, times 10', value: 10 * value }, target: 1 });
  row('First offload of a 100,000-file repository', large.whole, small.whole);
  row('Its copy alone', large.copying, small.copying);
  record({ what: 'Time stopped at 100,000 files', unit: 'ms', ours: large.stopped, target: 2000 });
});
