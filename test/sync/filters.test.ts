import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { snapshotOf } from '../../src/checks/snapshot.ts';
import { Repository } from '../../src/platform/git.ts';
import { treeOnDisk } from '../../src/platform/git-commit.ts';
import { inspectWorkspace } from '../../src/sync/index.ts';
import { hear, say } from '../../src/sync/wire/messages.ts';
import { Wire } from '../../src/sync/wire/wire.ts';
import { commitWork } from '../../src/work/commit.ts';
import { readFiles } from '../../src/work/files.ts';
import { startingPointOf } from '../../src/work/own-changes.ts';
import { needs } from '../support/needs.ts';
import { TEST_PATH } from '../support/temp.ts';
import { ROT13 } from './filters.ts';
import { COMMITTED, makeWorld, read, streams } from './world.ts';

const SECRET = 'echo PASSWORD=first >secret.env; git add .; git commit -qm secret';
const GIT_CRYPT = `git-crypt init; echo 'secret* filter=git-crypt' >.gitattributes`;
const CUSTOM = `${ROT13}; echo 'secret* filter=rot' >.gitattributes`;

/** Looks at every object, whether or not a commit holds it. */
const clearTextIn = (w, ...roots) =>
  roots.flatMap((root) => w.sh(root, 'git cat-file --batch-all-objects --batch').match(/PASSWORD=\w+/g) ?? []);

test.for([
  ['git-crypt', GIT_CRYPT],
  ["a filter of the user's own", CUSTOM],
  [
    'a filter named outside the project',
    `${ROT13}; mkdir -p ~/.config/git; echo 'secret* filter=rot' >~/.config/git/attributes`,
  ],
])('with %s, no commit holds a file in clear, and its changes come home', async ([name, filter], context) => {
  if (name === 'git-crypt') needs(context, !spawnSync(name, ['version'], { env: { PATH: TEST_PATH } }).error, name);
  const w = makeWorld(`${COMMITTED}; ${filter}; ${SECRET}`);
  const sent = await w.send();
  expect(w.sh(sent.root, 'git status --short; rm secret.env; git reset -q --hard; cat secret.env')).toBe(
    'PASSWORD=first\n',
  );

  const repository = await Repository.around(sent.root, w.box.env);
  const start = await startingPointOf(repository, sent.root);
  const before = await readFiles(sent.root, repository);
  w.sh(sent.root, 'echo PASSWORD=second >secret.env');
  expect((await readFiles(sent.root, repository)).fingerprint).not.toBe(before.fingerprint);
  expect(w.sh(sent.root, 'echo agent >a; git commit -qam agent 2>&1')).toContain('must not be committed here');
  w.sh(sent.root, 'echo PASSWORD=third >secret.env; echo stashed >b; git stash -q; git stash pop -q');
  w.sh(sent.root, 'echo PASSWORD=new >secret.new');
  expect(() => w.sh(sent.root, 'git add -A')).toThrow(/git add -A -- ':!secret.new'/);
  await snapshotOf(sent.root, w.box.env);
  await commitWork(repository, start, await treeOnDisk(repository), 'The task');

  expect(await w.pull(sent)).toMatchObject({ ignoredChanged: [], filteredChanged: ['secret.env', 'secret.new'] });
  expect(w.sh(w.project, 'git diff --name-only HEAD nightcap/night')).toBe('a\nb\n');
  expect((await w.send()).root).not.toBe(sent.root);
  await w.apply(sent);
  expect(w.sh(w.project, 'cat secret.env secret.new; git status --short')).toBe(
    'PASSWORD=third\nPASSWORD=new\n M secret.env\n?? secret.new\n',
  );
  w.sh(w.project, 'git add -A; git commit -qm morning');
  expect(clearTextIn(w, w.project, sent.root)).toEqual([]);
});

test('a submodule is guarded, also without its rule, in a worktree, and in a copy that a move back makes', async () => {
  const w = makeWorld(`mkdir ../lib; (cd ../lib; ${COMMITTED}); ${COMMITTED}; git submodule -q add ../lib lib
    (cd lib; ${CUSTOM}; echo PASSWORD=odd >'secret "*ï\\'; ${SECRET}); git commit -qam lib`);
  const files = ['lib/secret "*ï\\', 'lib/secret.env'];
  expect((await inspectWorkspace(w.project, w.laptop)).filters).toEqual([{ name: 'rot', files }]);
  const sent = await w.send();
  const commitAll = 'for name in secret*; do echo PASSWORD=changed >"$name"; done; git add -A; git commit -qm all';
  w.sh(
    join(sent.root, 'lib'),
    `git worktree add -q ../../tree; cd ../../tree; grep -q first secret.env; echo 1 >a; ${commitAll}`,
  );
  w.sh(join(sent.root, 'lib'), `rm .gitattributes; ${commitAll}`);
  w.sh(w.project, 'echo mine >a');
  const { root, inPlace } = await w.moveBack(sent);
  expect([inPlace, read(root, 'lib/secret.env')]).toEqual([false, 'PASSWORD=changed\n']);
  w.sh(join(root, 'lib'), `echo 2 >a; ${commitAll}`);
  expect(clearTextIn(w, join(sent.root, 'lib'), join(root, 'lib'))).toEqual([]);
});

test('what was committed around the guard stays on the box, unless the user allows it', async () => {
  const w = makeWorld(`${COMMITTED}; ${CUSTOM}; ${SECRET}; echo PASSWORD=second >secret.env; git commit -qam second`);
  const sent = await w.send();
  w.sh(sent.root, 'git revert --no-edit HEAD');
  await w.pull(sent);
  w.sh(sent.root, 'echo PASSWORD=leaked >secret.env; git -c filter.rot.clean=cat add secret.env');
  await expect(w.moveBack(sent)).rejects.toThrow('The index holds "secret.env" in clear');
  w.sh(sent.root, 'git commit -qm leak; git rm -qf secret.env; git commit -qm gone');
  await expect(w.pull(sent)).rejects.toThrow(/The commit \w{10} holds "secret.env"/);
  expect(clearTextIn(w, w.project)).toEqual([]);
  await w.pull(sent, { commitUnfiltered: true });
  expect(clearTextIn(w, w.project)).toEqual(['PASSWORD=leaked']);
});

test("by the user's choice a changed file is committed as it is, for that night", async () => {
  const w = makeWorld(`${COMMITTED}; ${CUSTOM}; echo PASSWORD=untouched >secret.other; ${SECRET}`);
  const sent = await w.send({ unfiltered: ['rot'] });
  w.sh(sent.root, 'echo PASSWORD=second >secret.env; git commit -qam agent; echo PASSWORD=new >secret.new');
  expect(await w.pull(sent)).toMatchObject({ filteredChanged: [] });
  expect(clearTextIn(w, w.project).sort()).toEqual(['PASSWORD=new', 'PASSWORD=second']);

  expect((await w.send({ unfiltered: ['another'] })).root).toBe(sent.root);
  expect(() => w.sh(sent.root, 'echo 1 >secret.more; git add -A')).toThrow('must not be committed');
  w.sh(sent.root, 'rm secret.more');
  w.sh(w.project, 'git config --remove-section filter.rot');
  expect((await w.send()).root).toBe(sent.root);
  expect(w.sh(sent.root, 'echo 1 >secret.more; git add secret.more; git show :secret.more')).toBe('1\n');
});

test('a filter that the set-up installs on the box is used', async () => {
  const w = makeWorld(`${COMMITTED}; ${CUSTOM}; ${SECRET}`);
  const first = await w.send();
  w.sh(first.root, ROT13);
  const sent = await w.send({ after: first });
  w.sh(sent.root, 'echo PASSWORD=second >secret.env; git commit -qam agent; echo PASSWORD=new >secret.new');
  await w.pull(sent);
  expect(w.sh(w.project, 'git cat-file --filters nightcap/night:secret.new')).toBe('PASSWORD=new\n');
  expect(clearTextIn(w, w.project, sent.root)).toEqual([]);
});

test("Nightcap's own commits take no file whose filter fails, or is locked", async () => {
  const w = makeWorld(`${COMMITTED}; ${CUSTOM}; ${SECRET}; echo PASSWORD=second >secret.env`);
  w.sh(w.project, 'git config filter.rot.clean not-on-the-path');
  await expect(snapshotOf(w.project, w.laptop.env)).rejects.toThrow(/filter.*rot.*failed/);
  w.sh(w.project, `git config --remove-section filter.rot; echo 'secret* filter=git-crypt' >.gitattributes`);
  await snapshotOf(w.project, w.laptop.env);
  const sent = await w.send();
  w.sh(sent.root, 'git commit -qam agent');
  expect(clearTextIn(w, w.project, sent.root)).toEqual([]);
});

test('a box that cannot guard filters is refused before anything is sent', async () => {
  const w = makeWorld(`${COMMITTED}; ${CUSTOM}; ${SECRET}`);
  const { up, down, channel } = streams();
  const said = new PassThrough();
  const wire = new Wire(up, said);
  // It greets as the first release does.
  said.read();
  down.write('nightcap-workspace 1 1\n');
  said.pipe(down);
  const next = hear(wire, 'send')
    .then(() => say(wire, { type: 'holding', root: '/somewhere' }))
    .then(() => hear(wire, 'snapshot'))
    .catch((error) => error.message);
  await expect(w.send({}, channel)).rejects.toMatchObject({ kind: 'refused', message: expect.stringContaining('rot') });
  expect(await next).toMatch(/connection closed/);
});
