import { app } from 'electron';
import { emptyAt, type Power } from '../../../core/model/power.ts';
import { needingThisMachine } from '../../../core/model/run.ts';
import { formatClock } from '../../../core/words/format.ts';
import { confirmIn } from '../../confirm.ts';
import type { Nightcap } from '../../nightcap.ts';
import { removeGuard } from '../../remove-guard.ts';
import { action, type Item, line, type Section, submenu } from '../items.ts';

const SOURCES = { ac: 'Plugged in', battery: 'On battery', ups: 'On the UPS', unknown: 'Power source unknown' };

export const main: Section = (nightcap) => {
  const { boxes, power, queues, runs, ssh, windows } = nightcap;
  const { reading, readAt } = power;
  const powerLines = reading ? [line(powerText(reading, readAt))] : [];
  const isNeeded = needingThisMachine([...runs.all, ...queues.tasks]).length > 0;
  const isPowerAtStake = isNeeded && (reading?.source !== 'ac' || reading.heat === 'hot');
  let inSight = isPowerAtStake ? powerLines : [];
  if (reading?.sleepDisabled) inSight = [line('Sleep is off: do not put this Mac in a bag')];
  const reconnections = boxes.all
    .filter(({ state }) => state === 'unreachable')
    .map(({ name }) => action(`Reconnect to ${name}`, () => ssh.attended(() => boxes.reconnect(name))));
  return [
    ...inSight,
    action('Runs and history…', () => windows.open({ view: 'runs' })),
    ...submenu(
      'More',
      [action('Agents already running…', () => windows.open({ view: 'audit' }))],
      [action('Boxes…', () => windows.open({ view: 'boxes' })), ...reconnections],
      [...(inSight === powerLines ? [] : powerLines), ...guardItems(nightcap)],
    ),
    action('Settings…', () => windows.open({ view: 'settings' })),
    action('Quit Nightcap (runs go on)', () => app.quit()),
  ];
};

function powerText(reading: Power, readAt: number): string {
  const empty = emptyAt(reading, readAt);
  return [
    SOURCES[reading.source],
    reading.percent !== null && `${reading.percent}%`,
    empty !== null && `empty at ${formatClock(empty, readAt)}`,
    reading.heat === 'hot' && 'hot',
  ]
    .filter(Boolean)
    .join(' · ');
}

function guardItems(nightcap: Nightcap): Item[] {
  const { power } = nightcap;
  if (power.guard === null) return [];
  const verb = power.guard === 'missing' ? 'Install' : 'Repair';
  return [
    ...(power.guard === 'ready' ? [] : [action(`${verb} closed-lid guard…`, () => power.changeGuard('install'))]),
    ...(power.guard === 'missing'
      ? []
      : [action('Remove closed-lid guard…', () => removeGuard(nightcap, confirmIn()))]),
  ];
}
