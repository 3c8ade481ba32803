import { NightcapError } from '../../core/errors.ts';
import type { SyncContext } from '../context.ts';
import { findFilters } from '../git/filters.ts';
import { withoutForeignPrograms } from '../git/foreign-programs.ts';
import { passedOverByGit } from '../git/index-file.ts';
import { changesThroughFilters, refuseUnfiltered, withheldChanges } from '../git/unfiltered.ts';
import { commitWork } from '../git/work-commit.ts';
import { pathOfKey } from '../state/changes.ts';
import { deltaOf, patched, pathsOf } from '../state/inventory.ts';
import { scan, unfinishedIn } from '../state/scan.ts';
import { serveContent } from '../transfer/source.ts';
import { hear, type MessageOf, say } from '../wire/messages.ts';
import type { Wire } from '../wire/wire.ts';
import { existingProjectOf, readBoxRecord, writeBoxRecord } from './folders.ts';
import { noteBranchReturned, noteFilesReturned, scanTask, taskWorktreeAt } from './task-worktree.ts';

/** The box's side of bringing work back. The project is only read. */
export async function returnProject(
  context: SyncContext,
  wire: Wire,
  { folder, run = '', commitUnfiltered }: MessageOf<'fetch'>,
): Promise<void> {
  const root = existingProjectOf(context, folder);
  const task = taskWorktreeAt(root);
  const record = readBoxRecord(context, task?.copy ?? root);
  if (!task && record.runs?.slice(1).includes(run)) {
    const why = 'Any work of its own had been brought back by then.';
    throw new NightcapError(`This run's folder has since gone to another run. ${why}`, 'refused');
  }
  await say(wire, { type: 'holding', root, id: record.id, copy: task?.copy });
  const { id, purpose } = await hear(wire, 'knowing');
  const { sent } = record;
  // A file that has become ignored here has not been deleted.
  const known = { include: record.include, also: [...pathsOf(sent), ...pathsOf(record.returned)] };
  const now = await (task ? scanTask(context, task) : scan(context, root, known));
  const harmless = await withoutForeignPrograms(now, task?.copy ?? root, sent);
  const filtered = await withheldChanges(harmless, sent);
  for (const path of [...passedOverByGit(now.inventory), ...filtered]) now.ignored.add(path);
  const unfinished = purpose === 'move' && unfinishedIn(now);
  if (unfinished) throw new NightcapError(unfinished, 'refused');
  if (!commitUnfiltered) await refuseUnfiltered(now, [sent, patched(sent, record.returned)]);
  const filters = purpose === 'branch' ? [] : await findFilters(now.repos);
  const work = purpose === 'branch' ? await commitWork(harmless) : new Map<string, string>();
  const relative = id !== undefined && id === record.id;
  const delta = deltaOf(relative ? sent : new Map(), now.inventory);
  const throughFilter = purpose === 'branch' ? await changesThroughFilters(harmless, sent) : [];
  const paths = { ignored: [...now.ignored], filtered, throughFilter };
  await say(wire, { type: 'snapshot', relative, delta, filters, ...paths, work: [...work] });

  const { kept, corrections, home } = await serveContent(context, wire, now, 'fetched', work);
  if (kept && task) {
    noteBranchReturned(context, task, now);
    await noteFilesReturned(context, task, patched(now.inventory, corrections), home);
  }
  if (kept && !task && readBoxRecord(context, root).id === record.id) {
    const changes = deltaOf(sent, purpose === 'branch' ? now.inventory : patched(now.inventory, corrections));
    // What the branch may lack is still only here, unless the laptop says that it has it.
    const beyondBranch = new Set(purpose === 'branch' ? [...now.ignored, ...throughFilter] : []);
    const homeKeys = new Set(home);
    const isLeft = (key: string): boolean => beyondBranch.has(pathOfKey(key)) && !homeKeys.has(key);
    writeBoxRecord(context, root, { ...record, returned: changes.filter(([key]) => !isLeft(key)) });
  }
  await say(wire, { type: 'noted' });
}

export async function noteApplied(
  context: SyncContext,
  wire: Wire,
  { folder, id, delta }: MessageOf<'applied'>,
): Promise<void> {
  const root = existingProjectOf(context, folder);
  const record = readBoxRecord(context, root);
  if (record.id === id)
    writeBoxRecord(context, root, { ...record, returned: [...new Map([...record.returned, ...delta])] });
  await say(wire, { type: 'noted' });
}
