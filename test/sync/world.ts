import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Transform } from 'node:stream';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import * as workspace from '../../src/sync/index.ts';
import { TEST_PATH, tempFolder } from '../support/temp.ts';

const GIT_CONFIG = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
`;

export const COMMITTED =
  'git init -q; mkdir src; seq 9 >a; seq 20 >b; echo c >src/c; printf ".env\\nnode_modules\\n" >.gitignore; git add .; git commit -qm one';

export const read = (...path) => readFileSync(join(...path), 'utf8');

/** Every file's mode and bytes, outside .git. */
export function filesOf(root, prefix = '', found = {}) {
  const at = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(prefix + name, 'latin1')]);
  for (const name of readdirSync(at(''), 'latin1').filter((entry) => entry !== '.git')) {
    const stats = lstatSync(at(name));
    if (stats.isDirectory()) filesOf(root, `${prefix}${name}/`, found);
    else if (stats.isSymbolicLink()) found[prefix + name] = `-> ${readlinkSync(at(name), 'latin1')}`;
    else
      found[prefix + name] = `${stats.mode.toString(8)} ${createHash('md5')
        .update(readFileSync(at(name)))
        .digest('hex')}`;
  }
  return found;
}

/** A laptop with a project made by `script`, and a box, joined by real streams. */
export function makeWorld(script = COMMITTED) {
  const top = tempFolder();
  const machine = (name) => {
    mkdirSync(join(top, name));
    writeFileSync(join(top, name, '.gitconfig'), GIT_CONFIG);
    const env = { PATH: TEST_PATH, HOME: join(top, name), GIT_CONFIG_NOSYSTEM: '1' };
    return { env, stateFolder: join(top, name, '.nightcap') };
  };
  const laptop = machine('laptop');
  const box = machine('box');
  const project = join(top, 'laptop', 'my project');
  const sh = (cwd, text) => {
    const { env } = cwd.startsWith(box.stateFolder) ? box : laptop;
    return execFileSync('/bin/sh', ['-ec', text], {
      cwd,
      env: { ...env, GIT_OPTIONAL_LOCKS: '0' },
      encoding: 'latin1',
      stdio: 'pipe',
    });
  };
  mkdirSync(project);
  sh(project, script);

  /** `cut` ends the link after so many bytes in one direction. */
  function connect(cut = {}) {
    const bytes = { up: 0, down: 0 };
    const link = (way) =>
      new Transform({
        transform(chunk, _encoding, done) {
          const room = (cut[way] ?? Infinity) - bytes[way];
          bytes[way] += chunk.length;
          if (room > 0) this.push(chunk.subarray(0, room));
          if (room < chunk.length) setImmediate(() => [up, down].map((stream) => stream.destroy()));
          done();
        },
      });
    const [up, down] = [link('up'), link('down')];
    const served = workspace.serveWorkspace(up, down, box);
    const channel = new workspace.WorkspaceChannel(down, up);
    const end = () => {
      channel.close();
      return served;
    };
    onTestFinished(end);
    return { channel, bytes, end };
  }

  /** The box's end as a bundle, in a process of its own that a shell starts after `script`. */
  function connectToProcess(script) {
    const outfile = join(top, 'box.cjs');
    const entryPoints = [join(import.meta.dirname, 'box-main.ts')];
    buildSync({ entryPoints, outfile, bundle: true, platform: 'node', target: 'node18' });
    const args = ['-c', `${script}; exec node "$@"`, 'sh', outfile, box.stateFolder];
    const child = spawn('/bin/sh', args, { env: box.env });
    const channel = new workspace.WorkspaceChannel(child.stdout, child.stdin);
    const closed = once(child, 'close');
    onTestFinished(async () => {
      channel.close();
      await closed;
    });
    return { channel, child };
  }

  const back = (sent, more) => ({
    ...laptop,
    folder: project,
    remoteFolder: sent.cwd,
    run: 'one',
    name: 'night',
    ...more,
  });
  return {
    top,
    laptop,
    box,
    project,
    machine,
    sh,
    connect,
    connectToProcess,
    send: (more = {}, channel = connect().channel) =>
      workspace.sendWorkspace(channel, { ...laptop, folder: project, ...more }),
    pull: (sent, more = {}, channel = connect().channel) => workspace.bringBack(channel, back(sent, more)),
    ask: (sent, more = {}, channel = connect().channel) => workspace.askLeftovers(channel, back(sent, more)),
    fetch: (sent, paths, more = {}, channel = connect().channel) =>
      workspace.fetchLeftovers(channel, { ...back(sent, more), paths }),
    apply: (sent, more = {}) => workspace.applyWork(back(sent, more)),
    prepare: (sent, more = {}, channel = connect().channel) => workspace.prepareMoveBack(channel, back(sent, more)),
    moveBack: (sent, more = {}, channel = connect().channel) => workspace.moveBack(channel, back(sent, more)),
    /** What a user can see of a checkout, by git's own account. */
    stateOf: (root) => ({
      files: filesOf(root),
      git:
        existsSync(join(root, '.git')) &&
        sh(
          root,
          `git status --porcelain=v2 --branch -uall; git diff --binary; git diff --cached --binary
          git for-each-ref refs/tags; git log --format=%H --ignore-missing HEAD --; git fsck --connectivity-only --no-dangling`,
        ),
    }),
  };
}

export function streams() {
  const [up, down] = [new PassThrough(), new PassThrough()];
  return { up, down, channel: new workspace.WorkspaceChannel(down, up) };
}

/** A PATH with only these programs. */
export function pathWith(world, programs) {
  world.sh(
    world.top,
    `mkdir bin; for name in ${programs} ; do if p=$(command -v $name); then ln -s "$p" bin/; fi; done`,
  );
  return join(world.top, 'bin');
}
