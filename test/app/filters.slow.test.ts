import { execFileSync, spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/app/access.ts';
import { button, field, startButton, textOf, untilReady } from '../support/app/pages.ts';
import { createAppWithBox } from '../support/app/with-box.ts';
import { needs } from '../support/needs.ts';
import { TEST_PATH } from '../support/temp.ts';

const patiently = { timeout: 120_000 };

test('a git-crypt secret is committed in clear only by choice', { timeout: 500_000 }, async (context) => {
  needs(context, !spawnSync('git-crypt', ['version'], { env: { PATH: TEST_PATH } }).error, 'git-crypt');
  const laptop = await createAppWithBox(context);
  const { project, env, git, write, box, client } = laptop;
  execFileSync('git-crypt', ['init'], { cwd: project, env, stdio: 'ignore' });
  write('.gitattributes', 'secret.env filter=git-crypt\n');
  write('secret.env', 'PASSWORD=first\n');
  git('add', '.');
  git('commit', '-qm', 'Secret');
  const [run] = await Promise.all([laptop.start('read line', '--name', 'night'), laptop.addBox()]);
  const app = await laptop.launch();

  const form = await app.open('Offload to vps…');
  await untilReady(form);
  const choice = field(form, 'Let the box commit without git-crypt');
  await choice.check();
  expect(await textOf(form)).toContain('committed there as they are');
  await choice.uncheck();
  await expectAccessible(form, 'filter');
  await startButton(form).click();
  await expect.poll(() => textOf(form), patiently).toContain('is running on vps');
  const { cwd } = await laptop.status(run);
  const onBox = async (script, folder = cwd) =>
    expect(await box.run(['sh', '-ec', script], { cwd: folder })).toMatchObject({ code: 0 });

  await onBox('echo PASSWORD=second >secret.env; echo night >made; git add -A; git commit -qm night');
  const pulled = await laptop.cli(['pull', '--apply', 'night']);
  expect(pulled.stderr).toContain('The box lacks the git filter for secret.env, which changed there.');
  expect(git('cat-file', '-p', 'nightcap/night:secret.env')).toMatch(/^\0GITCRYPT/);
  expect(laptop.file('secret.env')).toBe('PASSWORD=second\n');

  await onBox('git -c filter.git-crypt.clean=cat add --renormalize secret.env; git commit -qm around');
  expect(await laptop.cli(['pull', 'night'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('--commit-unfiltered'),
  });
  write('made', 'mine\n');
  const back = await app.open('Bring back…');
  await expect.poll(() => textOf(back), patiently).toContain('without its git filter');
  await expectAccessible(back, 'pull-unfiltered');
  await button(back, 'Bring back unfiltered').click();
  await button(back, 'Apply').click();
  await expect.poll(() => textOf(back), patiently).toContain('have been kept, in made.');
  await expectAccessible(back, 'applied-again');
  await button(back, 'Bring back again').click();
  await expect.poll(() => textOf(back), patiently).toContain('in your checkout already');
  expect(await button(back, 'Apply').count()).toBe(0);
  await expectAccessible(back, 'in-checkout');

  const next = await laptop.json('run', '--on', 'vps', '--yes', '--commit-unfiltered', '--', 'sleep', '600');
  expect((await client.book.choicesFor(project)).unfiltered).toEqual(['git-crypt']);
  await onBox(
    'echo PASSWORD=third >secret.env; git commit -qam chosen; git show HEAD:secret.env | grep third',
    next.cwd,
  );
});
