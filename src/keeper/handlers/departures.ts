import { setTimeout as delay } from 'node:timers/promises';
import { withoutWorktreeFlag } from '../../agents/start/worktree-flag.ts';
import type { KeeperContract } from '../../contracts/keeper/index.ts';
import { NightcapError } from '../../core/errors.ts';
import { MINUTE } from '../../core/limits.ts';
import { handoverOf } from '../../core/model/agent.ts';
import { isSandboxed } from '../../core/model/assignment.ts';
import { attemptCount } from '../../core/model/history.ts';
import { planSchema, stopTimeOf } from '../../core/model/spec.ts';
import { awaitsWorktree } from '../../core/model/worktree-view.ts';
import { mayCommit } from '../../core/policy/move-hold.ts';
import { hasExitedWell } from '../../core/policy/rounds.ts';
import { envFile, keptEnvFile } from '../../owners/place.ts';
import { readIfPresent, replaceFile } from '../../platform/files.ts';
import { momentNow } from '../../platform/machine.ts';
import type { Handlers } from '../../rpc/contract.ts';
import type { Keeper } from '../keeper.ts';
import { refuseIfRepositoryWasMade } from '../run/git-folder.ts';
import type { Supervisor } from '../run/supervisor.ts';
import { until } from './until.ts';

/** A worker behind a dead link never hangs up. */
const LONGEST_HOLD_MS = 10 * MINUTE;
const LOOK_FOR_GAP_MS = 50;

type DepartureMethod = 'departure' | 'holdForMove' | 'commitMove' | 'finishMove';

const nothingToMove = (name: string): NightcapError =>
  new NightcapError(`"${name}" has ended, so there is nothing to move.`);

/** Resolves with true at a moment when the agent has no tool running, or with false if none comes in time. */
async function gapBetweenTools(supervisor: Supervisor, withinMs: number, signal: AbortSignal): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while (!(await supervisor.holdBetweenTools())) {
    if (performance.now() >= deadline) return false;
    await delay(LOOK_FOR_GAP_MS, null, { signal });
  }
  return true;
}

/** The side of a move that the run leaves. docs/architecture.md has the protocol. */
export function departureHandlers(keeper: Keeper): Pick<Handlers<KeeperContract>, DepartureMethod> {
  function movable(id: string): Supervisor {
    const supervisor = keeper.get(id);
    const { spec, history, hasSpec } = supervisor.run;
    if (history.end || history.stop) throw nothingToMove(spec.name);
    if (history.move) throw new NightcapError(`"${spec.name}" is being moved already.`);
    if (awaitsWorktree(spec, history)) throw new NightcapError(`The worktree of "${spec.name}" is still being set up.`);
    if (spec.verify && !history.agent.name && spec.restart !== 'always' && hasExitedWell(history)) {
      throw new NightcapError(`"${spec.name}" has exited, and only its check is left. A move would run it again.`);
    }
    if (!hasSpec) throw new NightcapError(`"${spec.name}" has a damaged spec, so it cannot be moved.`);
    return supervisor;
  }

  return {
    departure({ id, version }) {
      const { run } = movable(id);
      const { spec, env, history } = run;
      // A box knows its copy's root without asking git.
      if (!keeper.machine.runtime.isBox) refuseIfRepositoryWasMade(run);
      if (version < 3 && (spec.verify || spec.worktree || isSandboxed(spec.assignment) || spec.agent.pauseOnCredits)) {
        const loss = 'would lose its check, its branch, its sandbox or its guard on paid credits';
        throw new NightcapError(
          `"${spec.name}" ${loss} if this copy of Nightcap moved it. Update it first.`,
          'refused',
        );
      }
      const stopAt = stopTimeOf(spec, momentNow(keeper.bootId));
      const { worktree } = history.agent;
      const inWorktree = worktree && { cwd: worktree, command: withoutWorktreeFlag(spec.command) };
      return {
        plan: {
          ...planSchema.parse(spec),
          ...inWorktree,
          stop: stopAt === null ? null : { kind: 'clock', at: stopAt },
        },
        env: Object.fromEntries(Object.entries(env).filter(([name]) => spec.envNames.includes(name))),
      };
    },

    async holdForMove({ id, gapWithinMs, ...departure }, { emit, signal }) {
      if (gapWithinMs !== null && !(await gapBetweenTools(movable(id), gapWithinMs, signal))) return { isBusy: true };
      const supervisor = movable(id);
      const { run } = supervisor;
      const { move } = departure;
      const isOver = (): boolean => run.history.move?.move !== move;
      // The holder deletes the environment after an exit that it takes for the last.
      const env = readIfPresent(envFile(run.place));
      if (env === null) throw nothingToMove(run.spec.name);
      replaceFile(keptEnvFile(run.place), env);
      const release = (): void => {
        if (supervisor.hold?.move === move) supervisor.hold = { ...supervisor.hold, isHeld: false };
        supervisor.poke();
      };
      const timer = setTimeout(release, LONGEST_HOLD_MS);
      try {
        supervisor.hold = { move, isHeld: true, phase: 'untouched' };
        run.record({ type: 'move-stopping', ...departure });
        supervisor.poke();
        await until(supervisor, () => isOver() || supervisor.hold?.phase === 'cleared', signal);
        const { agent, work } = run.history;
        const handover = agent.name ? handoverOf(agent) : null;
        if (!isOver()) emit({ attempts: attemptCount(run.history), handover, work });
        await until(supervisor, isOver, signal);
        return { isBusy: false };
      } finally {
        clearTimeout(timer);
        release();
      }
    },

    commitMove({ id, move }) {
      const { run, hold } = keeper.get(id);
      if (!mayCommit(run.history, hold, move))
        throw new NightcapError('The move was called off before it could finish.');
      if (!run.history.move?.committed) run.record({ type: 'move-committed' });
      // If the commit is not on disk, a keeper that crashed now would start the run here again.
      if (run.journal.error) throw new NightcapError(`The move cannot be recorded: ${run.journal.error}.`);
      return {};
    },

    async finishMove({ id, move, arrived }, { signal }) {
      const supervisor = keeper.get(id);
      const { run } = supervisor;
      const isOver = (): boolean => run.history.move?.move !== move;
      if (!isOver()) run.record({ type: 'move-settled', arrived });
      supervisor.poke();
      await until(supervisor, isOver, signal);
      return supervisor.view();
    },
  };
}
