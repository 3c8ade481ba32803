import { messageOf } from '../../core/errors.ts';
import type { Remains } from '../../core/model/leftovers.ts';
import { copyIdOf, LOCAL, MOVED } from '../../core/model/move.ts';
import type { Run } from '../../core/model/run.ts';
import { describeRemains } from '../../core/words/leftovers.ts';
import type { SyncContext } from '../../sync/index.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { workspaceCode } from '../moves/carriers.ts';
import { hostIdOf } from '../moves/settle.ts';
import { leftoversFolderOf } from '../moves/task-branch.ts';
import { withWorkspace } from '../moves/workspace.ts';
import type { ClientParts } from '../parts.ts';
import { findRecords, refuseIfOutOfReach } from './run-finder.ts';

export const contextOn = ({ env, paths }: ClientParts['machine']): SyncContext => ({ env, stateFolder: paths.home });

/** Whether this machine, as a box, still has a folder of a run that was sent to it. */
export async function hasFolderHere({ machine }: ClientParts, { id, origin }: Run): Promise<boolean> {
  return origin !== null && (await workspaceCode()).foldersOfRun(contextOn(machine), id).length > 0;
}

async function sentenceOn(host: string, asking: Promise<Remains>): Promise<string | null> {
  try {
    const remains = describeRemains(await asking);
    return remains && `Work on ${host} has not been brought back: ${remains}.`;
  } catch (error) {
    return `Whether all its work on ${host} has been brought back is unknown. ${messageOf(error)}`;
  }
}

async function warningOfRecord(client: ClientParts, record: Run, isCurrent: boolean): Promise<string | null> {
  const context = contextOn(client.machine);
  if (record.host === LOCAL) {
    if (!(await hasFolderHere(client, record))) return null;
    const { holdingsOfRun, remainsIn } = await workspaceCode();
    return sentenceOn('this box', holdingsOfRun(context, record.id).then(remainsIn));
  }
  const remoteFolder = leftoversFolderOf(record);
  if (remoteFolder === null) return null;
  const box = await client.hosts.box(record.host);
  // A box that is away keeps its record. If that is the current one, the removal fails here.
  if (isCurrent) await hostIdOf(box);
  else if (!(await box.isAtHand())) return null;
  const options = { ...context, remoteFolder, run: copyIdOf(record) };
  return sentenceOn(
    box.name,
    withWorkspace(box, (channel, { askLeftovers }) => askLeftovers(channel, options)),
  );
}

/** Refuses a run that may be going on at a box which is away. */
export async function recordsToRemove(hosts: Hosts, id: string): Promise<{ run: Run; records: Run[] }> {
  const { run, records } = await findRecords(hosts, id);
  // A record that says only "moved" may hide a live run, but only if some box cannot be reached.
  if ((await hosts.boxes()).some(({ problem }) => problem !== null)) refuseIfOutOfReach(run);
  return { run, records };
}

/** Says what work a run's records lead to that is only on a box. Null if there is none. */
export async function warningOfWorkOnBoxes(client: ClientParts, id: string): Promise<string | null> {
  const { run, records } = await recordsToRemove(client.hosts, id);
  const warnings = await Promise.all(records.map((record) => warningOfRecord(client, record, record === run)));
  const isOutOfSight = run.host === LOCAL && run.endReason === MOVED && !client.machine.runtime.isBox;
  if (isOutOfSight) warnings.push(`${run.endMessage} No box of yours shows it, so its work may still be there.`);
  return warnings.filter(Boolean).join('\n') || null;
}
