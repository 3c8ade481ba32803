import { type Host, seenFrom } from '../client/hosts/host.ts';
import { type Carrier, carrierFromBox, carrierToBox } from '../client/moves/carriers.ts';
import { planForBox } from '../client/moves/portable.ts';
import { type Project, projectAround } from '../client/moves/project.ts';
import { homeFolderOf } from '../client/moves/pull.ts';
import { hostIdOf, settleMove } from '../client/moves/settle.ts';
import { beganOnBox, carrierOfBranch } from '../client/moves/task-branch.ts';
import { asItMoves } from '../client/moves/worktree.ts';
import { shareAlerts } from '../client/settings/alerts.ts';
import { PROTOCOL } from '../contracts/keeper/index.ts';
import { NightcapError } from '../core/errors.ts';
import type { RequestOf } from '../core/model/job.ts';
import { LOCAL } from '../core/model/move.ts';
import { chooseName, findRun } from '../core/model/names.ts';
import { hasEnded, type Run } from '../core/model/run.ts';
import type { Environment, Plan } from '../core/model/spec.ts';
import { checkRoom } from '../core/policy/room.ts';
import type { JobContext } from './context.ts';

export interface Route {
  run: Run;
  source: Host;
  destination: Host;
  /** For a move back to a machine that has no copy of the project. */
  into?: string;
  skipsProof?: boolean;
}

/** A run whose files are at the destination, but for what it writes from now on. */
export interface Ready {
  plan: Plan;
  named: Environment;
  origin: NonNullable<Run['origin']>;
  /** To be closed by whoever takes it. */
  carrier: Carrier;
}

export async function routeOf(
  { runId, from, to, into, skipsProof }: Pick<RequestOf<'move'>, 'runId' | 'from' | 'to' | 'into' | 'skipsProof'>,
  { client: { hosts } }: JobContext,
): Promise<Route> {
  const [source, destination] = await Promise.all([hosts.get(from), hosts.get(to)]);
  const run = asItMoves(seenFrom(source, findRun(await source.keeper.call('list', { old: { named: runId } }), runId)));
  return { run, source, destination, into, skipsProof };
}

/** All that can be done for a move while the run still works. */
export async function firstPass(route: Route, context: JobContext): Promise<Ready> {
  const { run, source, destination } = route;
  const isMoveBack = destination.name === LOCAL;
  const [departure, listed, project] = await Promise.all([
    source.keeper.call('departure', { id: run.id, version: PROTOCOL.version }),
    destination.keeper.call('list', { old: { named: run.id } }),
    isMoveBack ? null : projectAround(context.client.book, run.cwd, context),
  ]);
  await settleLastMove(route, listed);
  const others = listed.filter(({ id }) => id !== run.id);
  chooseName(run.name, run.cwd, others);
  checkRoom(destination.name, others.filter((other) => !hasEnded(other)).length);

  const named = { ...departure.env, ...context.named };
  const plan = project ? planForBox(departure.plan, project.root) : departure.plan;
  const origin = (isMoveBack ? run.origin : null) ?? { hostId: await hostIdOf(source), cwd: run.cwd };
  const leaving = { plan: { ...plan, cwd: run.cwd }, named };
  const carrier = await (project ? toBox(route, project, leaving, context) : fromBox(route, leaving, context));
  try {
    await carrier.firstPass();
  } catch (error) {
    carrier.close();
    throw error;
  }
  return { plan: { ...plan, envNames: Object.keys(named) }, named, origin, carrier };
}

/** The host that the run came from may never have heard that it arrived, and would refuse it. */
async function settleLastMove({ run, source, destination }: Route, listed: readonly Run[]): Promise<void> {
  const left = listed.find(({ id }) => id === run.id);
  if (!left || hasEnded(left)) return;
  if (left.move?.hostId !== (await hostIdOf(source)))
    throw new NightcapError(`"${run.name}" has not ended on ${destination.name}, so it cannot go there.`);
  await settleMove(run.id, left.move.move, destination, source);
}

type Leaving = Pick<Ready, 'plan' | 'named'>;

async function toBox(route: Route, project: Project, leaving: Leaving, context: JobContext): Promise<Carrier> {
  const { hosts } = context.client;
  const { run, source, skipsProof } = route;
  const box = await hosts.box(route.destination.name);
  await shareAlerts(hosts, box);
  const here = { host: source, within: { id: run.id }, failsHere: Boolean(run.verdict?.exitCode) };
  return carrierToBox(box, { ...leaving, id: run.id, root: project.root, here, skipsProof }, project.choices, context);
}

async function fromBox(
  { run, into, skipsProof }: Route,
  { plan, named }: Leaving,
  context: JobContext,
): Promise<Carrier> {
  const { hosts, book } = context.client;
  const folder = await homeFolderOf(hosts, run, into);
  const link = await (await hosts.box(run.host)).link();
  // A folder that does not exist yet has no choices.
  const project = await projectAround(book, folder, context).catch(() => null);
  const include = project?.choices.include ?? [];
  const returner = { run, folder, plan, env: { ...context.env, ...named }, include, skipsProof };
  if (beganOnBox(run)) return carrierOfBranch(link, returner, context);
  return carrierFromBox(link, returner, hosts.local, context);
}
