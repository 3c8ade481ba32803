import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../src/core/limits.ts';
import { applyEvent, EMPTY_HISTORY } from '../../src/core/model/history.ts';
import { coarseSegments } from '../../src/core/model/periods.ts';
import { historyOf } from '../../src/core/model/replay.ts';
import { buildReport } from '../../src/report/build.ts';
import { pageAsText } from '../../src/report/page.ts';
import { reportPage } from '../../src/report/render.ts';
import { longJournal } from '../support/long-journal.ts';
import { agent, datedEvents, exited, runFrom, started } from '../support/scripted-night.ts';

const START = new Date(2026, 2, 3, 23).getTime();
const killed = (attempt, signal) => ({ type: 'exited', attempt, outcome: { kind: 'exit', code: 139, signal } });
const finished = { type: 'ended', state: 'finished', reason: 'exit', message: 'The command finished.' };

function reportOf(script, { spec = {}, host = 'local', findings = {} } = {}) {
  const events = datedEvents(START, script);
  const run = { ...runFrom({ id: 'job', start: START, spec, events: script }), host };
  const pulses = Array.from({ length: Math.ceil(script.at(-1)[0]) }, (_, minute) => [START + minute * MINUTE, 0]);
  const known = { hasAlertChannel: false, isBroughtBack: false, ...findings };
  return buildReport(run, [{ host, events, pulses }], known, START + 30 * DAY);
}

const reportAsText = (report) => pageAsText(reportPage(report));
const sectionOf = (report, title) =>
  reportAsText(report)
    .split('\n\n')
    .find((section) => section.startsWith(`${title}\n`))
    ?.split('\n  ')
    .slice(1) ?? [];

const MEND = 'Mend what its output shows just before the crash.';

test.each([
  [
    'a quick restart',
    [
      [5, killed(1, 'SIGSEGV')],
      [5.005, started(2)],
    ],
    [`23:05 A crash. It was ended by SIGSEGV, and was restarted. ${MEND}`],
  ],
  [
    'a restart in the same instant',
    [
      [5, exited(1, 3)],
      [5, started(2)],
    ],
    [`23:05 A crash. It exited with status 3, and was restarted. ${MEND}`],
  ],
  [
    'several crashes',
    [
      [1, exited(1, 3)],
      [2, started(2)],
      [3, killed(2, 'SIGKILL')],
      [4, started(3)],
      [5, exited(3, 3)],
      [6, started(4)],
    ],
    [
      `23:01 3 min to a crash, 3 times. It exited with status 3 twice and was ended by SIGKILL, and was restarted each time. ${MEND}`,
    ],
  ],
  [
    'a prompt that was answered at once',
    [
      [5, agent({ activity: 'waiting', waitingFor: 'permission' })],
      [5.01, agent({ activity: 'working' })],
    ],
    [],
  ],
  [
    'an exit on an outage, which is no crash',
    [
      [1, exited(1, 1)],
      [2, agent({ failure: { kind: 'transient', message: 'Overloaded', at: 0, resetsAt: null } })],
      [5, agent({ failure: null })],
      [6, started(2)],
    ],
    ['23:01 5 min to an outage at the provider. No setting here prevents that.'],
  ],
  [
    'one reboot in the middle of one usage limit',
    [
      [1, agent({ activity: 'limited', failure: { kind: 'limit', message: 'Limit', at: 0, resetsAt: null } })],
      [3.5, { type: 'exited', attempt: 1, outcome: { kind: 'reboot' } }],
      [5, agent({ activity: 'working', failure: null })],
      [6, started(2)],
    ],
    [
      expect.stringMatching(/^23:01 3 min to a usage limit\. /),
      expect.stringMatching(/ to a restart of the machine\. /),
    ],
  ],
])('the lost time after %s', (_what, middle, lines) => {
  const report = reportOf([[0, started(1)], ...middle, [9, finished]]);
  expect(sectionOf(report, 'Lost time')).toEqual(lines);
  expect(reportAsText(report)).not.toMatch(/\b0 s/);
});

test('a task that was closed for the next one has not restarted, and its report leads to its changes', () => {
  const branch = { name: 'nightcap/job', base: 'a', tip: 'b', project: '/project', isCheckedOut: true };
  const script = [
    [0, started(1)],
    [0, { type: 'work', set: { branch } }],
    [5, agent({ name: 'codex', activity: 'idle', done: true })],
    [6, exited(1, 130)],
    [7, { type: 'ended', state: 'stopped', reason: 'next-task', message: 'It was closed for the next task.' }],
  ];
  const report = reportOf(script, { spec: { worktree: {} } });
  expect(report.segments.map(({ kind }) => kind)).toEqual(['working', 'idle']);
  expect(reportAsText(report)).not.toContain('closed for the next task');
  expect(sectionOf(report, 'Next')).toEqual([expect.stringContaining('nightcap diff job')]);
});

const slept = (cause) => [[5, { type: 'slept', sleep: { from: 1, cause } }]];
const asked = [[1, agent({ activity: 'waiting', waitingFor: 'permission' })]];
const rebooted = [
  [1, { type: 'exited', attempt: 1, outcome: { kind: 'reboot' } }],
  [5, started(2)],
];

test.each([
  [/closed-lid mode/, slept('lid'), { spec: { lidClosed: true } }],
  [/on a box/, slept('lid'), { host: 'vps' }],
  [/on a box/, slept('unknown'), { host: 'vps' }],
  [/on a box/, rebooted, { host: 'vps' }],
  [/autonomy/, asked, { spec: { assignment: { agent: 'claude', autonomy: 'sandboxed' } } }],
  [/Turn on alerts/, [[1, agent({ activity: 'error' })]], { findings: { hasAlertChannel: true } }],
  [/--continue-after/, [[1, agent({ activity: 'limited' })]], { spec: { agent: { continueAfterLimit: true } } }],
])('the advice %s is given only until it has been followed (%#)', (advice, middle, followed) => {
  const script = [[0, started(1)], ...middle, [9, finished]];
  expect(sectionOf(reportOf(script), 'Lost time')).toEqual([expect.stringMatching(advice)]);
  expect(sectionOf(reportOf(script, followed), 'Lost time')).toEqual([expect.not.stringMatching(advice)]);
});

test('a long night is told in a few lines, and its JSON stays whole', () => {
  const report = reportOf(longJournal(1200));
  expect(report.segments).toHaveLength(600);
  const timeline = sectionOf(report, 'Timeline');
  expect(timeline).toHaveLength(8);
  expect(timeline[1]).toBe('00:00 Working 22 min, Asleep 15 min, Waiting for you 15 min, Restarting 7 min, on local');
  expect(sectionOf(report, 'Lost time').map((line) => line.split('. ')[0])).toEqual([
    '23:01 2 h to a low battery, 120 times',
    '23:02 2 h to a permission prompt, 120 times',
    '23:03 59 min to a crash, 119 times',
  ]);
  const drawn = coarseSegments(report, 200);
  expect(drawn.length).toBeLessThanOrEqual(200);
  expect([report.from, ...drawn.map(({ to }) => to)]).toEqual([...drawn.map(({ from }) => from), report.to]);
});

test('a journal that is read at once gives the history that its events gave one by one', () => {
  const [key, channel] = [fc.constantFrom('a', 'b'), fc.constantFrom('ntfy', 'webhook')];
  const event = fc.oneof(
    fc.record({ type: fc.constant('alert'), key, channels: fc.uniqueArray(channel) }),
    fc.record({ type: fc.constant('alert-sent'), key, channel }),
    fc.record({ type: fc.constant('slept'), sleep: fc.nat() }),
    fc.constantFrom(started(1), exited(1, 1), { type: 'arrived', attemptsBefore: 0, work: {} }),
  );
  const property = fc.property(fc.array(event), (events) => {
    expect(historyOf(events)).toEqual(events.reduce(applyEvent, EMPTY_HISTORY));
  });
  fc.assert(property, { seed: 17, numRuns: 200 });
});
