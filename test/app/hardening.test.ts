import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createAppSandbox } from '../support/app/index.ts';
import { fill, screenOf, untilReady } from '../support/app/pages.ts';

/** Sends one request over the page's own bridge, and collects the replies in `replies`. */
function request(frame) {
  window.replies = [];
  window.nightcap.listen((reply) => reply.id === frame.id && window.replies.push(reply));
  window.nightcap.send(frame);
}

test('a page has the bridge and nothing else', async (context) => {
  const requests = [];
  const server = createServer((incoming, response) => response.end(String(requests.push(incoming.url))));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const outside = `http://127.0.0.1:${server.address().port}/`;
  const box = await createAppSandbox(context, { env: { SOME_TOKEN: 'not-for-the-page' } });
  const app = await box.launch();
  const page = await app.open('Start overnight run…');
  await fill(page, { Folder: '~' });
  await page.evaluate(() => {
    window.heard = [];
    window.nightcap.listen((frame) => window.heard.push(frame));
  });
  await fill(page, { Command: 'true' });
  await untilReady(page);
  const heard = await page.evaluate(() => JSON.stringify(window.heard));
  expect(heard).toContain('ticket');
  expect(heard).not.toContain('not-for-the-page');

  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
  const found = await page.evaluate(async (url) => {
    document.head.append(Object.assign(document.createElement('script'), { textContent: 'window.inline = true' }));
    return {
      node: [typeof window.require, typeof window.process],
      bridge: Object.keys(window.nightcap),
      inlineScript: 'inline' in window,
      fetched: await fetch(url).then(Boolean, () => false),
      opened: window.open(url) !== null,
      notifications: await Notification.requestPermission(),
    };
  }, outside);
  expect(found).toEqual({
    node: ['undefined', 'undefined'],
    bridge: ['send', 'listen'],
    inlineScript: false,
    fetched: false,
    opened: false,
    notifications: 'denied',
  });

  const errorOf = async (frame) => {
    await page.evaluate(request, frame);
    return (await page.waitForFunction(() => window.replies[0]?.value.message)).jsonValue();
  };
  expect(await errorOf({ id: -1, method: 'toString', params: {} })).toContain('no "toString" request');
  expect(await errorOf({ id: -2, method: 'remove', params: { id: '../x' } })).toContain('Bad "remove" request');
  expect(await errorOf({ id: -3, method: 'start', params: { ticket: 0 } })).toContain('Not started');

  const address = page.url();
  await app.electron.evaluate(({ BrowserWindow }) => {
    const [{ webContents }] = BrowserWindow.getAllWindows();
    webContents.on('will-frame-navigate', (event) => Object.assign(globalThis, { prevented: event.defaultPrevented }));
  });
  await page.evaluate((url) => location.assign(url), outside);
  await expect.poll(() => app.electron.evaluate(() => globalThis.prevented)).toBe(true);
  const shown = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getURL(),
  );
  expect(shown).toBe(address);
  expect(requests).toEqual([]);
});

test('output is sent only as fast as the page draws it', async (context) => {
  const box = await createAppSandbox(context);
  const run = await box.start('echo ready; read go; seq 20000; echo the end', '--name', 'slow');
  const page = await (await box.launch()).open('slow — ');
  await expect.poll(() => screenOf(page)).toContain('ready');
  await page.evaluate(request, { id: -1, method: 'terminal', params: { id: run.id, viewer: 'stalled' } });
  const frames = () => page.evaluate(() => window.replies.length);
  await expect.poll(frames).toBe(1);
  await page.keyboard.press('Enter');
  await expect.poll(() => screenOf(page)).toContain('the end');
  expect(await frames()).toBe(1);
  await page.evaluate(() => window.nightcap.send({ id: -2, method: 'drawn', params: { viewer: 'stalled' } }));
  await expect.poll(frames).toBe(2);
});
