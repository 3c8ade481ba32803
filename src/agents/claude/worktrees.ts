import { join } from 'node:path';
import type { Worktrees } from '../adapter.ts';
import { asPositionals } from '../commands/args.ts';
import { valueAt } from '../configuration/tables.ts';
import { parse } from './args.ts';
import { files } from './files.ts';
import { settingsInForce } from './settings.ts';
import { worktreeOf } from './worktree-state.ts';

const FLAGS = '-w --worktree';
/** Any other names a pull request, or is refused. */
const PLAIN_NAME = /^\w[\w.-]*(\/\w[\w.-]*)*$/;

export const worktrees: Worktrees = {
  isAskedFor: (args) => parse(args).has(FLAGS),
  without: (args) => [...parse(args).without(FLAGS), ...asPositionals(parse(args).positionals)],
  boundTo(place) {
    const found = files.find(place);
    return found && worktreeOf(join(found.root, `${place.id}.jsonl`));
  },
  plan(invocation, root, id) {
    const typed = parse(invocation.args).value(FLAGS) ?? id;
    const settings = settingsInForce(invocation);
    if (!PLAIN_NAME.test(typed) || settings.some(({ hooks }) => hooks?.WorktreeCreate)) return null;
    const startsAtHead = settings.map((each) => valueAt(each, 'worktree.baseRef')).find(Boolean) === 'head';
    const name = typed.replaceAll('/', '+');
    const path = join(root, '.claude/worktrees', name);
    return { path, cwd: path, branch: `worktree-${name}`, base: startsAtHead ? 'HEAD' : 'origin/HEAD' };
  },
};
