import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { carrierToBox } from '../../src/client/moves/carriers.ts';
import { NO_CHOICES } from '../../src/core/model/project.ts';
import { planSchema } from '../../src/core/model/spec.ts';
import { findProgram } from '../support/box/index.ts';
import { needs } from '../support/needs.ts';
import { createOffload } from '../support/offload.ts';
import { CLI } from '../support/sandbox.ts';
import { inTerminal } from '../support/terminal.ts';

const INSTALL = 'mkdir -p node_modules/dep; touch node_modules/dep/index.js; echo >>~/installs';

/** A project whose tests need an ignored package, and the passes of a move without any run. */
async function createWorld() {
  const world = await createOffload();
  const { client, env, project: root, paths, box } = world;
  world.write('.gitignore', 'node_modules\n');
  world.write('package-lock.json', '1');
  world.write('test.js', 'require("dep"); require("./calc.js");');
  mkdirSync(join(root, 'node_modules/dep'), { recursive: true });
  world.write('node_modules/dep/index.js', '');
  world.git('add', '.');
  world.git('commit', '-qm', 'Tests');

  async function pass({ id = 'first', setup = INSTALL, named = {}, plan = {}, include = [], between = null }) {
    const here = { host: client.hosts.local, within: { env }, failsHere: true };
    const traveller = { id, root, named, here, plan: planSchema.parse({ command: ['sh'], cwd: root, ...plan }) };
    const side = { env, stateFolder: paths.home };
    const carrier = await carrierToBox(
      await client.hosts.box('vps'),
      traveller,
      { ...NO_CHOICES, setup, include },
      side,
    );
    try {
      await carrier.firstPass();
      between?.();
      return (await carrier.lastPass()).cwd;
    } finally {
      carrier.close();
    }
  }
  const count = (name) => (existsSync(join(box.home, name)) ? readFileSync(join(box.home, name)).length : 0);
  return { ...world, pass, count };
}

test('a set-up is run again only when something that it rests on has changed', async () => {
  const world = await createWorld();
  const installsAfter = async (options = {}) => (await world.pass(options)) && world.count('installs');
  const folder = await world.pass({});
  world.write('notes', 'edited');
  expect(await installsAfter({ id: 'second' })).toBe(1);
  world.write('package-lock.json', '2');
  expect(await installsAfter()).toBe(2);
  rmSync(join(folder, 'node_modules'), { recursive: true });
  expect(await installsAfter()).toBe(3);
  expect(await installsAfter({ between: () => world.write('package-lock.json', '3') })).toBe(4);

  rmSync(join(folder, 'node_modules/dep'), { recursive: true });
  expect(await installsAfter({ plan: { verify: { line: 'node test.js' } } })).toBe(5);
  expect(await installsAfter({ named: { REGISTRY: 'other' } })).toBe(6);

  const build = { setup: `${INSTALL}; : build` };
  expect([await installsAfter(build), await installsAfter(build)]).toEqual([7, 7]);
  world.write('notes', 'edited again');
  expect(await installsAfter(build)).toBe(8);

  const failing = { setup: `${INSTALL}; false` };
  for (const _ of [1, 2]) await expect(world.pass(failing)).rejects.toThrow('failed on vps with status 1');
  expect(world.count('installs')).toBe(10);
}, 300_000);

test('a check may fail on the box as it does here, and is tried once for a run', async () => {
  const world = await createWorld();
  const checking = (line, more = {}) => world.pass({ plan: { verify: { line } }, ...more });
  await expect(checking('node test.js', { setup: null })).rejects.toMatchObject({
    kind: 'refused',
    message: expect.stringMatching(/does not run on vps as it does here.*Cannot find module 'dep'/s),
  });
  await expect(checking('absent --all')).rejects.toThrow('The check cannot run on vps: "absent" is not on the PATH');
  writeFileSync(join(world.home, 'database'), '');

  // The task has yet to write calc.js, so it is missing on both machines.
  const line = 'echo >>~/trials; [ -e ~/database ] || touch litter; node test.js';
  world.write('litter.keep', '');
  const folder = await checking(line);
  expect(['litter', 'litter.keep'].map((name) => existsSync(join(folder, name)))).toEqual([false, true]);
  const again = 'echo >>~/trials';
  for (const id of ['first', 'first', 'second']) await checking(again, { id });
  expect(world.count('trials')).toBe(3);
}, 300_000);

test('a check that fails only on the box keeps a run from beginning there', async () => {
  const world = await createOffload();
  writeFileSync(join(world.home, 'database'), '');
  const flags = ['--yes', '--on', 'vps', '--verify', 'test -e ~/database'];
  expect(await world.cli(['run', ...flags, '--', 'sleep', '600'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('does not run on vps as it does here'),
  });
});

test('an ignored file that is sent as a link has to lead somewhere on the box', async () => {
  const world = await createWorld();
  world.write('.gitignore', '.env*\n');
  world.write('.env', '');
  writeFileSync(join(world.project, '../shared.env'), '');
  symlinkSync('.env', join(world.project, '.env.test'));
  symlinkSync('../shared.env', join(world.project, '.env.local'));
  const include = ['.env', '.env.local', '.env.test'];
  await expect(world.pass({ setup: null, include })).rejects.toThrow(/^\.env\.local would be missing on vps/);
  expect(await world.pass({ setup: 'touch ../shared.env', include })).toContain('projects');
});

test("a command and its check go on in the project's activated environment", async () => {
  const world = await createOffload();
  const setup = `mkdir -p .venv/bin; cd .venv/bin; printf '#!/bin/sh\\necho "$0" >>used\\n' >python3; chmod +x python3`;
  world.write('.gitignore', '.venv\n');
  execFileSync('sh', ['-c', setup], { cwd: world.project, env: world.env });
  world.env.PATH = `${world.project}/.venv/bin:${world.env.PATH}`;
  const check = 'command -v python3 | grep -F .venv';
  const run = await world.start('python3 -V; sleep 600', '--verify', check);
  await expect(world.offload(run)).rejects.toThrow(
    /command cannot run on vps: "python3" comes from \.venv.*not touched/s,
  );

  await expect.poll(() => world.file('used')).toBeTruthy();
  // The check passes here, so the move goes ahead only if it does there.
  const moved = await world.offload(run, 'vps', '--setup', setup);
  await expect.poll(() => world.onBox(moved, 'used')).toContain(`${moved.cwd}/.venv/bin/python3`);
});

test("a sandboxed run's check is tried in its sandbox", async (context) => {
  needs(context, process.platform === 'darwin' || findProgram('bwrap'), 'bubblewrap');
  const world = await createWorld();
  const assignment = { agent: 'claude', autonomy: 'sandboxed' };
  const verify = { line: 'echo >~/escaped; touch node_modules/tried' };
  const folder = await world.pass({ setup: 'mkdir node_modules', plan: { assignment, verify } });
  expect([existsSync(join(folder, 'node_modules/tried')), world.count('escaped')]).toEqual([true, 0]);
});

test('a program that only the set-up installs is enough for the box, and keeps the run from coming back', async () => {
  const world = await createOffload();
  const install = 'mkdir -p ~/tools; printf "#!/bin/sh\\nread line\\n" >built; chmod +x built; cp built ~/tools/job';
  const setup = `${install}; echo 'PATH=$PATH:$HOME/tools' >>~/.profile`;
  const start = (...words) => world.cli(['run', '--json', '--yes', '--on', 'vps', ...words]);
  expect(await start('--', 'job')).toMatchObject({ code: 3, stderr: expect.stringContaining('not on the login PATH') });
  expect(await start('--setup', 'true', '--', 'job')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('cannot run on vps: "job" is not on the PATH'),
  });
  const started = await start('--setup', setup, '--', 'job');
  expect(JSON.parse(started.stdout), started.stderr).toMatchObject({ host: 'vps', state: 'running' });

  const run = await world.startOnBox('./built');
  await expect(
    world.client.mover.move(await world.client.mover.preview(run, 'local', world.env), {
      env: world.env,
      when: 'now',
    }),
  ).rejects.toThrow(/cannot run on this machine: "\.\/built" does not exist.*not touched/s);
  expect(await world.status(run)).toMatchObject({ host: 'vps', pid: run.pid });
}, 300_000);

test('the user can overrule the proof', async () => {
  const world = await createOffload();
  const run = await world.start('read line; absent done');
  await expect(world.offload(run)).rejects.toThrow('"absent" is not on the PATH');
  expect(await world.offload(run, 'vps', '--no-check')).toMatchObject({ host: 'vps', state: 'running' });
}, 300_000);

test('at a terminal the proposal is put to the user, and a yes is remembered', async () => {
  const world = await createOffload();
  world.write('.env', 'TOKEN=1');
  const run = await world.start('read line');
  const terminal = inTerminal(world, [process.execPath, CLI, 'offload', run.id, '--to', 'vps']);
  await expect.poll(terminal.text, { timeout: 60_000 }).toMatch(/Ignored files to send: \.env.*\[y\/n\]/s);
  terminal.pty.write('y\r');
  await expect.poll(terminal.text).toContain('Move it to vps?');
  terminal.pty.write('n\r');
  expect(await terminal.exit).toBe(3);
  expect(await world.client.book.choicesFor(realpathSync(world.project))).toMatchObject({ include: ['.env'] });
});
