import { expect, test } from 'vitest';
import { createAppSandbox } from '../support/app/index.ts';
import { field } from '../support/app/pages.ts';

/** Collects garbage at every step between a click and the debugger's answer to it. */
function collectAtFirstWindow({ app }) {
  process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
  const collect = process.getBuiltinModule('node:vm').runInNewContext('gc');
  globalThis.windowsMade = 0;
  app.on('browser-window-created', () => globalThis.windowsMade++);
  app.once('browser-window-created', async () => {
    for (let step = 0; step < 12; step++) await Promise.resolve().then(() => collect());
  });
}

test("a test's click in the menu is made once, also when the debugger drops its answer", async (context) => {
  const box = await createAppSandbox(context);
  await box.client.wait(await box.json('run', '--no-check', '--name', 'nightly', '--for', '90m', '--', 'true'));
  const app = await box.launch();
  await app.electron.evaluate(collectAtFirstWindow);
  const dialog = await app.open('nightly: ');
  expect(await app.electron.evaluate(() => globalThis.windowsMade)).toBe(1);
  expect(await field(dialog, 'Stop time').inputValue()).toBe('1 h 30 min');
});
