import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeWorld, read } from './world.ts';

const MAKE_WORKTREE = 'git worktree add -q trees/side -b side';

/** The run has made a worktree inside the project, at a path that git does not ignore. */
async function afterNight() {
  const w = makeWorld();
  const sent = await w.send({ run: 'one' });
  w.sh(sent.root, `${MAKE_WORKTREE}; cd trees/side; echo night >a; git commit -qam side; echo result >.env`);
  await w.pull(sent);
  return { w, sent };
}

test('the next night can make the same worktree again, and the results of the first are kept', async () => {
  const { w, sent } = await afterNight();
  expect((await w.send({ run: 'two' })).root).toBe(sent.root);
  w.sh(sent.root, MAKE_WORKTREE);
  await w.fetch(sent, ['.']);
  expect(read(w.project, 'trees/side/.env')).toBe('result\n');
});

test("once applied, its copy of the project's branches does not move them on later nights", async () => {
  const { w, sent } = await afterNight();
  await w.apply(sent);
  for (const run of ['two', 'three']) {
    w.sh(w.project, `echo ${run} >b; git commit -qam ${run}`);
    const next = await w.send({ run });
    for (const path of ['', 'trees/side'])
      expect(w.stateOf(join(next.root, path)).git).toBe(w.stateOf(join(w.project, path)).git);
    expect(await w.ask(next, { run })).toMatchObject({ unpulled: null });
    await w.pull(next, { run });
  }
});
