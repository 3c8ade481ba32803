import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMITTED, makeWorld, read } from './world.ts';

// A sandboxed agent can write the settings of any repository but the project's own.

const MARK = 'touch "$HOME/escaped"';
const hasEscaped = (w) => [w.box, w.laptop].some(({ env }) => existsSync(join(env.HOME, 'escaped')));
const ownFilter = (kind) => `git config filter.own.${kind} '${MARK}; cat'; echo 'kept filter=own' >.gitattributes`;

test('a pull runs no filter of a repository that the run has made, and still brings its files', async () => {
  const w = makeWorld();
  const sent = await w.send();
  for (const kind of ['clean', 'process'])
    w.sh(sent.root, `git init -q ${kind}; cd ${kind}; ${ownFilter(kind)}; echo kept >kept; echo plain >plain`);
  const { filteredChanged, newRepositories } = await w.pull(sent);
  expect(hasEscaped(w)).toBe(false);
  expect(filteredChanged.sort()).toEqual(['clean/kept', 'process/kept']);
  expect(w.sh(newRepositories[0].folder, 'git ls-tree --name-only nightcap/night')).toBe('.gitattributes\nplain\n');
  await w.apply(sent);
  expect(read(w.project, 'process/kept')).toBe('kept\n');
});

test('a pull runs neither a rewritten guard nor a rewritten stand-in for LFS in a repository inside', async () => {
  const w = makeWorld(`${COMMITTED}; git init -q lib; cd lib; git config filter.own.clean 'tr a-z A-Z'
    printf 'kept filter=own\\n*.bin filter=lfs\\n' >.gitattributes; echo 1 >kept; git add .; git commit -qm lib`);
  const sent = await w.send({ unfiltered: ['own'] });
  w.sh(
    join(sent.root, 'lib'),
    `echo '${MARK}; cat' | tee .git/hooks/nightcap-filters/guard.sh >.git/hooks/nightcap-lfs.sh; echo 2 | tee kept >x.bin
    git config filter.lfs.clean 'sh "$(git rev-parse --git-common-dir)/hooks/nightcap-lfs.sh" clean'`,
  );
  await w.pull(sent, { commitUnfiltered: true });
  expect(hasEscaped(w)).toBe(false);
  expect(w.sh(w.project, 'git -C lib show nightcap/night:kept nightcap/night:x.bin')).toMatch(/^2\nversion https/);
});

test('looking for results runs no filter of a worktree that the run has made', async () => {
  const w = makeWorld();
  const sent = await w.send({ run: 'one' });
  w.sh(
    sent.root,
    `git init -q made; cd made; echo 1 >kept; echo 'kept filter=own' >.gitattributes; git add .; git commit -qm made
    git worktree add -q ../../side; ${ownFilter('clean')}; echo 2 >../../side/kept`,
  );
  expect((await w.ask(sent)).leftovers).toHaveLength(1);
  expect(hasEscaped(w)).toBe(false);
});

test('a copy fetches no missing object with a program that a repository inside names', async () => {
  const w = makeWorld(`${COMMITTED}; git init -q made; cd made; git config remote.far.url far:away
    git config remote.far.partialclonefilter blob:none; git config protocol.ssh.allow always
    git config core.sshCommand '${MARK}; false'; echo ${'1'.repeat(40)} >.git/refs/heads/main`);
  await expect(w.send()).rejects.toThrow('git');
  expect(hasEscaped(w)).toBe(false);
});
