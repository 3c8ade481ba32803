import type { InCheckout, Pulled } from '../../client/moves/pull.ts';
import { messageOf, NightcapError } from '../../core/errors.ts';
import type { Run } from '../../core/model/run.ts';
import { oneLine } from '../../core/words/format.ts';
import { isUnfilteredRefusal, noteOnChangedSince, notesOnPull } from '../../core/words/pull-notes.ts';
import { type Cli, folderArgument, type Register, RUN_ARGUMENT } from '../command.ts';
import { noteLeftovers } from '../leftovers.ts';
import { noteDisplaced, withProgress } from '../progress.ts';
import { collect } from '../project-options.ts';
import { shellEnvironment } from '../run-options.ts';

interface Options {
  apply?: boolean;
  into?: string;
  include?: string[];
  commitUnfiltered?: boolean;
}

export const pull: Register = (program, cli) => {
  const { client, out } = cli;
  program
    .command('pull')
    .summary("bring a run's work back from its box")
    .description(
      'Fetches commits and uncommitted work as a local branch, and names the results that git ignores. Your files and index, and the run, stay as they are.',
    )
    .argument(...RUN_ARGUMENT)
    .option('--apply', 'also write the work into your checkout, if that is conflict-free')
    .option(
      '--include <path>',
      'also fetch this ignored file, folder or worktree; "." fetches all; repeatable',
      collect,
    )
    .option(
      '--commit-unfiltered',
      'take commits even if they hold a file without its git filter, such as a secret in clear',
    )
    .option('--into <folder>', 'where to put it, on a machine that did not send it')
    .action(async (reference: string, { apply = false, include, commitUnfiltered, ...options }: Options) => {
      const run = await client.find(reference);
      if (apply && run.ownWorktree)
        throw new NightcapError(
          `It has a branch of its own. To bring that into your checkout: nightcap merge ${run.id}`,
          'usage',
        );
      const into = folderArgument(cli, options.into);
      const request = { env: shellEnvironment(cli), into, include, commitUnfiltered };
      const work = await withProgress(out, (controls) => client.pull(run, { ...controls, ...request })).catch(
        withAdvice,
      );
      noteLeftovers(out, run, work, into);
      await finish(cli, run, work, { apply, into });
    });
};

function withAdvice(error: unknown): never {
  if (!isUnfilteredRefusal(messageOf(error))) throw error;
  throw new NightcapError(`${messageOf(error)} For that, add --commit-unfiltered.`, 'refused');
}

function caveatsOn({ filesOnly, changedSince }: InCheckout, branch: string): string {
  const commits = filesOnly ? ` Both sides had committed, so the box's commits stay on ${branch}.` : '';
  const edits = changedSince.length > 0 ? ` ${oneLine(noteOnChangedSince(changedSince))}` : '';
  return commits + edits;
}

async function finish(cli: Cli, run: Run, work: Pulled, { apply, into }: Options): Promise<void> {
  const { client, out } = cli;
  if ('pulledBefore' in work) {
    if (apply) out.note('There is nothing to apply.');
    const rest = work.leftovers.length === 0 ? ` It has nothing left on ${work.box}.` : '';
    return out.result(work, oneLine(work.pulledBefore + rest));
  }
  if ('folder' in work) {
    if (apply) out.note('Your own folder is as it was, since --apply needs a git repository.');
    return out.result(work, `The work is in ${oneLine(work.folder)}`);
  }
  for (const note of notesOnPull(work)) out.note(oneLine(note));
  const exception = work.leftovers.length > 0 ? `, but for what is left on ${work.box}` : '';
  if (!apply && work.inCheckout) {
    const places = `The work is in your checkout already, and on the branch ${work.branch}${exception}.`;
    return out.result(work, places + caveatsOn(work.inCheckout, work.branch));
  }
  if (!apply) {
    const merging = run.ownWorktree && `To merge it: nightcap merge ${run.id}`;
    const applying = work.conflictFree ? `To apply it: nightcap pull --apply ${run.id}` : oneLine(work.reason ?? '');
    return out.result(work, `The work is on the branch ${work.branch}${exception}. ${merging ?? applying}`);
  }
  const { displaced, filesOnly, changedSince } = await client.applyPulled(run, { env: shellEnvironment(cli), into });
  noteDisplaced(out, displaced);
  out.result(
    { ...work, applied: true, filesOnly, changedSince },
    `The work is in your checkout${exception}.${caveatsOn({ filesOnly, changedSince }, work.branch)}`,
  );
}
