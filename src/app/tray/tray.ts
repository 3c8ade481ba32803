import { Menu, type Tray } from 'electron';
import { MINUTE, SECOND } from '../../core/limits.ts';
import { hasEnded, needsAttention } from '../../core/model/run.ts';
import { countOf } from '../../core/words/format.ts';
import type { Nightcap } from '../nightcap.ts';
import { type IconState, trayIcon } from './icon.ts';
import { separated } from './items.ts';
import { SECTIONS } from './sections/index.ts';

const TICK_MS = 10 * SECOND;
const RESTING_TICK_MS = 10 * MINUTE;

export function keepTrayFresh(tray: Tray, nightcap: Nightcap): void {
  let shown = '';
  let tick: NodeJS.Timeout | undefined;

  function refresh(): void {
    clearTimeout(tick);
    // At rest only the night's name changes, as from "Tonight" to "Last night".
    tick = setTimeout(refresh, nightcap.runs.all.every(hasEnded) ? RESTING_TICK_MS : TICK_MS);
    const items = separated(SECTIONS.map((section) => section(nightcap, Date.now())));
    const [icon, summary] = summarize(nightcap);
    // Replacing a menu can close it under the pointer, so it is done only for a change.
    const wanted = JSON.stringify([items, icon, summary]);
    if (wanted === shown || tray.isDestroyed()) return;
    shown = wanted;
    tray.setImage(trayIcon(icon));
    tray.setToolTip(`Nightcap: ${summary}`);
    tray.setContextMenu(Menu.buildFromTemplate(items));
  }

  refresh();
  const { runs, queues, boxes, jobs, power, presets, morning } = nightcap;
  for (const source of [runs, queues, boxes, jobs, power, presets, morning]) source.on('change', refresh);
  void presets.read();
  tray.on('mouse-enter', () => {
    power.refresh();
    // The command line may have saved one.
    void presets.read();
  });
}

function summarize({ runs: { all, trouble }, queues }: Nightcap): [IconState, string] {
  const urgent = all.filter(needsAttention).length;
  const going = all.filter((run) => !hasEnded(run)).length;
  if (trouble !== null) return ['attention', 'the keeper cannot be reached'];
  if (urgent > 0) return ['attention', `${countOf(urgent, 'run needs', 'runs need')} attention`];
  if (queues.hasWarning) return ['attention', 'the queue needs attention'];
  return going > 0 ? ['running', `${countOf(going, 'run')} going`] : ['none', 'nothing is running'];
}
