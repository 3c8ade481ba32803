import { numbered } from '../../core/text/slug.ts';
import { folded, toRaw, toText } from '../state/paths.ts';
import { checkedOutBranches, readRefs } from './read.ts';
import { flushing, type Repo } from './repo.ts';
import { keep, updateRefs } from './write.ts';

/** One repository in which the branch is to stand at `tip`. */
interface Target {
  repo: Repo;
  tip: string;
  refs: Map<string, string>;
  checkedOut: string[];
}

/** A branch, and the ref that tells where this run's last pull left it. */
interface Names {
  ref: string;
  mark: string;
}

function isFree({ tip, refs, checkedOut }: Target, { ref, mark }: Names): boolean {
  if (refs.get(ref) === tip) return true;
  const isOurs = !refs.has(ref) || refs.get(ref) === refs.get(mark);
  // Git cannot have both `a` and `a/b`, nor on a Mac's disk both `a` and `A`.
  const clashes = (other: string): boolean => other !== ref && `${folded(other)}/`.startsWith(`${folded(ref)}/`);
  return isOurs && !checkedOut.includes(ref) && ![...refs.keys()].some(clashes);
}

async function point({ repo, tip, refs }: Target, { ref, mark }: Names): Promise<void> {
  const old = refs.get(ref);
  if (old === tip) return;
  // The box may since have dropped that work, because it had been brought back.
  if (old) await keep(repo, [old]);
  const command = old ? `update ${ref} ${tip} ${old}` : `create ${ref} ${tip}`;
  await updateRefs(repo, [command, `update ${mark} ${tip}`]);
}

/**
 * Points one branch name, in each repository, at its commit. A branch is moved only while it stands where the last
 * pull for `owner` left it and is not checked out; otherwise the next number is used. No two of the repositories may
 * share their refs.
 */
export async function publishBranch(name: string, owner: string, tips: [Repo, string][]): Promise<string> {
  const targets: Target[] = [];
  for (const [repo, tip] of tips) {
    const [refs, checkedOut] = await Promise.all([readRefs(repo), checkedOutBranches(repo)]);
    targets.push({ repo: flushing(repo), tip, refs, checkedOut });
  }
  const prefix = targets.some(({ refs }) => refs.has('refs/heads/nightcap')) ? 'nightcap-' : 'nightcap/';
  for (const branches = numbered(prefix + toRaw(name)); ; ) {
    const branch = branches.next().value;
    const names = { ref: `refs/heads/${branch}`, mark: `refs/nightcap/pulled/${owner}/${branch}` };
    if (!targets.every((target) => isFree(target, names))) continue;
    for (const target of targets) await point(target, names);
    return toText(branch);
  }
}
