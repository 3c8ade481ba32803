import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { numbered } from '../../core/text/slug.ts';
import type { SyncContext } from '../context.ts';
import { findOutside, isWorkedIn, marksFor } from '../leftovers/find.ts';
import { type Ledger, readLedger, writeLedger } from '../leftovers/ledger.ts';
import { makeWay, removeInnerWorktrees } from '../leftovers/make-way.ts';
import { isKind } from '../state/changes.ts';
import { type Inventory, patched, pathsOf, unpacked } from '../state/inventory.ts';
import { prepareInventoryRecord } from '../state/inventory-record.ts';
import { withLock } from '../state/lock.ts';
import { workIn } from '../state/merge.ts';
import { isProjectPath, statOf } from '../state/paths.ts';
import { writeRecord } from '../state/records.ts';
import { type Scan, scan, unfinishedIn } from '../state/scan.ts';
import { Draft } from '../transfer/draft.ts';
import { gather } from '../transfer/gather.ts';
import { wireSource } from '../transfer/source.ts';
import { Store } from '../transfer/store.ts';
import { write } from '../transfer/write.ts';
import { digestOfIndex } from '../wire/known-index.ts';
import { hear, type MessageOf, say } from '../wire/messages.ts';
import { validate, validPatch } from '../wire/validate.ts';
import { garbled, type Wire } from '../wire/wire.ts';
import {
  boxDataPath,
  type Claim,
  claimFile,
  claimOn,
  existingProjectOf,
  lockNameOf,
  projectOf,
  readBoxRecord,
  usualFolderOf,
  writeBoxRecord,
} from './folders.ts';
import { foldersOfRun } from './holdings.ts';

const RUNS_REMEMBERED = 200;

interface Choice {
  root: string;
  from: Inventory;
  /** What lies there, outside the project, before the run starts. */
  settled: Ledger['settled'];
  seed?: Scan;
}

/** What a pass brings, and what it must keep away from. */
interface Arrival {
  incoming: Inventory;
  include: string[];
  /** Folders that runs are working in. */
  busy: string[];
  isTaken(root: string): boolean;
}

const overtaken = (root: string): NightcapError =>
  new NightcapError(`${root} was taken by another run or move in the meantime. Try again.`, 'refused');

/** The first folder that is no other run's, and has no work that is only there. */
async function chooseFolder(context: SyncContext, first: string, arrival: Arrival): Promise<Choice> {
  const { incoming, include, busy, isTaken } = arrival;
  let seed: Scan | undefined;
  for (const names = numbered(first); ; ) {
    const root = names.next().value;
    if (isTaken(root) && seed) continue;
    const record = readBoxRecord(context, root);
    const { sent } = record;
    // A folder that cannot be read is left alone.
    const now = await scan(context, root, {
      include: [...(record.include ?? []), ...include],
      also: statOf(root) ? [...pathsOf(sent), ...pathsOf(incoming)] : [],
    }).catch(() => undefined);
    context.signal?.throwIfAborted();
    if (!now) continue;
    const returned = patched(sent, record.returned);
    const hasWork = unfinishedIn(now) || workIn(now.inventory, sent, incoming, returned).length > 0;
    const isFree = !isTaken(root) && !hasWork && !isWorkedIn(context, root, now.inventory, busy);
    const settled = isFree && (await makeWay(context, now));
    // A stash entry that the laptop has never seen stays, to come back with the next run's work.
    const isUnseenStash = (key: string): boolean => isKind(key, 'stash') && !sent.has(key) && !returned.has(key);
    if (settled) {
      const from = new Map([...removeInnerWorktrees(now)].filter(([key]) => !isUnseenStash(key)));
      return { root, from, settled, seed };
    }
    seed ??= now;
  }
}

/** The folder that an earlier first pass has made ready for this very run, which has not started there. */
function preparedFor(context: SyncContext, project: string, run: string | undefined): string | undefined {
  const folders = run ? foldersOfRun(context, run) : [];
  return folders.find((root) => lockNameOf(root) === project && readLedger(context, root).preparing);
}

/** All that has appeared in a folder whose run has not started is the set-up command's. */
async function settledBeforeRun(context: SyncContext, root: string, sent: Inventory): Promise<Ledger['settled']> {
  const ledger = readLedger(context, root);
  return ledger.preparing ? marksFor(await findOutside(context, root, sent)) : ledger.settled;
}

function inventoryIn(
  { relative, omitsIndex, delta }: MessageOf<'snapshot'>,
  sent: Inventory,
  guessed?: Inventory,
): Inventory {
  if (relative) return validPatch(sent, delta);
  if (!omitsIndex) return validate(unpacked(delta));
  if (!guessed) throw garbled();
  return validate(patched(guessed, delta), guessed);
}

const draftOf = (root: string, headStart?: Draft): Draft => (headStart?.root === root ? headStart : new Draft(root));

/** The box's side of one pass of a send. */
export async function receiveProject(
  context: SyncContext,
  wire: Wire,
  request: MessageOf<'send'>,
  headStart?: Draft,
): Promise<void> {
  const { after, subfolder, include, run, preparing } = request;
  if (subfolder && !isProjectPath(subfolder)) throw garbled();
  const usual = usualFolderOf(context, request.project);
  const name = basename(usual);
  const continued = after ? existingProjectOf(context, after.root) : preparedFor(context, name, run);
  const first = continued ?? usual;
  const last = readBoxRecord(context, first);

  const askedAt = Date.now();
  const guessed = await headStart?.guessedIndex();
  await say(wire, {
    type: 'holding',
    root: first,
    id: last.id,
    guardsFilters: true,
    index: guessed && digestOfIndex(guessed),
  });
  const { sent } = last;
  const settledSoFar = continued && !preparing ? await settledBeforeRun(context, first, sent) : [];
  const offer = await hear(wire, 'snapshot');
  const incoming = inventoryIn(offer, sent, guessed);
  const busy = new Set(offer.busy.map((folder) => projectOf(context, folder)));

  // The lock is never held while waiting for the laptop, which may have gone silent. The newest claim wins.
  const id = randomUUID();
  const move = after?.move ?? id;
  // The laptop's lists cannot know of a run that set out after they were asked for.
  const isKept = (claim?: Claim): boolean =>
    !!claim?.run && claim.run !== run && (offer.expected.includes(claim.run) || claim.at >= askedAt);
  const isTaken = (root: string): boolean => busy.has(root) || isKept(claimOn(context, root));
  const { root, from, settled, seed } = await withLock(context, name, async (): Promise<Choice> => {
    const latest = readBoxRecord(context, first);
    if (after && (busy.has(first) || latest.move !== after.move)) throw overtaken(first);
    const isStillPrepared = continued && latest.id === last.id && !isTaken(first);
    // A later pass brings only the laptop's changes, so what a set-up command made stays.
    const choice =
      after || isStillPrepared
        ? { root: first, from: latest.sent, settled: settledSoFar }
        : await chooseFolder(context, usual, { incoming, include, busy: offer.busy, isTaken });
    writeRecord<Claim>(claimFile(context, choice.root), { id, run, at: Date.now() });
    return choice;
  });
  const store = new Store(context, boxDataPath(context, root, 'store'));
  const isNewFolder = from.size === 0 && !statOf(root);
  const draft = isNewFolder ? draftOf(root, headStart) : undefined;
  const unlikeStaged = offer.unlikeStaged && new Set(offer.unlikeStaged);
  const filters = { repos: offer.filters, unfiltered: request.unfiltered };
  const transfer = { context, store, root, from, to: incoming, trusted: true, filters, draft, unlikeStaged };
  if (headStart) prepareInventoryRecord(incoming);
  try {
    const corrections = await gather(transfer, wireSource(wire), seed);
    const to = patched(incoming, corrections);
    const displaced = await withLock(context, name, async () => {
      if (claimOn(context, root)?.id !== id) throw overtaken(root);
      const moved = await write({ ...transfer, to }, subfolder);
      const runs = [...new Set([run ?? id, ...(readBoxRecord(context, root).runs ?? [])])].slice(0, RUNS_REMEMBERED);
      writeBoxRecord(context, root, { id, move, runs, include, sent: to, returned: [] });
      writeLedger(context, root, { run: run ?? id, preparing, settled });
      store.prune();
      return moved;
    });
    await say(wire, { type: 'written', root, id, move, corrections, displaced });
  } finally {
    await draft?.discard();
  }
}
