import { realpathSync } from 'node:fs';
import { slugOf } from '../../core/text/slug.ts';
import { publishBranch } from '../git/branch.ts';
import { flushing, type Repo } from '../git/repo.ts';
import { keep, keptRef } from '../git/write.ts';
import { isKind, repoAround } from '../state/changes.ts';
import {
  contentOf,
  type Delta,
  deltaOf,
  fileKey,
  headOf,
  type Inventory,
  isFolder,
  patched,
  reposOf,
  select,
} from '../state/inventory.ts';
import { toText } from '../state/paths.ts';
import { shortHash } from '../state/records.ts';
import { gather } from '../transfer/gather.ts';
import { receivingRepo } from '../transfer/transfer.ts';
import { OBJECT_ID } from '../wire/validate.ts';
import { compareBeyondBranch } from './beyond-branch.ts';
import type { WorkspaceChannel } from './channel.ts';
import { type Fetch, type FetchOptions, withFetch } from './fetch.ts';
import { commitThroughFilters } from './filtered-commit.ts';
import { addsNothing, type InCheckout, lacksCommits } from './in-checkout.ts';
import { land } from './land.ts';
import { previewLanding, scanAgainst } from './landing.ts';
import { type Pairing, writePairing } from './records.ts';
import { stillApplied } from './undone.ts';

interface OtherRef {
  repository: string;
  name: string;
  ref: string;
}

/** The repository here that takes the history of the one at `path`. */
interface Received {
  path: string;
  repo: Awaited<ReturnType<typeof receivingRepo>>;
}

export interface BroughtBranch {
  branch: string;
  conflictFree: boolean;
  /** Why applying would be refused. */
  reason?: string;
  /** Only when the checkout has all that applying would write. */
  inCheckout?: InCheckout;
  /** Ignored files that changed on the box. They are never committed; applying writes them. */
  ignoredChanged: string[];
  /** The same for files under a git filter that the box lacks. */
  filteredChanged: string[];
  /** The same for files of which a filter has left something out of the branch. */
  strippedChanged: string[];
  /** The box's other new commits: each branch, tag or stash, and the local ref that holds it. */
  otherRefs: OtherRef[];
  /** Worktrees inside the project. They share its branches, so each one's work has a branch of another name. */
  worktreeBranches: { path: string; branch: string }[];
  /** Repositories made on the box, and where their branch waits until the work is applied. */
  newRepositories: { path: string; folder: string }[];
}

export type BroughtBack = BroughtBranch | { folder: string };

async function asBranch(fetch: Fetch, pairing: Pairing, options: FetchOptions): Promise<BroughtBranch> {
  const { context, store, root } = fetch;
  const local = await scanAgainst(context, root, pairing.base, fetch.theirs);
  const { base, changedSince } = await stillApplied(local, pairing, fetch.theirs);
  // Files that the box left alone are never needed, even if they have changed here.
  const untouched = [...fetch.theirs].filter(([key, value]) => base.get(key) === value && isKind(key, 'file'));
  const transfer = { context, store, root, from: patched(local.inventory, untouched), to: fetch.theirs };
  const corrections = await gather(transfer, fetch.source, local, new Map(fetch.work));
  const theirs = patched(fetch.theirs, corrections);
  const changes = deltaOf(base, theirs);

  const received: Received[] = [];
  for (const path of reposOf(theirs)) received.push({ path, repo: await receivingRepo(transfer, path) });
  const otherRefs: OtherRef[] = [];
  for (const each of received) otherRefs.push(...(await keepOtherRefs(each, changes, theirs)));
  const work = new Map(fetch.work);
  const committed = fetch.isTask ? await addFilteredFiles(fetch, received, work, theirs) : [];
  const branches = await publishWork(received, work, base, options);

  const { home, notHome, stripped } = await compareBeyondBranch({
    paths: new Set([...fetch.ignored, ...fetch.throughFilter]),
    throughFilter: [...fetch.throughFilter, ...committed],
    repos: new Map(received.map(({ path, repo }) => [path, repo])),
    tips: work,
    sent: pairing.sent,
    base,
    ours: local.inventory,
    theirs,
  });

  // A task's work is merged and never applied, so nothing is kept for that.
  if (!fetch.isTask) {
    const versions = new Map([...(pairing.stripped ?? []), ...stripped].map((each) => [each.join(), each]));
    const pulled = { pulled: deltaOf(pairing.base, theirs), notHome, stripped: [...versions.values()] };
    writePairing(context, fetch.remoteRoot, root, { ...pairing, ...pulled });
  }
  store.prune(new Set(fetch.isTask ? [] : changes.flatMap(([, value]) => contentOf(value)?.hash ?? [])));
  const landing = await previewLanding(local, base, theirs);
  const inCheckout = addsNothing(landing, local)
    ? { filesOnly: await lacksCommits(local, pairing.sent, theirs), changedSince: changedSince.map(toText) }
    : undefined;
  await fetch.finish(true, corrections, home);

  const homeKeys = new Set(home);
  const hasChanged = (path: string): boolean => {
    const value = theirs.get(fileKey(path));
    return !isFolder(value) && value !== base.get(fileKey(path)) && !homeKeys.has(fileKey(path));
  };
  const filtered = new Set([...fetch.filtered, ...fetch.throughFilter]);
  const made = received.filter(({ repo }) => repo.isNew);
  return {
    ...branches,
    conflictFree: !landing.obstacle,
    reason: landing.obstacle,
    inCheckout,
    ignoredChanged: fetch.ignored.filter((path) => hasChanged(path) && !filtered.has(path)).map(toText),
    filteredChanged: fetch.filtered.filter((path) => hasChanged(path) && !committed.includes(path)).map(toText),
    strippedChanged: fetch.throughFilter.filter(hasChanged).map(toText),
    otherRefs,
    newRepositories: made.map(({ path, repo }) => ({ path: toText(path), folder: repo.root })),
  };
}

/** Resolves to the files that the project's commit in `work` now holds too. */
async function addFilteredFiles(
  { filtered, store }: Fetch,
  received: Received[],
  work: Map<string, string>,
  theirs: Inventory,
): Promise<string[]> {
  const [repo, tip] = [received.find(({ path }) => path === '')?.repo, work.get('')];
  const paths = filtered.filter((path) => repoAround(reposOf(theirs), path) === '');
  if (!repo || !tip || paths.length === 0) return [];
  const result = await commitThroughFilters(repo, tip, paths, { theirs, store });
  work.set('', result.tip);
  return result.committed;
}

/** Keeps the commits of the box's new branches, tags and stash entries, which the work's own branch may lack. */
async function keepOtherRefs({ path, repo }: Received, changes: Delta, theirs: Inventory): Promise<OtherRef[]> {
  const refs = select(changes, 'ref', path).filter(([name]) => !name.startsWith('refs/remotes/'));
  const stash = select(changes, 'stash', path).flatMap(([id, value]) => (value ? [['stash', id] as const] : []));
  const others = [...refs, ...stash].flatMap(([name, id]) => {
    const isOther = id !== null && OBJECT_ID.test(id) && id !== headOf(theirs, path);
    return isOther ? [{ name, id }] : [];
  });
  const ids = others.map(({ id }) => id);
  await keep(flushing(repo), ids);
  return others.map(({ name, id }) => ({ repository: toText(path), name: toText(name), ref: keptRef(id) }));
}

/** Gives a branch to the project, and to each repository inside that has work. */
async function publishWork(
  received: Received[],
  work: Map<string, string>,
  base: Inventory,
  { name, run }: FetchOptions,
): Promise<Pick<BroughtBranch, 'branch' | 'worktreeBranches'>> {
  const refFolders = new Set<string>();
  const tips: [Repo, string][] = [];
  const worktrees: [path: string, [Repo, string]][] = [];
  for (const { path, repo } of received) {
    const refFolder = realpathSync.native(repo.commonDir);
    const sharesRefs = refFolders.has(refFolder);
    refFolders.add(refFolder);
    const tip = work.get(path);
    const hasWork = path === '' || repo.isNew || tip !== headOf(base, path);
    if (!tip || !hasWork) continue;
    if (sharesRefs) worktrees.push([path, [repo, tip]]);
    else tips.push([repo, tip]);
  }

  const branch = await publishBranch(slugOf(name), run, tips);
  const worktreeBranches: BroughtBranch['worktreeBranches'] = [];
  for (const [path, tip] of worktrees) {
    const own = await publishBranch(`${slugOf(name)}-${slugOf(toText(path))}`, `${run}-${shortHash(path)}`, [tip]);
    worktreeBranches.push({ path: toText(path), branch: own });
  }
  return { branch, worktreeBranches };
}

/** Fetches the box's work as a branch where this machine has the repository, and otherwise as a folder. */
export function bringBack(channel: WorkspaceChannel, options: FetchOptions): Promise<BroughtBack> {
  return channel.run(options, (context, wire) =>
    withFetch(context, wire, options, 'branch', async (fetch) => {
      if (fetch.pairing && fetch.work.some(([path]) => path === '')) return asBranch(fetch, fetch.pairing, options);
      const beside = `${fetch.root}-nightcap-${slugOf(options.name)}`;
      return { folder: (await land(fetch, { inPlace: false, beside, busy: options.busy })).root };
    }),
  );
}
