import { once } from 'node:events';
import { appendFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inspectWorkspace } from '../../src/sync/index.ts';
import { COMMITTED, filesOf, makeWorld, read } from './world.ts';

const DIRTY = `${COMMITTED}; git tag -a v1 -m v1; git tag light; git checkout -qb topic; echo 2 >>a; git commit -qam two
  echo staged >>a; git add a; echo unstaged >>a; rm b; git mv src/c src/d; chmod +x src/d; : >empty; ln -s /nowhere link
  echo x >'new
line'; echo x >./-rf; echo x >'a b*'; echo x >ïtä; git add -N ïtä; echo s >private; chmod 600 private`;

test.each([
  ['every kind of change', DIRTY, ''],
  ['a detached HEAD', `${DIRTY}; git checkout -q --detach`, ''],
  ['a subfolder', DIRTY, 'src'],
  ['no commits', 'git init -q; echo a >a; git add a; echo b >b', ''],
  ['a plain folder', 'mkdir -p d/e; echo a >d/a; ln -s d l', ''],
  ['a SHA-256 repository', DIRTY.replace('git init', 'git init --object-format=sha256'), ''],
  [
    'a linked worktree',
    `mkdir ../main; cd ../main; ${COMMITTED}; git worktree add -q '../my project' -b side; cd '../my project'; echo 1 >>a; git add a`,
    '',
  ],
  [
    'a shallow clone',
    `mkdir ../o; cd ../o; ${DIRTY}; cd '../my project'; git clone -q --depth 1 "file://$PWD/../o" .; echo 1 >>a`,
    '',
  ],
  [
    'a sparse checkout with a split index',
    `${COMMITTED}; git update-index --skip-worktree b; rm b; git update-index --assume-unchanged a; echo 1 >>a; git update-index --split-index`,
    '',
  ],
  ['converted line ends', `${COMMITTED}; git config core.autocrlf true; rm a; git checkout -q a`, ''],
  [
    'conflicts left by a stash',
    `${COMMITTED}; echo 1 >a; git stash -q; echo 2 >a; git commit -qam two; git stash pop || true`,
    '',
  ],
])('%s arrives exactly, and comes back', async (_name, script, subfolder) => {
  const w = makeWorld(script);
  const isPlain = !existsSync(join(w.project, '.git'));
  const folder = join(w.project, subfolder);
  const before = w.stateOf(w.project);
  const gitFiles = () => (isPlain ? {} : filesOf(w.sh(w.project, 'git rev-parse --absolute-git-dir').trim()));
  const untouched = gitFiles();
  expect(await inspectWorkspace(folder, w.laptop)).toMatchObject({ root: w.project, subfolder, likelyNeeded: [] });
  const sent = await w.send({ folder });
  expect(gitFiles()).toEqual(untouched);
  // A worktree goes to the folder of its main checkout.
  const project = /worktree add/.test(script) ? 'main' : 'my-project';
  expect(sent.root).toMatch(new RegExp(`/projects/${project}-[\\w-]+$`));
  expect(sent.cwd).toBe(join(sent.root, subfolder));
  expect(w.stateOf(sent.root)).toEqual(before);
  expect(w.stateOf(w.project)).toEqual(before);

  w.sh(sent.root, `echo box >made; ${isPlain ? '' : 'git add -A; git commit -qm box; echo more >>made'}`);
  expect(await w.pull(sent, { folder })).toMatchObject(
    isPlain ? { folder: `${w.project}-nightcap-night` } : { conflictFree: true },
  );
  expect(await w.moveBack(sent, { folder })).toEqual({ root: w.project, cwd: folder, inPlace: true, displaced: [] });
  expect(w.stateOf(w.project)).toEqual(w.stateOf(sent.root));
});

test('the bundled box end serves both passes in a child process, after a banner', async () => {
  const w = makeWorld(`${DIRTY}; head -c 5000000 /dev/urandom >big`);
  const { channel, child } = w.connectToProcess('printf "Welcome!\\n> "');
  const progress = [];
  try {
    const first = await w.send({ onProgress: (step) => progress.push(step) }, channel);
    w.sh(w.project, 'rm a; mkdir a; echo 1 >a/x; rm -r src; echo 1 >src; git add src; git commit -qm swap');
    const second = await w.send({ after: first }, channel);
    expect(w.stateOf(second.root)).toEqual(w.stateOf(w.project));
    const last = progress.findLast(({ phase }) => phase === 'files');
    expect(last).toMatchObject({ bytes: last.totalBytes, files: last.totalFiles });
    expect(last.bytes).toBeGreaterThan(5e6);
  } finally {
    channel.close();
  }
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test.each([COMMITTED, 'seq 9 >a; seq 20 >b'])(
  'the second pass leaves alone what a set-up command made',
  async (script) => {
    const w = makeWorld(script);
    const first = await w.send();
    w.sh(first.root, 'mkdir node_modules; echo m >node_modules/m; echo lock >lock; echo setup >a; echo setup >b');
    w.sh(w.project, 'echo laptop >b');
    const { root, displaced } = await w.send({ after: first });
    expect(w.sh(root, 'cat node_modules/m lock a b')).toBe('m\nlock\nsetup\nlaptop\n');
    expect(displaced.map((file) => read(file))).toEqual(['setup\n']);
  },
);

test('files may vanish, grow and change kind during the first pass', async () => {
  const w = makeWorld(`${COMMITTED}; echo same >twin1; echo same >twin2`);
  let meddled = false;
  const onProgress = ({ phase }) => {
    if (phase !== 'files' || meddled) return;
    meddled = true;
    appendFileSync(join(w.project, 'twin1'), 'grown');
    rmSync(join(w.project, 'a'));
    w.sh(w.project, 'rm b; mkfifo b; rm -r src; echo 1 >src');
  };
  const first = await w.send({ onProgress });
  w.sh(w.project, 'rm b; echo same >twin1; seq 9 >a');
  await w.send({ after: first });
  expect(meddled).toBe(true);
  expect(w.stateOf(first.root)).toEqual(w.stateOf(w.project));
});

test('later offloads send only what changed, also into a sibling folder', async () => {
  const w = makeWorld(`${COMMITTED}; head -c 300000 /dev/urandom >big; git add big; git commit -qm big`);
  const first = await w.send();
  for (const busy of [[], [join(first.root, 'src')]]) {
    w.sh(w.project, 'echo 1 >>a; git commit -qam more');
    const { channel, bytes } = w.connect();
    const { root } = await w.send({ busy: async () => busy }, channel);
    expect(root).toBe(busy.length ? `${first.root}-2` : first.root);
    expect(bytes.up).toBeLessThan(5000);
    expect(w.stateOf(root)).toEqual(w.stateOf(w.project));
  }
});

test.each([
  'echo box >>a',
  'echo box >new',
  'rm b',
  'git commit -q --allow-empty -m box',
  'git branch idea',
  'git rm -q --cached a',
])('work on the box (%s) is kept until it has been brought back', async (work) => {
  const w = makeWorld();
  const first = await w.send();
  w.sh(first.root, work);
  const before = w.stateOf(first.root);
  expect((await w.send()).root).toBe(`${first.root}-2`);
  expect(w.stateOf(first.root)).toEqual(before);
  await w.pull(first);
  expect((await w.send()).root).toBe(first.root);
  expect(w.stateOf(first.root)).toEqual(w.stateOf(w.project));
});

test('a folder that another run took while the laptop was answering is left to that run', async () => {
  const w = makeWorld();
  let other;
  const busy = async () => {
    other = await w.send({ run: 'quick' });
    return [];
  };
  expect((await w.send({ run: 'slow', busy })).root).toBe(`${other.root}-2`);
  expect((await w.send({ run: 'later' })).root).toBe(other.root);
});

test('a pass is refused once another move has taken the folder', async () => {
  const w = makeWorld();
  const first = await w.send();
  await expect(w.send({ after: first, busy: async () => [first.cwd] })).rejects.toMatchObject({ kind: 'refused' });
  await w.send();
  await expect(w.send({ after: first })).rejects.toThrow(/taken by another run or move/);
});

test('ignored files go only when named, and a change to one is work that no branch holds', async () => {
  const w = makeWorld(
    `${COMMITTED}; echo K=1 >.env; echo K=2 >src/.env; mkdir node_modules; echo x >node_modules/.env`,
  );
  expect((await inspectWorkspace(w.project, w.laptop)).likelyNeeded).toEqual(['.env', 'src/.env']);
  await expect(w.send({ include: ['../.gitconfig'] })).rejects.toMatchObject({ kind: 'usage' });
  const sent = await w.send({ include: ['./.env'] });
  expect(Object.keys(filesOf(sent.root))).toEqual(['.env', '.gitignore', 'a', 'b', 'src/c']);
  writeFileSync(join(sent.root, '.env'), 'K=box');
  expect(await w.pull(sent)).toMatchObject({ ignoredChanged: ['.env'] });
  expect(w.sh(w.project, 'git ls-tree --name-only nightcap/night')).not.toContain('.env');
  expect((await w.send({ include: ['.env'] })).root).not.toBe(sent.root);
  await w.apply(sent);
  expect(read(w.project, '.env')).toBe('K=box');
});

test('no credential or hook travels', async () => {
  const w = makeWorld(`${COMMITTED}; git remote add origin 'https://me:SECRET@example.com/r.git?t=SECRET'
    git remote add token https://SECRET@example.com/r.git; git remote add ssh ssh://git:SECRET@example.com/r.git
    git config http.extraHeader SECRET; git config credential.helper SECRET; git config branch.main.remote https://SECRET@example.com
    echo SECRET >.git/hooks/pre-commit`);
  const { root } = await w.send();
  expect(w.sh(w.top, 'grep -rl SECRET box || true')).toBe('');
  expect(w.sh(root, 'git remote get-url origin; git remote get-url ssh')).toBe(
    'https://example.com/r.git\nssh://git@example.com/r.git\n',
  );
});

test.each(['merge', 'rebase'])('a %s in progress is refused', async (command) => {
  const w = makeWorld(
    `${COMMITTED}; git checkout -qb x; echo 1 >a; git commit -qam x; git checkout -q main; echo 2 >a; git commit -qam y; git ${command} x || true`,
  );
  await expect(w.send()).rejects.toMatchObject({
    kind: 'refused',
    message: expect.stringContaining(`A ${command} is in progress`),
  });
  expect(existsSync(join(w.box.stateFolder, 'projects'))).toBe(false);
});

test('a folder that its repository ignores is a plain one, and a missing one is named', async () => {
  const w = makeWorld(`${COMMITTED}; mkdir -p node_modules/p`);
  const folder = join(w.project, 'node_modules/p');
  expect(await inspectWorkspace(folder, w.laptop)).toMatchObject({ root: folder });
  await expect(inspectWorkspace(join(w.project, 'a'), w.laptop)).rejects.toThrow(/is not a folder/);
});
