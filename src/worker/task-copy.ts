import type { BoxHost } from '../client/hosts/box-host.ts';
import { carrierToBox } from '../client/moves/carriers.ts';
import { carryConversation } from '../client/moves/conversation.ts';
import { namedIn, planForBox } from '../client/moves/portable.ts';
import { projectAround } from '../client/moves/project.ts';
import { hostIdOf } from '../client/moves/settle.ts';
import { inItsWorktree } from '../client/moves/worktree.ts';
import { shareAlerts } from '../client/settings/alerts.ts';
import type { TaskSecrets } from '../contracts/keeper/queue.ts';
import { type Arrival, arrivalSchema } from '../core/model/move.ts';
import type { NewTask } from '../core/model/queue-history.ts';
import type { Environment, Plan } from '../core/model/spec.ts';
import type { JobContext } from './context.ts';
import { copyToShare, stampOfCopy } from './shared-copy.ts';

/** A task whose project has been copied to a box, set up and tried there. */
export interface TaskCopy {
  /** With its folder on the box. */
  plan: Plan;
  named: Environment;
  /** Copies what has changed since, and says how the task begins there. */
  finish(): Promise<{ plan: Plan; arrival: Arrival; secrets: TaskSecrets }>;
}

/** The copy's folder is kept for the task while `use` runs. `side.env` is the task's own. Safe to repeat. */
export async function withTaskCopy<Result>(
  { id, plan: asked, skipsProof }: Pick<NewTask, 'id' | 'plan'> & { skipsProof?: boolean },
  box: BoxHost,
  side: JobContext,
  use: (copy: TaskCopy) => Promise<Result>,
): Promise<Result> {
  const { hosts, book } = side.client;
  const here = await inItsWorktree(asked, id, book, side);
  const project = await projectAround(book, here.cwd, side);
  const { root, choices } = project;
  await shareAlerts(hosts, box);
  const copyStamp = await stampOfCopy(here, project, side.env);
  const shared = copyStamp === null ? undefined : await copyToShare(box, copyStamp, project);
  const plan = planForBox({ ...here, worktree: here.worktree && { ...here.worktree, copyStamp } }, root);
  const named = namedIn(side.env, plan.envNames);
  const local = { host: hosts.local, within: { env: side.env }, failsHere: false };
  const carrier = await carrierToBox(box, { id, plan, root, named, here: local, skipsProof }, choices, side, shared);

  const finish: TaskCopy['finish'] = async () => {
    const { cwd, belongings } = await carrier.lastPass();
    const { command, envNames, agent } = plan;
    const environment = { env: named, loginEnv: true };
    const from = { host: hosts.local, of: { command: here.command, cwd: here.cwd, env: side.env, loginEnv: false } };
    const to = { host: box, of: { command, cwd, ...environment } };
    const resume = await carryConversation(command, agent.resume, [from, to], side, belongings?.stayedBehind);
    const origin = { hostId: await hostIdOf(hosts.local), cwd: here.cwd };
    const beginning = { move: id, number: 0, attemptsBefore: 0, owner: 'tmux' };
    const arrival = arrivalSchema.parse({ ...beginning, origin, cwd, command, envNames, resume });
    return { plan, arrival, secrets: { ...environment, configuration: belongings?.configuration } };
  };
  try {
    await carrier.firstPass();
    return await use({ plan: { ...plan, cwd: carrier.folderOnBox?.() ?? plan.cwd }, named, finish });
  } finally {
    carrier.close();
  }
}
