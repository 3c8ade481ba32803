import { expect, test } from 'vitest';
import { createAppSandbox } from '../support/app/index.ts';
import { button, onLinux, screenOf, textOf } from '../support/app/pages.ts';

test('the terminal has scrollback, search, copy, paste and resize, and Stop says what would be lost', async (context) => {
  const box = await createAppSandbox(context);
  const script =
    'echo needle; seq 500; (trap - INT; exec tail -f /dev/null) & while read line; do echo "$line: $(stty size)."; done';
  const run = await box.start(script, '--name', 'busy');
  const app = await box.launch();
  const page = await app.open('busy — ');
  await expect.poll(() => screenOf(page)).toContain('500');
  expect(await screenOf(page)).not.toContain('needle');

  await page.keyboard.press(onLinux ? 'Control+Shift+F' : 'Meta+F');
  await page.keyboard.type('needle');
  await expect.poll(() => screenOf(page)).toContain('needle');
  expect(await page.locator('output').innerText()).toBe('1 of 1');
  if (onLinux) {
    // On a Mac this would overwrite the contributor's own clipboard.
    await page.keyboard.press('Escape');
    await expect.poll(box.desktop.activeTitle).toBe('busy');
    await box.desktop.press('ctrl+shift+c');
    await expect.poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('needle');
    await box.desktop.press('ctrl+shift+v', 'Return');
    await expect.poll(() => box.log(run)).toMatch(/\nneedle: \d+ \d+\./);
  }

  const rows = () => page.locator('.xterm-rows > div').count();
  const rowsBefore = await rows();
  await app.electron.evaluate(({ BrowserWindow }, address) => {
    const window = BrowserWindow.getAllWindows().find(({ webContents }) => webContents.getURL() === address);
    window.setContentSize(600, 360);
  }, page.url());
  await expect.poll(rows).toBeLessThan(rowsBefore);
  await page.locator('.xterm').click();
  await page.keyboard.type('size\n');
  await expect.poll(() => box.log(run)).toContain(`size: ${await rows()} `);

  await app.click('busy — > Stop…');
  await expect.poll(async () => (await app.alerts())[0]).toContain('tail -f /dev/null');
  expect(await box.status(run)).toMatchObject({ state: 'running', stopping: false });
  await app.willChoose({ answer: 'Stop' });
  await button(page, 'Stop…').click();
  await expect.poll(() => textOf(page)).toContain('Ended at');
  expect(await box.status(run)).toMatchObject({ state: 'stopped' });
});

test('the viewer types nothing by itself, and keeps up with a flood', async (context) => {
  const box = await createAppSandbox(context);
  // The owner does not take these spellings for questions, but xterm.js does.
  const questions = String.raw`\033[?1004h\033[00c\033[6;0;0n\033]4;1;?;2;?\007`;
  const script = `read go; stty -echo; printf '${questions}asked\\n'; read line; printf %s "$line" > typed; seq 1500000; echo the end`;
  const run = await box.start(script, '--name', 'flood');
  const app = await box.launch();
  const page = await app.open('flood — ');
  await page.locator('.xterm').click();
  await page.keyboard.press('Enter');
  await expect.poll(() => screenOf(page)).toContain('asked');
  await button(page, 'Find').focus();
  await page.locator('.xterm').click();
  await page.keyboard.type('only this\n');
  await box.client.wait(run);
  expect(box.file('typed')).toBe('only this');
  await expect.poll(() => screenOf(page)).toMatch(/1500000\s+the end/);
});
