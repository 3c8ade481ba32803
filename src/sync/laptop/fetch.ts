import { realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { NightcapError } from '../../core/errors.ts';
import { hasGit } from '../../platform/git.ts';
import type { SyncContext } from '../context.ts';
import type { Filters } from '../git/filter-guard.ts';
import { isKind } from '../state/changes.ts';
import { type Delta, type Inventory, keyOf, patched, reposOf } from '../state/inventory.ts';
import { withLock } from '../state/lock.ts';
import { isProjectPath, statOf, toRaw } from '../state/paths.ts';
import { shortHash } from '../state/records.ts';
import { type Source, wireSource } from '../transfer/source.ts';
import { Store } from '../transfer/store.ts';
import { hear, type MessageOf, say } from '../wire/messages.ts';
import { validate } from '../wire/validate.ts';
import { garbled, type Wire } from '../wire/wire.ts';
import { locate } from './inspect.ts';
import { laptopDataPath, type Pairing, readPairing } from './records.ts';

export interface FetchOptions extends SyncContext {
  /** The run's folder on the box. */
  remoteFolder: string;
  /** The folder that was sent. On a machine that did not send it: where to make a copy. */
  folder: string;
  /** The run's id. */
  run: string;
  /** The run's name, which names the branch or the new folder. */
  name: string;
  /** Local folders in which runs are live. They are not written to. */
  busy?: string[];
  /** Takes commits even if they hold a file without its git filter. */
  commitUnfiltered?: boolean;
}

/** The box's state, and the means to get its content. */
export interface Fetch extends Pick<MessageOf<'snapshot'>, 'ignored' | 'filtered' | 'throughFilter' | 'work'> {
  context: SyncContext;
  remoteRoot: string;
  /** `remoteRoot` is a task's worktree, and `pairing` is that of its copy. */
  isTask: boolean;
  subfolder: string;
  /** The local project, which may not exist yet. */
  root: string;
  /** Undefined unless this machine sent the project from `root`, and it is still there. */
  pairing?: Pairing;
  theirs: Inventory;
  filters: Filters;
  source: Source;
  store: Store;
  /** Tells the box whether its work is now safe here. */
  finish(kept: boolean, corrections: Delta, home?: string[]): Promise<void>;
}

/** The root of the project that was sent from `folder`; else that folder, with links resolved. */
export async function localRoot(context: SyncContext, remoteRoot: string, folder: string): Promise<string> {
  // The run's subfolder may have been deleted since.
  let existing = resolve(folder);
  while (!statOf(existing)) existing = dirname(existing);
  const real = join(realpathSync.native(existing), relative(existing, resolve(folder)));
  if (readPairing(context, remoteRoot, real)) return real;
  const { root } = await locate(context, existing);
  return readPairing(context, remoteRoot, root) ? root : real;
}

export async function withFetch<Result>(
  context: SyncContext,
  wire: Wire,
  options: FetchOptions,
  wish: MessageOf<'knowing'>['purpose'],
  use: (fetch: Fetch) => Promise<Result>,
): Promise<Result> {
  const { run, commitUnfiltered } = options;
  await say(wire, { type: 'fetch', folder: options.remoteFolder, run, commitUnfiltered });
  const { root: remoteRoot, id, copy = remoteRoot } = await hear(wire, 'holding');
  const subfolder = relative(remoteRoot, options.remoteFolder);
  if (subfolder && !isProjectPath(toRaw(subfolder))) throw garbled();

  return withLock(context, shortHash(remoteRoot), async () => {
    const root = await localRoot(context, copy, options.folder);
    const pairing = statOf(root) && readPairing(context, copy, root);
    const canBranch = pairing?.id !== undefined && reposOf(pairing.sent)[0] === '' && statOf(join(root, '.git'));
    const purpose = wish === 'branch' && !canBranch ? 'copy' : wish;
    await say(wire, { type: 'knowing', purpose, id: pairing?.id === id ? id : undefined });
    const snapshot = await hear(wire, 'snapshot');
    const { relative: isRelative, delta, filters, ignored, filtered, throughFilter, work } = snapshot;
    if (isRelative && !pairing) throw garbled();
    let theirs = validate(patched(isRelative && pairing ? pairing.sent : new Map(), delta));
    const filesOnly = reposOf(theirs).length > 0 && !(await hasGit(context));
    if (filesOnly && purpose === 'branch') throw new NightcapError(`${root} needs git, which did not start.`);
    if (filesOnly) theirs = new Map([...theirs].filter(([key]) => isKind(key, 'file')));
    return use({
      context,
      remoteRoot,
      isTask: copy !== remoteRoot,
      subfolder,
      root,
      pairing,
      theirs,
      filters: { repos: filters },
      ignored,
      filtered,
      throughFilter,
      work: purpose === 'branch' ? work.filter(([path]) => theirs.has(keyOf('repo', path))) : [],
      source: wireSource(wire),
      store: new Store(context, laptopDataPath(context, remoteRoot, 'store')),
      finish: async (kept, corrections, home) => {
        // The work has arrived whether or not the box hears of it. If not, it merely goes on guarding its copy.
        await say(wire, { type: 'fetched', kept: kept && !filesOnly, corrections, home })
          .then(() => hear(wire, 'noted'))
          .catch((error) => wire.close(error));
      },
    });
  });
}
