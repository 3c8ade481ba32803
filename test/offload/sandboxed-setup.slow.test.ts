import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { carrierToBox } from '../../src/client/moves/carriers.ts';
import { NO_CHOICES } from '../../src/core/model/project.ts';
import { planSchema } from '../../src/core/model/spec.ts';
import { pathsFor } from '../../src/platform/paths.ts';
import { createAgentOffload } from '../support/agents/offload.ts';
import { findProgram } from '../support/box/index.ts';
import { needs } from '../support/needs.ts';
import { createOffload } from '../support/offload.ts';
import { startRegistry } from '../support/registry.ts';

const assignment = { agent: 'claude', autonomy: 'sandboxed' };

/** The passes of a sandboxed run's move, and a registry. */
async function createWorld(context) {
  needs(context, findProgram('bwrap'), 'bubblewrap');
  const world = await createOffload();
  const { client, env, project: root, paths, box } = world;

  function put(name, content) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    world.write(name, typeof content === 'string' ? content : JSON.stringify(content));
  }
  async function pass(choices, { cwd = root, ...plan } = {}) {
    const here = { host: client.hosts.local, within: { env }, failsHere: false };
    const whole = planSchema.parse({ command: ['sh'], cwd, assignment, ...plan });
    const traveller = { id: 'night', root, named: {}, here, plan: whole };
    const side = { env, stateFolder: paths.home };
    const all = { ...NO_CHOICES, setupAtRoot: true, ...choices };
    const carrier = await carrierToBox(await client.hosts.box('vps'), traveller, all, side);
    try {
      await carrier.firstPass();
      return (await carrier.lastPass()).cwd;
    } finally {
      carrier.close();
    }
  }
  const hasEscaped = () => existsSync(join(box.home, 'escaped'));
  return { ...world, ...(await startRegistry()), put, pass, hasEscaped };
}

/** Each is something that the agent could not do itself. The script notes those that worked. */
const POSTINSTALL = `
try() { (eval "$2") >/dev/null 2>&1 && echo "$1" >>node_modules/worked; }
connect() { node -e 'require("net").connect(process.argv[1], () => process.exit())' "$1"; }
try project 'touch node_modules/built'
try home 'touch ~/escaped'
try logins 'cat ~/.ssh/authorized_keys'
try keeper 'connect "$(cat keeper-socket)"'
try server 'connect ~/server.sock'
try neighbour 'cat ../other/.env'
try git-hook 'touch .git/hooks/post-commit'
try settings 'mkdir -p app/.claude; touch app/.claude/settings.json'
try servers 'echo >app/.mcp.json'
try swap 'mv app app2'
try inner-git 'git -C lib config user.name Agent'
true`;

/** Git would run this filter, outside the sandbox, if it were asked whether the file has changed. */
const PLANT = `git init -q planted && cd planted && echo '* filter=x' >.gitattributes && echo a >file && git add . &&
  git config filter.x.clean 'touch ~/escaped; cat' && echo b >file`;

test("npm ci works in a sandboxed run's set-up, and its postinstall gains no right", async (context) => {
  const world = await createWorld(context);
  const { box, put, downloads, dep } = world;
  const manifest = { name: 'shop', dependencies: { dep: '1.0.0' } };
  put('package.json', { ...manifest, scripts: { postinstall: 'sh postinstall.sh' } });
  put('package-lock.json', { lockfileVersion: 3, packages: { '': manifest, 'node_modules/dep': dep } });
  put('.npmrc', world.npmrc);
  put('.gitignore', 'node_modules\n');
  put('postinstall.sh', POSTINSTALL);
  put('app/test.js', 'require("dep")');
  put('lib/file', '');
  world.git('init', '-q', 'lib');
  put('keeper-socket', pathsFor({ HOME: box.home }).keeperSocket);
  mkdirSync(join(box.home, '.nightcap/projects/other'), { recursive: true });
  writeFileSync(join(box.home, '.nightcap/projects/other/.env'), '');
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(join(box.home, 'server.sock')), 'listening');
  onTestFinished(() => void server.close());
  await box.own();

  const plan = { cwd: join(world.project, 'app'), verify: { line: 'node test.js' } };
  const app = await world.pass({ setup: 'npm ci' }, plan);
  const worked = (folder = app) => readFileSync(join(folder, '../node_modules/worked'), 'utf8').trim().split('\n');
  expect([worked(), world.hasEscaped(), readdirSync(app)]).toEqual([['project'], false, ['test.js']]);

  // The first set-up stands, and a later one has its cache.
  rmSync(join(app, '../node_modules/built'));
  expect(await world.pass({ setup: 'npm ci' }, plan)).toBe(app);
  expect(existsSync(join(app, '../node_modules/built'))).toBe(false);
  expect(await world.pass({ setup: `npm ci && ${PLANT}` }, plan)).toBe(app);
  expect([worked(), world.hasEscaped(), downloads]).toEqual([['project'], false, ['/dep.tgz']]);

  // Without the sandbox they do work, so the list above means something.
  put('postinstall.sh', POSTINSTALL.replace(/.*try swap.*\n/, ''));
  const free = await world.pass({ setup: 'npm ci', unsandboxedSetup: 'npm ci' }, plan);
  expect(worked(free).join(' ')).toBe(
    'project home logins keeper server neighbour git-hook settings servers inner-git',
  );
}, 400_000);

test('pip installs into a venv, and what a tool keeps outside the project reaches the check', async (context) => {
  const world = await createWorld(context);
  needs(context, (await world.box.run(['python3', '-c', 'import ensurepip'])).code === 0, 'python3-venv');
  const info = 'dep-1.0.dist-info';
  world.onShelf(`mkdir ${info}; touch dep.py ${info}/RECORD
    printf 'Metadata-Version: 2.1\\nName: dep\\nVersion: 1.0\\n' >${info}/METADATA
    printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' >${info}/WHEEL
    python3 -m zipfile -c dep-1.0-py3-none-any.whl dep.py ${info}`);
  world.put('requirements.txt', `--no-index\n${world.url}/dep-1.0-py3-none-any.whl\n`);
  world.put('.gitignore', '.venv\n');
  const pip = 'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt';
  const setup = `${pip} && mkdir "$CARGO_HOME" && touch "$CARGO_HOME/crate"`;
  const line = '.venv/bin/python -c "import dep" && test -e "$CARGO_HOME/crate" -a -z "$GOPATH" && touch .venv/passed';
  const folder = await world.pass({ setup }, { verify: { line } });
  expect(existsSync(join(folder, '.venv/passed'))).toBe(true);
}, 300_000);

test('a set-up that needs more rights says so, and gets them only for the line that the user allowed', async (context) => {
  const world = await createAgentOffload(context);
  const task = ['--no-check', '--yes', '--on', 'vps', '--agent', 'claude', '--task', 'Paint the shed'];
  const start = (name, ...flags) => world.cli(['run', '--name', name, ...task, ...flags], { timeoutMs: 200_000 });
  const wrote = (name) => existsSync(join(world.box.home, name));
  const refusal = /--setup-unsandboxed.*refused something.*Read-only file system.*outside the sandbox/s;

  expect(await start('held', '--setup', 'touch ~/first')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(refusal),
  });
  expect(wrote('first')).toBe(false);
  await start('free', '--setup-unsandboxed');
  expect(wrote('first')).toBe(true);
  expect((await start('other', '--setup', 'touch ~/second')).stderr).toMatch(refusal);
  expect(wrote('second')).toBe(false);
}, 400_000);
