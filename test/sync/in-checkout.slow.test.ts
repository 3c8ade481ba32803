import { expect, test } from 'vitest';
import { ROT13, underFilter } from './filters.ts';
import { COMMITTED, makeWorld } from './world.ts';

const NIGHT = 'echo night >>a; git commit -qam night; echo new >new';
const WHOLE = { filesOnly: false, changedSince: [] };

async function pulled(night = NIGHT) {
  const w = makeWorld();
  const sent = await w.send();
  w.sh(sent.root, night);
  const inCheckout = async () => (await w.pull(sent)).inCheckout;
  expect(await inCheckout()).toBeUndefined();
  return { w, sent, inCheckout };
}

test('a pull says that the work is in the checkout only for as long as it is', async () => {
  const { w, sent, inCheckout } = await pulled();
  await w.apply(sent);
  expect(await inCheckout()).toEqual(WHOLE);
  w.sh(w.project, 'git stash -uq');
  expect(await inCheckout()).toBeUndefined();
  w.sh(w.project, 'git stash pop -q; echo mine >>new');
  expect(await inCheckout()).toEqual({ filesOnly: false, changedSince: ['new'] });
  w.sh(sent.root, 'git commit -q --allow-empty -m later');
  expect(await inCheckout()).toBeUndefined();
});

test.each(['022', '002'])(
  'a branch that was merged by hand is in the checkout, from a box with umask %s',
  async (mask) => {
    const { w, inCheckout } = await pulled(`umask ${mask}; ${NIGHT}`);
    w.sh(w.project, 'umask 022; echo mine >b; git commit -qam mine; git merge -q --no-edit nightcap/night');
    expect(await inCheckout()).toEqual(WHOLE);
  },
);

test('when both sides have committed, only the files are said to be there', async () => {
  const { w, sent, inCheckout } = await pulled();
  w.sh(w.project, 'echo mine >b; git commit -qam mine');
  await w.apply(sent);
  expect(await inCheckout()).toEqual({ filesOnly: true, changedSince: [] });
});

test('files that git converts at a checkout are applied again after a stash, unless they have been edited', async () => {
  const w = makeWorld(`${COMMITTED}; ${underFilter(ROT13, 'secret')}; echo '*.bat eol=crlf' >>.gitattributes
    printf 'first\\r\\n' | tee run.bat >mine.bat; git add .; git commit -qm windows
    printf 'evening\\r\\n' | tee -a secret run.bat >>mine.bat`);
  const sent = await w.send();
  w.sh(sent.root, `printf 'night\\r\\n' | tee -a secret run.bat >>mine.bat`);
  await w.pull(sent);
  await w.apply(sent);
  w.sh(w.project, 'git stash -q; echo mine >mine.bat');
  expect((await w.pull(sent)).inCheckout).toBeUndefined();
  expect(await w.apply(sent)).toMatchObject({ changedSince: ['mine.bat'] });
  expect(w.sh(w.project, 'cat secret run.bat mine.bat')).toBe(`${w.sh(sent.root, 'cat secret run.bat')}mine\n`);
});
