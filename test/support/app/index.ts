import { once } from 'node:events';
import { basename, join } from 'node:path';
import { _electron } from 'playwright';
import { expect, onTestFinished } from 'vitest';
import { ELECTRON_FLAGS, findElectron } from '../../../scripts/setup/electron.mjs';
import { ROOT } from '../../../scripts/setup/steps.mjs';
import { columnsOf, MENU_COLUMNS } from '../../../src/app/tray/labels.ts';
import { withDeadline } from '../../../src/platform/deadline.ts';
import { sendSignal } from '../../../src/platform/exec.ts';
import { replaceFile } from '../../../src/platform/files.ts';
import { needs } from '../needs.ts';
import { createSandbox } from '../sandbox.ts';
import { ZONE_AT_MIDNIGHT } from '../time-zone.ts';
import { createDesktop } from './desktop.ts';
import { keepAnswers } from './main-process.ts';
import { installSpies, readMenu } from './spies.ts';

const MOST_MENU_ROWS = 14;

/**
 * A sandbox with a desktop, in which the app can be launched. The Mac is simulated unless `mac` is false.
 * It is about midnight there, whenever the test runs.
 */
export async function createAppSandbox(context, { mac = true, binary = null, env = {} } = {}) {
  const electron = findElectron();
  needs(context, electron, 'Electron, which "npm test" downloads');
  const box = createSandbox({ mac, env: { TZ: ZONE_AT_MIDNIGHT, ...env } });
  const desktop = await createDesktop(context, box.folder);
  const command = {
    executablePath: binary ?? electron.binary,
    args: [...(binary ? [] : [ROOT]), ...ELECTRON_FLAGS],
    env: { ...box.env, ...desktop.env },
  };
  const stateFile = join(box.paths.home, 'app/state.json');
  const setState = (state) => replaceFile(stateFile, JSON.stringify({ version: 1, welcomed: true, ...state }));
  setState({});
  return { ...box, stateFile, setState, desktop, command, launch: () => launch(command) };
}

async function launch(command) {
  const electron = await _electron.launch({ ...command, colorScheme: null });
  keepAnswers(electron);
  const child = electron.process();
  const exited = once(child, 'exit');
  const kill = async () => void (child.kill('SIGKILL') && (await exited));
  onTestFinished(async () => {
    // Playwright gives the app a process group, which holds its helpers and none of the runs.
    sendSignal(-child.pid, 'SIGKILL');
    await exited;
  });
  await withDeadline(electron.evaluate(installSpies), 60_000, "Gave up waiting for the app's main process.");

  /** Whatever a test has done, the menu has to fit in a glance. */
  async function look() {
    const { rows, labels } = await electron.evaluate(readMenu);
    const tooWide = labels.filter((label) => columnsOf(label.replaceAll('&&', '&')) > MENU_COLUMNS);
    expect({ tooWide, tooMany: rows.slice(MOST_MENU_ROWS) }).toEqual({ tooWide: [], tooMany: [] });
    return { rows, labels };
  }
  const menu = async () => (await look()).labels;
  const click = (label: string) =>
    expect.poll(async () => (await electron.evaluate(readMenu, label)).clicked, { message: label }).toBe(true);
  /** The window that `action` opens. */
  const opened = async (action) => (await Promise.all([electron.waitForEvent('window'), action()]))[0];
  await expect.poll(async () => (await menu()).join()).toMatch(/^Start overnight run…,(?!.*Looking for runs)/);

  return {
    electron,
    exited,
    kill,
    menu,
    rows: async () => (await look()).rows,
    click,
    opened,
    open: (label: string) => opened(() => click(label)),
    icon: async () =>
      basename((await electron.evaluate(() => globalThis.seen.icon)) ?? '').replace(/(Template)?\.png/, ''),
    alerts: () => electron.evaluate(() => globalThis.seen.alerts),
    notifications: () =>
      electron.evaluate(() => globalThis.seen.notifications.map(({ title, body }) => `${title}\n${body}`)),
    /** The button that the user presses in native alerts, and the folder that they pick. */
    willChoose: (choices: { answer?: string; folder?: string }) =>
      electron.evaluate((_electron, values) => void Object.assign(globalThis.seen, values), choices),
    renderers: () => electron.evaluate(({ app }) => app.getAppMetrics().filter(({ type }) => type === 'Tab').length),
  };
}
