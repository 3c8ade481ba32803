import { EventEmitter } from 'node:events';
import type { NewRun } from '../contracts/keeper/index.ts';
import { NightcapError } from '../core/errors.ts';
import type { RunEvent } from '../core/model/events.ts';
import { isForRun } from '../core/model/job.ts';
import type { Arrival } from '../core/model/move.ts';
import { chooseName } from '../core/model/names.ts';
import type { OldRunsQuery } from '../core/model/old-runs.ts';
import { newestFirst, type Run } from '../core/model/run.ts';
import { type Environment, SPEC_VERSION } from '../core/model/spec.ts';
import { runsToPutAway } from '../core/policy/put-away.ts';
import { checkRoom } from '../core/policy/room.ts';
import { endOf, listSegments } from '../owners/log/segments.ts';
import { envFile, logFolder } from '../owners/place.ts';
import { replaceFile } from '../platform/files.ts';
import { KeptProcess } from '../platform/kept-process.ts';
import { loginEnvironment } from '../platform/login-env.ts';
import { type Machine, momentNow } from '../platform/machine.ts';
import type { HostRuns } from './host-runs.ts';
import { Jobs } from './jobs/jobs.ts';
import { settleUnconfirmedMoves } from './jobs/unconfirmed-moves.ts';
import { Alerter } from './notices/alerter.ts';
import { PhonePage } from './phone/phone-page.ts';
import { KeptAwake } from './power/kept-awake.ts';
import { PowerGuard } from './power/power-guard.ts';
import { TaskQueue } from './queue/task-queue.ts';
import type { Supervision } from './run/supervision.ts';
import { Supervisor } from './run/supervisor.ts';
import { hostIdOf } from './store/host-id.ts';
import { HostJournal } from './store/host-journal.ts';
import { OldRuns } from './store/old-runs.ts';
import { createRun, deleteRun } from './store/store.ts';
import type { StoredRun } from './store/stored-run.ts';
import { Worktrees } from './worktrees.ts';

const TIDY_TICKS = 60;

/** All the runs of one host. Only those at hand have a supervisor. Emits `changed` only when a viewer would see a difference. */
export class Keeper extends EventEmitter<{ changed: [Run]; removed: [string] }> implements Supervision, HostRuns {
  private readonly supervisors = new Map<string, Supervisor>();
  /** The runs that have been asked for since the last tidying. */
  private readonly inUse = new Set<string>();
  private ticks = 0;
  private readonly bridgeLock: KeptProcess;
  private jobsNeededMachine = false;
  private tasksNeedingMachine = '';
  readonly hostId: string;
  readonly journal: HostJournal;
  readonly oldRuns: OldRuns;
  readonly jobs: Jobs;
  readonly queue: TaskQueue;
  readonly worktrees = new Worktrees(this);
  readonly alerter: Alerter;
  readonly keptAwake: KeptAwake;
  readonly phone: PhonePage;
  readonly powerGuard: PowerGuard;
  /** Recovery after a crash or a reboot is nothing more than this first look. */
  readonly observed: Promise<unknown>;

  constructor(
    readonly machine: Machine,
    readonly bootId: string | null,
  ) {
    super();
    this.setMaxListeners(0);
    this.bridgeLock = new KeptProcess(machine.serviceEnv);
    this.oldRuns = new OldRuns(machine, {
      has: (id) => this.supervisors.has(id),
      viewOf: (run) => new Supervisor(run, this).view(),
      adopt: (runs) => this.adopt(runs),
    });
    const runs = this.oldRuns.loadUncovered();
    this.hostId = hostIdOf(machine.paths);
    this.journal = new HostJournal(machine.paths);
    this.jobs = new Jobs(machine, this.journal);
    this.queue = new TaskQueue(this);
    this.alerter = new Alerter(this);
    this.phone = new PhonePage(machine);
    this.keptAwake = new KeptAwake(machine);
    this.powerGuard = new PowerGuard(
      this,
      this.keptAwake,
      runs.filter(({ history }) => !history.end),
    );
    this.jobs.on('change', () => this.followJobs());
    this.queue.on('change', () => this.followQueue());
    // The machine may sleep before the next tick, once the last task is over.
    this.on('changed', () => queueMicrotask(() => this.queue.tick()));
    this.observed = Promise.all(this.adopt(runs).map(({ observed }) => observed)).then(() => this.beginQueue());
  }

  get all(): Supervisor[] {
    return [...this.supervisors.values()];
  }

  get runs(): StoredRun[] {
    return this.all.map(({ run }) => run);
  }

  /** The runs at hand, and the old ones that were live between the two times. */
  runsAround(from: number, to: number): StoredRun[] {
    return [...this.oldRuns.liveBetween(from, to), ...this.runs];
  }

  get live(): Supervisor[] {
    return this.all.filter(({ isLive }) => isLive);
  }

  /** True while stopping would leave a run unsupervised, or lose events that a full disk keeps in memory. */
  get hasWork(): boolean {
    return (
      this.powerGuard.isBusy ||
      this.alerter.isBusy ||
      this.phone.isOn ||
      this.worktrees.isBusy ||
      this.jobs.open.length > 0 ||
      this.queue.hasWork ||
      this.runs.some(({ history, journal }) => !history.end || journal.error !== null)
    );
  }

  /** The runs at hand, and the old ones that `old` asks for. Without it, every run. */
  list(old?: OldRunsQuery): Run[] {
    const oldViews = this.oldRuns.views(old);
    const views = this.all.filter(({ run }) => !run.spec.probe).map((supervisor) => supervisor.view());
    return newestFirst([...views, ...oldViews]);
  }

  /** An old run is at hand again for as long as it is asked for. */
  find(id: string): Supervisor | undefined {
    this.inUse.add(id);
    const old = this.supervisors.has(id) ? null : this.oldRuns.load(id);
    return old ? this.supervise(old) : this.supervisors.get(id);
  }

  get(id: string): Supervisor {
    const supervisor = this.find(id);
    if (!supervisor) throw new NightcapError(`There is no run with the id ${id}.`);
    return supervisor;
  }

  async environmentFor({ env, loginEnv }: { env: Environment; loginEnv: boolean }): Promise<Environment> {
    return loginEnv ? { ...(await loginEnvironment(this.machine.env)), ...env } : env;
  }

  create({ id, plan, env, acknowledged, probe, createdAt }: NewRun, ...firstEvents: RunEvent[]): Supervisor {
    const existing = this.find(id);
    if (existing) return existing;
    checkRoom('this host', this.live.length);
    const name = chooseName(plan.name, plan.cwd, this.list(plan.name === null ? {} : { named: plan.name }));
    const now = momentNow(this.bootId);
    const created = createdAt === undefined ? now : { ...now, at: createdAt, bootId: null };
    const spec = { ...plan, version: SPEC_VERSION, id, name, created, acknowledged, probe } as const;
    if (plan.worktree) void this.worktrees.tidy(plan.worktree.branch);
    return this.supervise(createRun(this.machine.paths, spec, env, firstEvents));
  }

  /** A run that has been here before carries on in its old folder, so that its journal and log stay whole. */
  receive({ arrival, ...request }: NewRun & { arrival: Arrival }): Supervisor {
    const event = { ...arrival, type: 'arrived', at: Date.now(), logOffset: 0 } as const;
    const known = this.find(request.id);
    if (!known) return this.create(request, event);
    const { run } = known;
    if (run.history.arrivals.some(({ move }) => move === arrival.move)) return known;
    if (known.isLive)
      throw new NightcapError(`"${run.spec.name}" has not ended on this host, so it cannot arrive here.`);
    replaceFile(envFile(run.place), JSON.stringify(request.env));
    run.record({ ...event, logOffset: endOf(listSegments(logFolder(run.place))) });
    known.poke();
    return known;
  }

  async remove(id: string): Promise<Run> {
    const supervisor = this.get(id);
    if (supervisor.isLive)
      throw new NightcapError(`"${supervisor.run.spec.name}" is still running. Stop it first.`, 'refused');
    if (supervisor.run.history.worktree) await this.worktrees.forget(supervisor.run);
    const run = supervisor.view();
    this.supervisors.delete(id);
    this.oldRuns.forget(id);
    this.emit('removed', id);
    await deleteRun(supervisor.run);
    return run;
  }

  get mayHoldAwake(): boolean {
    return this.powerGuard.mayHoldAwake;
  }

  syncLocks(): void {
    this.syncBridgeLock();
    for (const supervisor of this.live) supervisor.poke();
  }

  tick(): void {
    this.powerGuard.tick();
    this.alerter.tick();
    this.phone.tick();
    this.tickJobs();
    this.queue.tick();
    for (const supervisor of this.supervisors.values()) supervisor.tick();
    if (++this.ticks % TIDY_TICKS === 0) this.tidy();
  }

  private adopt(runs: StoredRun[]): Supervisor[] {
    const old = new Set(this.putAway(runs));
    return runs.filter((run) => !old.has(run)).map((run) => this.supervise(run));
  }

  private tidy(): void {
    for (const { spec } of this.putAway(this.runs)) this.supervisors.delete(spec.id);
    this.inUse.clear();
  }

  private putAway(runs: StoredRun[]): StoredRun[] {
    const { open } = this.jobs;
    const isInUse = ({ spec }: StoredRun): boolean =>
      this.inUse.has(spec.id) || open.some((job) => isForRun(job, spec.id));
    return this.oldRuns.putAway(runsToPutAway(runs, Date.now()).filter((run) => !isInUse(run)));
  }

  private tickJobs(): void {
    this.journal.file.flush();
    settleUnconfirmedMoves(this.live, this.jobs);
    this.jobs.tick();
    this.followJobs();
  }

  /** A job keeps the machine awake, under the same guard as a run. */
  private followJobs(): void {
    if (this.jobs.needMachine === this.jobsNeededMachine) return;
    this.jobsNeededMachine = this.jobs.needMachine;
    this.syncBridgeLock();
    void this.powerGuard.sampleNow();
  }

  /** No task may start on a battery that has run down while there was no keeper. */
  private beginQueue(): void {
    this.followQueue();
    this.queue.begin(this.tasksNeedingMachine ? this.powerGuard.sampleNow() : Promise.resolve());
  }

  /** So does a task that waits. */
  private followQueue(): void {
    const needing = this.queue.needingMachine.map(({ id }) => id).join();
    if (needing === this.tasksNeedingMachine) return;
    this.tasksNeedingMachine = needing;
    this.syncBridgeLock();
    void this.powerGuard.sampleNow();
  }

  private supervise(run: StoredRun): Supervisor {
    const supervisor = new Supervisor(run, this);
    this.supervisors.set(run.spec.id, supervisor);
    let published = '';
    let neededMachine = false;
    supervisor.on('change', () => {
      if (supervisor.needsMachine !== neededMachine) void this.powerGuard.sampleNow();
      neededMachine = supervisor.needsMachine;
      const view = supervisor.view();
      const current = JSON.stringify(view);
      if (current === published || !this.supervisors.has(view.id)) return;
      published = current;
      this.syncBridgeLock();
      if (!run.spec.probe) this.emit('changed', view);
    });
    return supervisor;
  }

  /** A holder's wake lock dies with the holder. For a run that goes on after that, the keeper's own covers the gap. */
  private syncBridgeLock(): void {
    const isNeededByRun = this.live.some(
      ({ run, holder, wantsLock }) =>
        wantsLock &&
        (run.spec.restart !== 'never' || run.spec.verify || run.spec.worktree || (run.history.owner && !holder)),
    );
    const { runtime, platform } = this.machine;
    const isNeededByTask = this.queue.needingMachine.length > 0 && !(runtime.isBox && platform.name === 'linux');
    const isNeeded = isNeededByRun || ((this.jobs.needMachine || isNeededByTask) && this.mayHoldAwake);
    this.bridgeLock.keep(isNeeded ? this.machine.platform.wakeLock.command(process.pid) : null);
  }
}
