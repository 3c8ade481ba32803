import { expect, test, vi } from 'vitest';
import { runItem } from '../../src/app/tray/run-item.ts';
import { main } from '../../src/app/tray/sections/main.ts';
import { battery, runFrom, started } from '../support/scripted-night.ts';

const asked = vi.hoisted(() => []);
vi.mock('electron', () => ({}));
vi.mock('../../src/app/confirm.ts', () => ({
  showProblem: (problem) => asked.push(problem),
  confirmIn:
    () =>
    async ({ action }) =>
      asked.push(action) > 0,
}));

const labelsOf = (items) => items.flatMap(({ label }) => label ?? []);

test.each([
  [false, 'Stop…', 'Stop'],
  [true, 'Kill now…', 'Kill'],
])('a run with stopping: %s has only %s, which asks and does that', async (stopping, label, action) => {
  asked.length = 0;
  const run = { ...runFrom({ id: 'a', start: 0, events: [[0, started(1)]] }), stopping };
  const client = { busyWith: async () => [], stop: vi.fn() };
  const nightcap = { client, runs: { get: () => run }, boxes: { names: [] }, jobs: { destinationOf: () => null } };
  const endings = runItem(nightcap, run, 0)[0].submenu.filter((item) => /^(Stop|Kill)/.test(item.label));
  expect(labelsOf(endings)).toEqual([label]);

  endings[0].click();
  await vi.waitFor(() => expect(client.stop).toHaveBeenCalledWith(run, stopping));
  expect(asked).toEqual([action]);
});

test.each([
  ['in sight', 'waits on this Mac', 'battery', { host: 'local', needsMachine: true }],
  ['under More', 'waits on this Mac', 'ac', { host: 'local', needsMachine: true }],
  ['under More', 'is paused', 'battery', { host: 'local', needsMachine: false }],
  ['under More', 'waits on a box', 'battery', { host: 'vps', needsMachine: true }],
])('the battery is %s while nothing runs and a task %s, on %s', (place, _task, source, task) => {
  const power = { reading: battery(40, source).power, readAt: 0, guard: null };
  const menu = main({ power, boxes: { all: [] }, runs: { all: [] }, queues: { tasks: [task] } }, 0);
  const places = { 'in sight': menu, 'under More': menu.find(({ label }) => label === 'More').submenu };
  const line = source === 'ac' ? 'Plugged in · 40%' : 'On battery · 40%';
  expect(Object.keys(places).filter((name) => labelsOf(places[name]).includes(line))).toEqual([place]);
});
