import { expect, test } from 'vitest';
import { NOTEBOOK, ROT13, STRIPPING, underFilter } from './filters.ts';
import { COMMITTED, makeWorld, read } from './world.ts';

test('changes that no commit holds are home while the checkout has them', async () => {
  const w = makeWorld(`${COMMITTED}; ${underFilter(ROT13, 'secret')}; echo first >.env`);
  const sent = await w.send({ run: 'one', include: ['.env'] });
  const unpulled = async () => {
    await w.pull(sent);
    return (await w.ask(sent)).unpulled;
  };
  w.sh(sent.root, 'echo night >.env; echo night >secret');
  expect(await unpulled()).toMatch(/\.env.*secret|secret.*\.env/);
  await w.apply(sent);
  expect(await unpulled()).toBeNull();
  w.sh(w.project, 'git checkout -q secret');
  expect(await unpulled()).toBe('changes to "secret"');
});

test("what the box's own filter strips is named, and kept from the next night until it is applied", async () => {
  const w = makeWorld(`${COMMITTED}; ${underFilter(STRIPPING, 'notebook')}; ${underFilter(ROT13, 'secret')}
    echo 'notebook* filter=strip' >>.gitattributes; git commit -qam both`);
  const sent = await w.send({ run: 'one' });
  w.sh(sent.root, `${STRIPPING}; ${ROT13}; printf '${NOTEBOOK}' >notebook; echo code >notebook2; echo night >secret`);
  w.sh(sent.root, 'git add -A; git commit -qm ran');
  const { strippedChanged } = await w.pull(sent);
  w.sh(w.project, 'git merge -q nightcap/night');
  expect((await w.send({ run: 'two' })).root).not.toBe(sent.root);
  expect([read(sent.root, 'notebook'), strippedChanged]).toEqual([NOTEBOOK, ['notebook']]);
  expect((await w.ask(sent)).unpulled).toBe('changes to "notebook"');

  // The merge has written the stripped version, which is no edit of the user's.
  expect(await w.pull(sent)).toMatchObject({ conflictFree: true, inCheckout: undefined });
  await w.apply(sent);
  expect(read(w.project, 'notebook')).toBe(NOTEBOOK);
});

test('a worktree whose only change a filter has stripped is named, and keeps its folder', async () => {
  const w = makeWorld(`${COMMITTED}; ${underFilter(STRIPPING, 'notebook')}`);
  const sent = await w.send({ run: 'one' });
  w.sh(sent.root, `${STRIPPING}; git worktree add -q ../side -b side`);
  await w.pull(sent);
  expect((await w.ask(sent)).leftovers).toEqual([]);
  // Once git has seen that the file has not changed, it no longer looks.
  w.sh(sent.root, 'cd ../side; echo output >>notebook; touch -t 202001010000 notebook; git add -A');
  expect((await w.ask(sent)).leftovers).toMatchObject([{ kind: 'worktree' }]);
});
