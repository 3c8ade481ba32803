import { monitorCallsFor, monitorsIn } from '../../alerts/monitor-calls.ts';
import { idOf, Monitors, type Wanted } from '../../alerts/monitors.ts';
import { type AlertSettings, type Monitor, monitorSchema } from '../../core/model/alerts.ts';
import type { Arrival } from '../../core/model/move.ts';
import { troubleWords } from '../../core/words/alerts.ts';
import type { HostRuns } from '../host-runs.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { noteTrouble } from './trouble.ts';

/** What has come from another host has its arrival. */
type Work = { id: string; arrival?: Arrival | null };

export interface MonitoredHost extends HostRuns {
  readonly mayHoldAwake: boolean;
}

/** Keeps the monitors of all work that needs this machine going, and shows their problems on its runs and queue. */
export class Monitoring {
  readonly monitors: Monitors;

  constructor(
    private readonly host: MonitoredHost,
    private readonly settingsFor: (arrival?: Arrival | null) => AlertSettings | null,
  ) {
    const onResult = (wanted: Wanted, problem: string | null): void => this.show(wanted, problem);
    this.monitors = new Monitors(host.machine.paths.home, monitorCallsFor(host.hostId), onResult);
  }

  tick(now: number, wokeAt: number): void {
    const { live, runs, queue, mayHoldAwake } = this.host;
    const atWork = live
      .filter(({ needsMachine, run }) => needsMachine && !run.spec.probe)
      .map(({ run }) => workOf(run));
    const wanted = new Map<string, Wanted>();
    for (const { id, arrival } of [...atWork, ...queue.needingMachine]) {
      for (const monitor of monitorsIn(this.settingsFor(arrival))) {
        // After a cut-off the machine sleeps on purpose, and a battery alert has said so.
        if (monitor.kind === 'dead-man' && !mayHoldAwake) continue;
        const others = wanted.get(idOf(monitor))?.runIds ?? [];
        wanted.set(idOf(monitor), { monitor, runIds: [...others, id] });
      }
    }
    this.monitors.tick(wanted, now, wokeAt);
    for (const run of runs) this.forgetRemoved(run);
    queue.showWarnings(this.warningsFor(queue.needingMachine));
  }

  private warningsFor(tasks: readonly Work[]): string[] {
    const monitors = tasks.flatMap(({ arrival }) => monitorsIn(this.settingsFor(arrival)));
    const warnings = monitors.flatMap((monitor) => {
      const problem = this.monitors.problemOf(monitor);
      return problem === null ? [] : troubleWords(monitor.kind, problem);
    });
    return [...new Set(warnings)];
  }

  /** A problem shows on the runs that the monitor is for, and its end on all that showed it. */
  private show({ monitor, runIds }: Wanted, problem: string | null): void {
    for (const run of this.host.runs) {
      const isOwn = this.monitorsOf(run).map(idOf).includes(idOf(monitor));
      if (isOwn && (problem === null || runIds.includes(run.spec.id))) noteTrouble(run, monitor.kind, problem);
    }
  }

  private forgetRemoved(run: StoredRun): void {
    for (const kind of monitorSchema.shape.kind.options) {
      if (!run.history.alertTroubles[kind]) continue;
      if (!this.monitorsOf(run).some((monitor) => monitor.kind === kind)) noteTrouble(run, kind, null);
    }
  }

  private monitorsOf(run: StoredRun): Monitor[] {
    return monitorsIn(this.settingsFor(workOf(run).arrival));
  }
}

const workOf = ({ spec, history }: StoredRun): Work => ({ id: spec.id, arrival: history.arrivals.at(-1) });
