import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/core/limits.ts';
import { expectAccessible, pressByKeyboard, tabTo } from '../support/app/access.ts';
import { createAppSandbox } from '../support/app/index.ts';
import { button, textOf } from '../support/app/pages.ts';
import { createAppWithBox } from '../support/app/with-box.ts';
import { eightHourNight, writeRun } from '../support/scripted-night.ts';

/** 23:00 UTC, two nights ago. */
const START = Math.floor(Date.now() / DAY) * DAY - DAY - HOUR;
const IN_UTC = { env: { TZ: 'UTC' } };

test('a night on two hosts is told on one page, whose timeline follows clicks and keys', async (context) => {
  const laptop = await createAppWithBox(context, {}, IN_UTC);
  const { box } = laptop;
  const cwd = join(box.home, 'billing');
  const date = new Date(START + 6 * HOUR).toISOString();
  const commit = 'git -c user.name=Tester -c user.email=tester@example.com commit -qm "Round invoices to the cent"';
  execFileSync('sh', ['-c', `git init -q billing && cd billing && touch invoice.ts tax.ts && git add . && ${commit}`], {
    cwd: box.home,
    env: { ...laptop.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
  });
  const { here, there } = eightHourNight(START, { cwd });
  there.events[0][1].cwd = cwd;
  writeRun(laptop.paths.home, here);
  writeRun(join(box.home, '.nightcap'), there);
  await box.own();
  await laptop.addBox();
  await laptop.json('box', 'setup', '--yes', 'vps');
  const app = await laptop.launch();

  const main = await app.open('Runs and history…');
  await button(main, 'History').click();
  const page = await app.opened(() => button(main, 'Report').click());
  await expect
    .poll(() => textOf(page))
    .toMatch(/^The agent stopped at 07:00.*nothing verified its work\.\s+Worked 5 h 45 min, lost 2 h 2 min/);
  const text = await textOf(page);
  for (const fact of [
    '$12.40',
    'All 212 tests pass <now>',
    '55 min to a usage limit',
    '100% → 35%',
    'Round invoices',
    'tax.ts',
  ])
    expect(text).toContain(fact);
  expect(await page.getByRole('list', { name: 'Legend' }).innerText()).toMatch(/Asleep\s40 min.*Unknown\s10 min/s);
  const patterns = await page
    .locator('.legend i')
    .evaluateAll((swatches) =>
      swatches.map((swatch) => `${getComputedStyle(swatch).backgroundImage} ${getComputedStyle(swatch).borderStyle}`),
    );
  expect(new Set(patterns).size).toBe(7);

  const timeline = page.getByRole('slider');
  const moment = () => timeline.getAttribute('aria-valuetext');
  const output = () => page.getByRole('region', { name: 'Output' }).innerText();
  await expect.poll(output).toContain('All 212 tests pass');
  await timeline.locator('[data-kind=waiting]').click();
  await expect.poll(output).toMatch(/Do you want to proceed\?$/);
  expect(await moment()).toMatch(/^01:4\d · Waiting for you · This Mac$/);
  await expectAccessible(page, 'report');

  await tabTo(page, timeline);
  await page.keyboard.press('Home');
  await expect.poll(output).toBe('Nothing had been printed yet.');
  await page.keyboard.press('ArrowRight');
  await expect.poll(output).toBe('Reading the schema');
  await page.keyboard.press('PageDown');
  expect(await moment()).toBe('00:00 · Asleep · This Mac');
  await pressByKeyboard(page, button(page, 'at 04:00'));
  await expect.poll(output).toBe("You've hit your session limit");
  expect(await moment()).toBe('04:00 · Usage limit · vps');

  const back = await app.opened(() => pressByKeyboard(page, button(page, 'Bring back…')));
  await expect.poll(() => back.title()).toMatch(/Bring.*billing/);
});

test('a night is announced once, whatever wakes and unlocks follow', async (context) => {
  const box = await createAppSandbox(context);
  await box.client.wait(await box.start('true', '--name', 'quick'));
  await box.start('sleep 600', '--name', 'night');
  const hereAt = () => JSON.parse(readFileSync(box.stateFile, 'utf8')).hereAt;
  /** Sets the app's clock ahead, and waits until the app has looked back from there. */
  async function comeBack(app, hours: number) {
    const due = Date.now() + hours * HOUR;
    await app.electron.evaluate(({ powerMonitor }, ahead) => {
      globalThis.realNow ??= Date.now;
      Date.now = () => globalThis.realNow() + ahead;
      for (const event of ['resume', 'unlock-screen']) powerMonitor.emit(event);
    }, hours * HOUR);
    await expect.poll(hereAt).toBeGreaterThanOrEqual(due);
  }
  const offered = async (app) => (await app.menu()).filter((label) => label.startsWith('Morning report'));

  const app = await box.launch();
  await comeBack(app, 0.5);
  expect(await offered(app)).toEqual([]);
  await comeBack(app, 8);
  await comeBack(app, 8.1);
  expect(await app.notifications()).toEqual(['Morning report\n1 task finished and 1 is still going.']);

  const page = await app.opened(() => app.electron.evaluate(() => void globalThis.seen.notifications[0].emit('click')));
  await expect.poll(() => page.getByRole('article').count()).toBe(2);
  await expect.poll(() => offered(app)).toEqual([]);
});

test('a night that passed while the app was closed is offered in the menu, and not again', async (context) => {
  const box = await createAppSandbox(context, IN_UTC);
  writeRun(box.paths.home, eightHourNight(START, { cwd: box.project }).there);
  const failure = { type: 'ended', state: 'failed', reason: 'exit', message: 'The command exited with status 1.' };
  writeRun(box.paths.home, { id: 'short', start: START, spec: { command: ['make'] }, events: [[1, failure]] });
  box.setState({ hereAt: START });
  const state = () => JSON.parse(readFileSync(box.stateFile, 'utf8'));
  const app = await box.launch();
  const short = await app.open('short — failed > Open report');
  await expect.poll(() => short.title()).toBe('Report: short');
  const night = await app.open('Morning report: ');
  const page = await app.opened(() =>
    button(night.getByRole('article').filter({ hasText: 'billing' }), 'Report').click(),
  );
  await expect.poll(() => page.title()).toBe('Report: billing');
  const dialog = await app.opened(() => button(page, 'Run again…').click());
  await expect.poll(() => dialog.title()).toBe('Start overnight run');

  await app.kill();
  const { hereAt } = state();
  const second = await box.launch();
  await expect.poll(() => state().hereAt).toBeGreaterThan(hereAt);
  expect(state().unread).toEqual([]);
  expect(await second.notifications()).toEqual([]);
});
