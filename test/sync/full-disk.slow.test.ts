import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listBoxFolders, removeBoxFolder } from '../../src/sync/index.ts';
import { needs } from '../support/needs.ts';
import { TEST_PATH } from '../support/temp.ts';
import { COMMITTED, makeWorld } from './world.ts';

const PAGE = 4096;
const NIGHT = `git checkout -qb night; echo night >>a; git commit -qam night; git tag v1; echo staged >b; git add b
  rm src/c; ln -s a link; mkdir lib; seq 2000 | tee lib/m lib/n >z`;

function mountSmallDisk(context, disk) {
  needs(context, process.platform === 'linux' && process.getuid() === 0, 'root on Linux, to mount a small disk');
  const system = (file, ...args) => execFileSync(file, args, { env: { PATH: TEST_PATH } });
  mkdirSync(disk);
  system('mount', '-t', 'tmpfs', '-o', 'size=2m', 'small', disk);
  onTestFinished(() => void system('umount', '-l', disk));
}

test.for([
  ['apply', 'the project'],
  ['apply', "the project and Nightcap's state"],
  ['moveBack', 'the project'],
])('%s changes nothing when a disk with %s fills at any step', async ([operation, holds], context) => {
  const w = makeWorld('true');
  const disk = join(w.top, 'disk');
  mountSmallDisk(context, disk);
  if (holds.includes('state')) w.laptop.stateFolder = join(disk, 'state');
  const folder = join(disk, 'project');
  mkdirSync(folder);
  w.sh(folder, `${COMMITTED}; echo evening >>a`);
  const sent = await w.send({ folder });
  w.sh(sent.root, NIGHT);
  await w.pull(sent, { folder });

  const look = () => [w.stateOf(folder), readdirSync(folder), w.sh(folder, 'git for-each-ref refs/heads')];
  const before = look();
  const filler = join(disk, 'filler');
  let failuresAfterAllFiles = 0;
  for (let freePages = 0; ; ) {
    writeFileSync(filler, Buffer.alloc((statfsSync(disk).bavail - freePages) * PAGE));
    let hasBegun = false;
    let hasAllFiles = false;
    const onProgress = ({ phase }) => {
      hasBegun ||= phase === 'writing';
      hasAllFiles ||= existsSync(join(folder, 'z'));
    };
    const error = await w[operation](sent, { folder, onProgress }).catch((failure) => failure);
    rmSync(filler);
    if (!(error instanceof Error)) break;
    expect(error.message).toMatch(/the disk is full\. Nothing was changed\.$/);
    expect(look()).toEqual(before);
    if (hasAllFiles) failuresAfterAllFiles++;
    freePages += hasBegun ? 1 : 4;
  }
  expect(failuresAfterAllFiles).toBeGreaterThan(0);
  expect(w.stateOf(folder)).toEqual(w.stateOf(sent.root));
});

test('an old folder is removed from a box whose disk is full, which makes room for a pull', async (context) => {
  const w = makeWorld();
  mountSmallDisk(context, w.box.stateFolder);
  const old = await w.send({ run: 'old' });
  const sent = await w.send({ run: 'one', busy: async () => [old.root] });
  w.sh(sent.root, 'echo night >a; mkdir node_modules; cat /dev/zero >node_modules/filler || true');
  await expect(w.pull(sent)).rejects.toThrow('No space left on device');

  const options = { ...w.laptop, live: [], busy: async () => [] };
  const [folder] = await listBoxFolders(w.connect().channel, options);
  expect(folder).toMatchObject({ path: old.root, status: 'home' });
  await removeBoxFolder(w.connect().channel, folder, options);
  await w.pull(sent);
  expect(w.sh(w.project, 'git show nightcap/night:a')).toBe('night\n');
});
