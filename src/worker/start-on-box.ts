import type { BoxHost } from '../client/hosts/box-host.ts';
import { heardFrom } from '../client/hosts/host.ts';
import type { Hosts } from '../client/hosts/hosts.ts';
import type { Moved } from '../client/jobs/follow.ts';
import { type Carrier, carrierToBox, type Landing, type LocalSide } from '../client/moves/carriers.ts';
import type { Belongings } from '../client/moves/configuration.ts';
import { carryConversation } from '../client/moves/conversation.ts';
import { namedIn, planForBox } from '../client/moves/portable.ts';
import { projectAround } from '../client/moves/project.ts';
import { hostIdOf } from '../client/moves/settle.ts';
import { inItsWorktree } from '../client/moves/worktree.ts';
import { shareAlerts } from '../client/settings/alerts.ts';
import { observeStart } from '../client/start/observe-start.ts';
import { withChoicesOf } from '../client/start/worktree.ts';
import { messageOf, NightcapError } from '../core/errors.ts';
import type { RequestOf } from '../core/model/job.ts';
import { type Run, throwIfNotStarted } from '../core/model/run.ts';
import type { Environment, Plan } from '../core/model/spec.ts';
import type { JobContext } from './context.ts';

const CANCELLED = 'Cancelled. Nothing was started.';

/**
 * Copies the project and starts the run on the box, with no local copy ever running. Safe to repeat.
 * `makeWay` comes between the set-up and the last copy, and gives the plan that is started.
 */
export async function startOnBox(
  request: RequestOf<'start' | 'take-over'>,
  move: string,
  side: JobContext,
  makeWay?: (carrier: Carrier) => Promise<Plan>,
): Promise<Moved> {
  const { runId: id, to, acknowledged } = request;
  const { hosts, book } = side.client;
  const box = await hosts.box(to);
  const startedEarlier = (await box.keeper.call('list', { old: { named: id } })).find((run) => run.id === id);
  if (startedEarlier) return { ...(await observeStart(hosts, heardFrom(box, startedEarlier), side)), displaced: [] };
  const asked = await inItsWorktree(request.plan, id, book, side);
  const project = await projectAround(book, asked.cwd, side);
  const { root, choices } = project;
  const plan = withChoicesOf(asked, project);
  await shareAlerts(hosts, box);
  const named = namedIn(side.env, plan.envNames);
  const here = { host: hosts.local, within: { env: side.env }, failsHere: false };
  const traveller = { id, plan: planForBox(plan, root), root, named, here, skipsProof: request.skipsProof };
  const carrier = await carrierToBox(box, traveller, choices, side);
  const copy = async (): Promise<Landing & { plan: Plan }> => {
    await carrier.firstPass();
    const finalPlan = { ...((await makeWay?.(carrier)) ?? plan), cwd: plan.cwd };
    return { ...(await carrier.lastPass()), plan: finalPlan };
  };
  const { started, displaced } = await copy()
    .catch((error) => Promise.reject(side.signal?.aborted ? new NightcapError(CANCELLED) : error))
    .then(async ({ displaced, ...landed }) => {
      const copied = { ...landed, id, move, root, named, acknowledged };
      return { started: await startCopied(hosts, box, copied, side), displaced };
    })
    .finally(carrier.close);
  return { ...(await observeStart(hosts, heardFrom(box, started), side)), displaced };
}

interface Copied extends Pick<RequestOf<'start'>, 'plan' | 'acknowledged'> {
  id: string;
  move: string;
  /** The project's, on this machine. */
  root: string;
  /** On the box. */
  cwd: string;
  named: Environment;
  belongings?: Belongings;
}

async function startCopied(hosts: Hosts, box: BoxHost, copied: Copied, side: LocalSide): Promise<Run> {
  const { id, move, plan, root, cwd, named, acknowledged, belongings } = copied;
  const origin = { hostId: await hostIdOf(hosts.local), cwd: plan.cwd };
  const boxPlan = planForBox(plan, root);
  const { command, envNames } = boxPlan;
  const environment = { env: named, loginEnv: true };
  const from = { host: hosts.local, of: { command: plan.command, cwd: plan.cwd, env: side.env, loginEnv: false } };
  const resume = await carryConversation(
    command,
    plan.agent.resume,
    [from, { host: box, of: { command, cwd, ...environment } }],
    side,
    belongings?.stayedBehind,
  );
  const arrival = {
    move,
    number: 0,
    attemptsBefore: 0,
    origin,
    cwd,
    command,
    owner: 'tmux',
    envNames,
    resume,
  } as const;
  const request = {
    id,
    plan: boxPlan,
    acknowledged,
    ...environment,
    arrival,
    configuration: belongings?.configuration,
  };
  if (side.signal?.aborted) throw new NightcapError(CANCELLED);
  side.onProgress?.({ step: 'starting', fraction: null, detail: null });
  const started = await box.keeper.call('arrive', request).catch(async (error) => {
    if ((await box.link()).link.state.status === 'connected') throw error;
    throw new NightcapError(
      `${messageOf(error)} It is unconfirmed whether the run started on ${box.name}. Look at "nightcap ls" before starting it again.`,
    );
  });
  throwIfNotStarted(started);
  return started;
}
