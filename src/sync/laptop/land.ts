import { readdirSync, realpathSync } from 'node:fs';
import { NightcapError } from '../../core/errors.ts';
import { numbered } from '../../core/text/slug.ts';
import { patched } from '../state/inventory.ts';
import { statOf, toRaw } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import { gather } from '../transfer/gather.ts';
import type { Transfer } from '../transfer/transfer.ts';
import { write } from '../transfer/write.ts';
import type { Fetch } from './fetch.ts';
import { diskProblem, previewLanding, scanAgainst } from './landing.ts';
import { readPairing, writePairing } from './records.ts';

/** Where the box's state may be reproduced. */
export interface Placement {
  /** Whether the folder that was sent may itself be written to. */
  inPlace: boolean;
  /** The name of a folder beside it. */
  beside: string;
  busy?: string[];
  /** Only collect the content. */
  rehearsal?: boolean;
}

export function isBusy(root: string, busy: string[] = []): boolean {
  return busy.some((folder) => `${statOf(folder) ? realpathSync.native(folder) : folder}/`.startsWith(`${root}/`));
}

function* candidates({ root, pairing }: Fetch, { inPlace, beside }: Placement): Generator<string, never> {
  // A folder that this machine did not send is the destination that the user named.
  if (inPlace || pairing?.id === undefined) yield root;
  return yield* numbered(beside);
}

async function chooseFolder(fetch: Fetch, placement: Placement): Promise<{ transfer: Transfer; seed?: Scan }> {
  const { context, store, theirs, remoteRoot, pairing } = fetch;
  const seed = pairing && (await scanAgainst(context, fetch.root, pairing.base, theirs));
  for (const roots = candidates(fetch, placement); ; ) {
    const root = roots.next().value;
    const stats = statOf(root);
    if (isBusy(root, placement.busy) || (stats && !stats.isDirectory())) continue;
    if (!stats || readdirSync(root).length === 0) {
      const problem = diskProblem(root, new Map(), theirs);
      if (problem) throw new NightcapError(problem, 'refused');
      return { transfer: { context, store, root, from: new Map(), to: theirs }, seed };
    }
    const base = readPairing(context, remoteRoot, root)?.base;
    if (!base) continue;
    const local = root === seed?.root ? seed : await scanAgainst(context, root, base, theirs);
    const { exact, obstacle, result } = await previewLanding(local, base, theirs);
    if (exact && !obstacle)
      return { transfer: { context, store, root, from: local.inventory, to: result }, seed: local };
  }
}

/** Reproduces the box's state in the first folder where that loses nothing. */
export async function land(fetch: Fetch, placement: Placement): Promise<{ root: string; displaced: string[] }> {
  const { context, remoteRoot, store } = fetch;
  const { transfer, seed } = await chooseFolder(fetch, placement);
  const { root } = transfer;
  const corrections = await gather(transfer, fetch.source, seed);
  let displaced: string[] = [];
  if (!placement.rehearsal) {
    const earlier = transfer.from.size > 0 ? readPairing(context, remoteRoot, root) : undefined;
    const pairing = { id: earlier?.id, sent: earlier?.sent ?? new Map(), base: patched(fetch.theirs, corrections) };
    const record = (): void => writePairing(context, remoteRoot, root, pairing);
    const to = patched(transfer.to, corrections);
    displaced = await write({ ...transfer, to, filters: fetch.filters }, toRaw(fetch.subfolder), record);
    store.prune();
  }
  await fetch.finish(!placement.rehearsal, corrections);
  return { root, displaced };
}
