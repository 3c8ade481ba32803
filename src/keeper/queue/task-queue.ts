import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { accountOf } from '../../agents/account.ts';
import type { TaskSecrets } from '../../contracts/keeper/queue.ts';
import { messageOf, NightcapError } from '../../core/errors.ts';
import { MINUTE, SECOND } from '../../core/limits.ts';
import type { Queue, QueuedTask } from '../../core/model/queue.ts';
import {
  isInLine,
  isUnstarted,
  type NewTask,
  nightOf,
  type QueueChange,
  type QueueHistory,
  type Stage,
  type Task,
} from '../../core/model/queue-history.ts';
import type { Demander } from '../../core/policy/demand.ts';
import {
  costOf,
  nextQueueStep,
  type QueueStep,
  type Situation,
  spentIn,
  taskNeedsMachine,
} from '../../core/policy/queue.ts';
import { addTask, leftAt, nameForTask, obsoleteTasks, taskWithId } from '../../core/policy/queue-edits.ts';
import { queueViewOf, taskViewOf } from '../../core/policy/queue-view.ts';
import { dropConfiguration } from '../configurations.ts';
import type { QueueHost } from './queue-host.ts';
import { situationOn, WAITS_FOR_LID } from './situation.ts';
import { createRunOf, type Launch, launchFor } from './start-task.ts';
import { TaskFiles } from './task-files.ts';

const RETRY_MS = 10 * SECOND;
/** After its last chance to move, a shut Mac is asleep well within this. */
const FALLS_ASLEEP_MS = MINUTE;

/** Carries out what the queue's policy decides. Emits `change` only when a viewer would see a difference. */
export class TaskQueue extends EventEmitter<{ change: [] }> {
  readonly files: TaskFiles;
  /** The tasks that would miss their start if the machine slept. Before the first look, all that wait. */
  needingMachine: readonly Task[];
  private hasBegun = false;
  private hasTasksGoing = true;
  private starting: Promise<void> | null = null;
  /** Why the last run could not be made, as on a full disk. */
  private trouble: { message: string; at: number } | null = null;
  private lastChanceAt = 0;
  private warnings: string[] = [];
  private published = '';

  constructor(private readonly host: QueueHost) {
    super();
    this.setMaxListeners(0);
    this.files = new TaskFiles(host.machine.paths);
    const { tasks, isPaused } = this.history;
    this.needingMachine = tasks.filter(({ stage }) => stage.is === 'waiting' && !isPaused);
  }

  get history(): QueueHistory {
    return this.host.journal.history.queue;
  }

  /** A task waits or runs, and so needs a keeper. */
  get hasWork(): boolean {
    return this.hasTasksGoing || this.starting !== null;
  }

  /** What those tasks ask of the power guard. Each may have to wait until its night's stop time. */
  get demanders(): Demander[] {
    return this.needingMachine.map((task) => {
      const { stopAt } = nightOf(this.history, task);
      const stop = stopAt === null ? null : ({ kind: 'clock', at: stopAt } as const);
      return { ...task.plan, stop, created: { at: task.addedAt, uptimeMs: 0, bootId: null } };
    });
  }

  /** Call it once the keeper knows its runs. Nothing starts before `ready`. */
  begin(ready: Promise<unknown>): void {
    this.starting = ready.then(() => {
      this.starting = null;
      this.look();
    });
    this.hasBegun = true;
    const removed = obsoleteTasks(this.history, this.situation()).map(({ id }) => id);
    if (removed.length > 0) this.record({ removed });
    else this.dropUnneededSecrets();
    this.look();
  }

  tick(): void {
    // A run that had moved away may have come back.
    const isLive = ({ id }: Task): boolean => this.host.live.some(({ run }) => run.spec.id === id);
    const isOpen = (task: Task): boolean => isInLine(task) || (task.stage.is === 'started' && isLive(task));
    if (this.hasTasksGoing || this.history.tasks.some(isOpen)) this.look();
  }

  /** Resolves once the start that is in hand has made its run. */
  async settled(): Promise<void> {
    while (this.starting) await this.starting;
  }

  isAboutToStart({ id }: Task): boolean {
    const step = nextQueueStep(this.history, this.situation());
    return step?.do === 'start' && step.task.id === id;
  }

  situation(alsoOf?: string): Situation {
    const situation = situationOn(this.host, this.files.lastPulseAt, alsoOf);
    return { ...situation, obstacle: this.passingObstacle(situation.now) ?? situation.obstacle };
  }

  view(): Queue {
    return queueViewOf(this.history, this.situation(), this.warnings);
  }

  /** Replaces the warnings that viewers see. A waiting task has no run to show them on. */
  showWarnings(warnings: string[]): void {
    if (isDeepStrictEqual(warnings, this.warnings)) return;
    this.warnings = warnings;
    this.look();
  }

  viewOf(id: string): QueuedTask {
    return taskViewOf(taskWithId(this.history, id), this.history, this.situation());
  }

  add(request: NewTask, secrets: TaskSecrets): void {
    if (this.history.tasks.some(({ id }) => id === request.id) || this.host.find(request.id)) return;
    const taken = this.host.live.map(({ run }) => run.spec.name);
    const name = nameForTask(request, this.history, taken);
    const account = accountOf(request.plan.command, secrets.env);
    const change = addTask({ ...request, name, account }, this.history, this.situation(request.after?.id));
    this.files.save(request.id, secrets);
    this.edit(change);
  }

  /** Makes a change that somebody has asked for. Throws if a crash would forget it. */
  edit(change: QueueChange): void {
    const { file } = this.host.journal;
    const refuseIfUnwritten = (outcome: string): void => {
      if (file.error) throw new NightcapError(`The queue cannot be saved: ${file.error}. ${outcome}`);
    };
    refuseIfUnwritten('Nothing was changed.');
    this.record(change);
    this.look();
    refuseIfUnwritten('The change holds only as long as the keeper lives.');
  }

  record(change: QueueChange): void {
    this.host.journal.record({ type: 'queue', change });
    this.dropUnneededSecrets();
  }

  /** Takes every step that is due. */
  look(): void {
    try {
      if (this.hasBegun) this.takeSteps();
    } catch (error) {
      // The runs need their keeper all the same. The next tick tries again.
      console.error(error);
    }
  }

  private takeSteps(): void {
    let situation = this.situation();
    for (let step = nextQueueStep(this.history, situation); step; step = nextQueueStep(this.history, situation)) {
      if (step.do === 'start') {
        this.starting ??= this.start(step.task);
        break;
      }
      this.take(step, situation);
      situation = this.situation();
    }
    this.noteState(situation);
  }

  /** What only this keeper's memory knows of. */
  private passingObstacle(now: number): string | null {
    const { lastChance, warnings } = this.host.journal.history.latch;
    if (lastChance?.cause === 'lid') this.lastChanceAt = now;
    const isFallingAsleep = Math.abs(now - this.lastChanceAt) < FALLS_ASLEEP_MS;
    if (isFallingAsleep && warnings.some(({ kind }) => kind === 'lid')) return WAITS_FOR_LID;
    return this.trouble && Math.abs(now - this.trouble.at) < RETRY_MS ? this.trouble.message : null;
  }

  private take(step: Exclude<QueueStep, { do: 'start' }>, situation: Situation): void {
    const { task } = step;
    if (step.do === 'note-start') this.setStage(task, { is: 'started' });
    else if (step.do === 'pause') this.setStage(task, { is: 'paused', reason: step.reason });
    else if (step.do === 'end') {
      const { end, reason } = step;
      this.setStage(task, { is: 'ended', end, reason, at: situation.now, costUsd: costOf(task, situation) });
    } else {
      const supervisor = this.host.find(task.id);
      supervisor?.run.record({ type: 'stop-requested', reason: step.reason, kill: false });
      supervisor?.poke();
    }
  }

  private setStage({ id }: Task, stage: Stage): void {
    this.record({ changed: [{ id, stage }] });
  }

  private async start(task: Task): Promise<void> {
    const launch = await launchFor(this.host, task, () => this.files.read(task.id));
    try {
      // Meanwhile it may have been removed, paused or sent to a box. Nothing is awaited from here to the run.
      if (this.isAboutToStart(task)) this.runOrSkip(task, launch);
    } catch (error) {
      this.trouble = { message: messageOf(error), at: Date.now() };
    }
    if (launch.arrival?.isConfigured && !this.host.find(task.id))
      await dropConfiguration(this.host.machine.paths, launch.arrival);
    this.starting = null;
    this.look();
  }

  private runOrSkip(task: Task, launch: Launch): void {
    const situation = this.situation();
    const night = nightOf(this.history, task);
    if (launch.skipReason) this.take({ do: 'end', task, end: 'skipped', reason: launch.skipReason }, situation);
    else createRunOf(this.host, task, launch, night, spentIn(night, this.history, situation));
  }

  private noteState(situation: Situation): void {
    const queue = this.history;
    const isGoing = (task: Task): boolean => task.stage.is === 'started' && leftAt(task, situation) === null;
    this.needingMachine = queue.tasks.filter((task) => taskNeedsMachine(task, queue, situation));
    this.hasTasksGoing = this.needingMachine.length > 0 || queue.tasks.some(isGoing);
    if (situation.obstacle === null && queue.tasks.some(isInLine)) this.files.pulse(situation.now);
    const current = JSON.stringify(queueViewOf(queue, situation, this.warnings));
    if (current === this.published) return;
    this.published = current;
    this.emit('change');
  }

  /** While the journal is behind, the next keeper would still need them. */
  private dropUnneededSecrets(): void {
    if (!this.host.journal.file.error) this.files.keepOnly(this.history.tasks.filter(isUnstarted).map(({ id }) => id));
  }
}
