import { isAbsolute, join, relative } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { ALL_LEFTOVERS } from '../../core/model/leftovers.ts';
import { oneLine } from '../../core/words/format.ts';
import type { SyncContext } from '../context.ts';
import { findFilters } from '../git/filters.ts';
import { digestOf } from '../leftovers/checkouts.ts';
import { type Checkout, isEmpty, leftoversAmong, type Outside } from '../leftovers/find.ts';
import { type Ledger, type Mark, readLedger, settle } from '../leftovers/ledger.ts';
import { nameOfCheckout, prefixOf } from '../leftovers/listing.ts';
import { type Entry, entriesAt } from '../leftovers/walk.ts';
import { stampOf } from '../state/content.ts';
import { fileKey, type Inventory, patched } from '../state/inventory.ts';
import { isProjectPath, isWithin, toRaw, toText } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import { readPaths } from '../state/some-paths.ts';
import { serveContent } from '../transfer/source.ts';
import { hear, type MessageOf, say } from '../wire/messages.ts';
import type { Wire } from '../wire/wire.ts';
import { projectOf } from './folders.ts';
import { type Holdings, holdingsOfRun, placesWithLeftovers, remainsIn } from './holdings.ts';
import { copyBehind } from './task-worktree.ts';

/** The leftovers that a path names. Naming a file in a checkout names the checkout, which only travels whole. */
function namedBy(path: string, places: Outside[]): Outside[] {
  return places.map((place) => {
    const { root } = place;
    const isFromRoot = !isAbsolute(path) && prefixOf(places, place) === '';
    const wanted = isFromRoot ? join(root, path) : path;
    return {
      root,
      entries: place.entries.filter((entry) => isWithin(`${root}/${toText(entry.path)}`, wanted)),
      checkouts: place.checkouts.filter(({ folder }) => isWithin(folder, wanted) || isWithin(wanted, folder)),
    };
  });
}

/** What is asked for by name comes even from a cache, such as a program in Cargo's `target`. */
function unlistedAt(path: string, { inventory, left: { root } }: Holdings): Outside {
  const raw = toRaw(relative(root, isAbsolute(path) ? path : join(root, path)));
  const found = isProjectPath(raw) ? [...entriesAt(root, raw, { withCaches: true })] : [];
  const entries = found.filter((entry) => entry.kind === 'file' && !inventory.has(fileKey(entry.path)));
  return { root, entries, checkouts: [] };
}

/** Each entry in `take` is one path, in the ways that it may be meant. The first that names something counts. */
function choose(take: string[][], holdings: Holdings[]): Outside[] {
  const places = placesWithLeftovers(holdings);
  const chosen = take.flatMap((readings) => {
    if (readings.includes(ALL_LEFTOVERS)) return places;
    for (const path of readings) {
      const listed = namedBy(path, places).filter((place) => !isEmpty(place));
      if (listed.length > 0) return listed;
      const unlisted = holdings.map((each) => unlistedAt(path, each)).find((place) => !isEmpty(place));
      if (unlisted) return unlisted;
    }
    throw new NightcapError(`The run has left no ignored file at "${oneLine(readings[0] ?? '', 200)}".`, 'usage');
  });
  return [...new Set(chosen.map(({ root }) => root))].map((root) => {
    const parts = chosen.filter((place) => place.root === root);
    const [entries, checkouts] = [parts.flatMap((part) => part.entries), parts.flatMap((part) => part.checkouts)];
    return { root, entries, checkouts: [...new Set(checkouts)] };
  });
}

/** Returns what the laptop now has. */
async function offer(context: SyncContext, wire: Wire, scanned: Scan, checkout?: string): Promise<Inventory> {
  const filters = await findFilters(scanned.repos);
  await say(wire, { type: 'parcel', delta: [...scanned.inventory], checkout, filters });
  const { kept, corrections } = await serveContent(context, wire, scanned, 'fetched');
  return kept ? patched(scanned.inventory, corrections) : new Map();
}

async function handOutFiles(
  context: SyncContext,
  wire: Wire,
  root: string,
  entries: Entry[],
): Promise<Ledger['settled']> {
  const files = entries.filter(({ kind, path }) => kind === 'file' && isProjectPath(path));
  if (files.length === 0) return [];
  const paths = files.map(({ path }) => path);
  const inventory = await readPaths(context, root, paths);
  const home = await offer(context, wire, { root, inventory, repos: new Map(), ignored: new Set() });
  return files.flatMap(({ path, stats, wasFresh }): [string, Mark][] => {
    const value = home.get(fileKey(path));
    return value ? [[path, { value, stamp: wasFresh ? undefined : stampOf(stats) }]] : [];
  });
}

async function handOutCheckout(
  context: SyncContext,
  wire: Wire,
  root: string,
  checkout: Checkout,
): Promise<Ledger['settled']> {
  const { folder, scanned } = checkout;
  if (!scanned) return [];
  const inventory = await offer(context, wire, scanned, nameOfCheckout(root, checkout));
  return [[folder, { value: digestOf({ ...scanned, inventory }) }]];
}

/** The box's side of asking what a run has left here, and of fetching some of it. No project file is changed. */
export async function handOutLeftovers(
  context: SyncContext,
  wire: Wire,
  { folder, run }: MessageOf<'leftovers'>,
): Promise<void> {
  const own = projectOf(context, folder);
  await say(wire, { type: 'holding', root: own ?? folder, copy: own && copyBehind(own) });
  const take = await hear(wire, 'take');
  const holdings = await holdingsOfRun(context, run, own);

  for (const { root, entries, checkouts } of choose(take.paths, holdings)) {
    settle(context, root, run, await handOutFiles(context, wire, root, entries));
    for (const checkout of checkouts) settle(context, root, run, await handOutCheckout(context, wire, root, checkout));
  }
  if (take.paths.length > 0)
    for (const each of holdings) each.left = await leftoversAmong(each.left, readLedger(context, each.left.root));

  const hasFolder = holdings.some(({ left }) => left.root === own);
  await say(wire, { type: 'remains', hasFolder, ...remainsIn(holdings) });
}
