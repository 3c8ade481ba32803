import { NightcapError } from '../../core/errors.ts';
import { unfilteredRefusal } from '../../core/words/pull-notes.ts';
import { joined } from '../../platform/git.ts';
import { strippableAmong, withheldAmong } from '../../platform/git-filters.ts';
import { pathInRepo, repoAround } from '../state/changes.ts';
import { deltaOf, type Inventory, isRegularFile, reposOf, select } from '../state/inventory.ts';
import { below, shown } from '../state/paths.ts';
import type { Scan } from '../state/scan.ts';
import { hasGuard } from './filter-guard.ts';
import { hasBlob, indexEntriesOf } from './index-entry.ts';
import { indexBlobsOf, presentIn, tipsOf } from './objects.ts';
import type { Repo } from './repo.ts';

/** What `git diff-tree --stdin -z` prints: each commit's id, and then its changes. */
const COMMIT_OR_CHANGE = /(\w+)\0|:\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0/g;

/** Git filters no link. */
const isRegular = (mode: string): boolean => mode.startsWith('100');

/** One version of a file, in a commit or else in the index. */
interface Version {
  path: string;
  blob: string;
  commit?: string;
}

/** The files that have changed since `sent`, and whose changes are in no commit because their filter is not here. */
export const withheldChanges = (scan: Scan, sent: Inventory): Promise<string[]> =>
  changesAmong(scan, sent, withheldAmong);

/** Those whose filter is here. A commit may hold only part of one, as it does of a notebook. */
export const changesThroughFilters = (scan: Scan, sent: Inventory): Promise<string[]> =>
  changesAmong(scan, sent, strippableAmong);

async function changesAmong(
  { repos, inventory }: Scan,
  sent: Inventory,
  choose: (repo: Repo, paths: string[]) => Promise<string[]>,
): Promise<string[]> {
  const paths = reposOf(inventory);
  const changed = select(deltaOf(sent, inventory), 'file').filter(
    ([, value]) => value !== null && isRegularFile(value),
  );
  const chosen: string[] = [];
  for (const [path, repo] of repos) {
    const own = changed.filter(([file]) => repoAround(paths, file) === path).map(([file]) => pathInRepo(path, file));
    for (const name of await choose(repo, own)) chosen.push(below(path, name));
  }
  return chosen;
}

/**
 * A guard can be got round, as with `git -c filter.NAME.clean=cat`. What was committed or staged in that way stays on
 * the box. `known` are states that the laptop has already.
 */
export async function refuseUnfiltered({ repos, inventory }: Scan, known: Inventory[]): Promise<void> {
  for (const [path, repo] of repos) {
    const found = hasGuard(repo) && (await firstUnfiltered(repo, path, inventory, known));
    if (!found) continue;
    const place = found.commit ? `The commit ${found.commit.slice(0, 10)}` : 'The index';
    throw new NightcapError(unfilteredRefusal(place, shown(below(path, found.path))), 'refused');
  }
}

/** Without its filter, the box cannot have made a filtered version. So one that came from nowhere else is unfiltered. */
async function firstUnfiltered(repo: Repo, path: string, now: Inventory, known: Inventory[]): Promise<Version | null> {
  const knownTips = await presentIn(
    repo,
    known.flatMap((state) => tipsOf(state, path)),
  );
  const knownBlobs = new Set(known.flatMap((state) => indexBlobsOf(state, path)));
  const versions = [...(await committedVersions(repo, tipsOf(now, path), knownTips)), ...stagedVersions(now, path)];
  const fresh = versions.filter(({ blob }) => !knownBlobs.has(blob));
  const withheld = new Set(await withheldAmong(repo, new Set(fresh.map((version) => version.path))));
  for (const version of fresh.filter((each) => withheld.has(each.path))) {
    // A revert, or a merge from a remote, brings a version that was filtered elsewhere.
    const search = ['log', '-1', '-m', '--root', '--no-show-signature', '--format=%H', `--find-object=${version.blob}`];
    if (!(await repo.raw([...search, '--remotes', '--stdin'], joined(knownTips)))) return version;
  }
  return null;
}

/** The regular files that commits beyond `knownTips` add or change. */
async function committedVersions(repo: Repo, tips: string[], knownTips: string[]): Promise<Version[]> {
  const range = joined([...tips, ...knownTips.map((id) => `^${id}`)]);
  const commits = tips.length > 0 ? await repo.raw(['rev-list', '--stdin', '--not', '--remotes'], range) : '';
  const listing = await repo.raw(['diff-tree', '--stdin', '-r', '-m', '-z', '--root', '--no-renames'], commits);
  const versions: Version[] = [];
  let commit: string | undefined;
  for (const [, id, mode = '', blob = '', path = ''] of listing.matchAll(COMMIT_OR_CHANGE)) {
    if (id) commit = id;
    else if (isRegular(mode)) versions.push({ path, blob, commit });
  }
  return versions;
}

function stagedVersions(inventory: Inventory, repo: string): Version[] {
  return select(inventory, 'index', repo).flatMap(([path, value]) => {
    const files = indexEntriesOf(value).filter((entry) => hasBlob(entry) && isRegular(entry.mode));
    return files.map(({ id }) => ({ path, blob: id }));
  });
}
