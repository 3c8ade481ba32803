import { rememberAlertsNote } from '../../checks/alerts.ts';
import { snapshotIfInGit } from '../../checks/snapshot.ts';
import { NightcapError } from '../../core/errors.ts';
import { type CheckResult, needsAcknowledgement, refuseOnFailure } from '../../core/model/checks.ts';
import { LOCAL } from '../../core/model/move.ts';
import { chooseName, nameKey } from '../../core/model/names.ts';
import { NO_OLD_RUNS } from '../../core/model/old-runs.ts';
import { currentRuns } from '../../core/model/records.ts';
import { type Run, throwIfNotStarted } from '../../core/model/run.ts';
import type { Plan } from '../../core/model/spec.ts';
import type { ProjectChoices } from '../boxes/box-book.ts';
import { newId } from '../ids.ts';
import type { Moved } from '../jobs/follow.ts';
import type { Controls } from '../moves/carriers.ts';
import type { Mover } from '../moves/mover.ts';
import type { ClientParts } from '../parts.ts';
import { listRuns } from '../runs/run-finder.ts';
import { onceLidMayClose } from './closed-lid.ts';
import { fallbackFor } from './fallback.ts';
import type { PreparedRun, RunRequest } from './plan.ts';

// From what the user asks for to a run that has started.

export type BoxStartOptions = Controls & { choices?: ProjectChoices };

export async function prepareRun(client: ClientParts, request: RunRequest): Promise<PreparedRun> {
  const { settings, problem } = await client.settings.read();
  const { paths, runtime } = client.machine;
  const { planFor, withProjectPathNamed } = await import('./plan.ts');
  const plan = planFor(request, settings, paths.userHome);
  const { name: host } = await client.hosts.get(request.on ?? LOCAL);
  const owner = runtime.isBox || host !== LOCAL ? 'tmux' : plan.owner;
  const fallback = await fallbackFor(client, request, host);
  const { envNames, env } = withProjectPathNamed(plan, request.env, paths.userHome);
  return {
    plan: { ...plan, owner, fallback, envNames },
    env,
    on: host === LOCAL ? null : host,
    settingsProblem: problem,
  };
}

/** A keeper knows only its own host's names, so those last seen on the others are looked at here. */
export async function admit(client: ClientParts, prepared: PreparedRun, checks: readonly CheckResult[]): Promise<Plan> {
  const { on, env } = prepared;
  refuseOnFailure(checks, 'Not started.');
  const plan = await (await import('./worktree.ts')).withWorktreePlanned(client, prepared);
  // The checks can be as old as the question that the user has just answered.
  if (plan.stop?.kind === 'clock' && plan.stop.at <= Date.now())
    throw new NightcapError('Not started: the stop time has passed.', 'refused');
  // A worktree leaves the user's files as they are.
  if (plan.snapshot && !plan.worktree) await snapshotIfInGit(plan.cwd, env);
  rememberAlertsNote(checks, client.machine.paths.home);
  if ((await client.hosts.boxes()).length === 0) return plan;
  const known = currentRuns(await client.hosts.recordsAtHand(NO_OLD_RUNS));
  const mayClash = known.some(({ host, name }) => host !== LOCAL && nameKey(name) === nameKey(plan.name ?? ''));
  const name = chooseName(
    plan.name,
    plan.cwd,
    on !== null || mayClash ? await listRuns(client.hosts, NO_OLD_RUNS) : known,
  );
  return { ...plan, name };
}

export async function startHere(
  client: ClientParts,
  prepared: PreparedRun,
  checks: readonly CheckResult[],
  early: boolean,
): Promise<Run> {
  const plan = await admit(client, prepared, checks);
  const request = { id: newId(), plan, env: prepared.env, acknowledged: checks.filter(needsAcknowledgement) };
  const run = await client.hosts.local.keeper.call('start', { ...request, early });
  throwIfNotStarted(run);
  const { removeOldRuns } = await import('../runs/remove.ts');
  await removeOldRuns(client);
  return onceLidMayClose(run, client.machine.platform);
}

export async function startOnBox(
  client: ClientParts & { mover: Mover },
  prepared: PreparedRun,
  checks: readonly CheckResult[],
  { choices, ...controls }: BoxStartOptions,
): Promise<Moved> {
  const plan = await admit(client, prepared, checks);
  const { on, skipsProof } = prepared;
  const acknowledged = checks.filter(needsAcknowledgement);
  const request = { kind: 'start', runId: newId(), to: on ?? LOCAL, plan, acknowledged, skipsProof } as const;
  return client.mover.start(request, { ...controls, env: prepared.env, choices });
}
