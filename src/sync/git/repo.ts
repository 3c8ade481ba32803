import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Repository } from '../../platform/git.ts';
import type { SyncContext } from '../context.ts';
import { statOf, toText } from '../state/paths.ts';

export type Repo = Repository<SyncContext>;

/**
 * A copy deals in the objects that are really there: none is fetched from a remote, and none stands in for another.
 * A repository's settings could outrank `protocol.allow`, but not this variable.
 */
const AS_STORED = { variables: { GIT_ALLOW_PROTOCOL: 'none', GIT_NO_REPLACE_OBJECTS: '1' } };

export const readIfThere = (file: string | Buffer): string => (statOf(file) ? readFileSync(file, 'latin1') : '');

/** The repository at the raw `path` below `root`, if there is one. */
export function repoAt(context: SyncContext, root: string, path = ''): Repo | undefined {
  const repo = Repository.at(join(root, toText(path)), context).with(AS_STORED);
  return statOf(join(repo.gitDir, 'HEAD')) && repo;
}

/** Git flushes the packs that it takes in, but not its refs or its index. */
export const flushing = (repo: Repo): Repo => repo.with({ settings: ['core.fsync=reference,index'] });
