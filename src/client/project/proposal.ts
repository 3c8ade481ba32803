import { basename } from 'node:path';
import { among, type ProjectChoices, type Proposal, type Suggested } from '../../core/model/project.ts';
import type { Workspace } from '../../sync/index.ts';
import type { SuggestedSetup } from './setup.ts';

/** These reach production, or publish a package. A night's work seldom needs them. */
const RISKY_NAME = /(^|[._-])(prod|production|prd|live|staging|stg)([._-]|$)|^\.pypirc$|\.tfvars$/i;
const RISKY_FOLDER = /(^|\/)\.?(prod|production|prd|staging|stg)\//i;

const isRisky = (path: string): boolean => RISKY_NAME.test(basename(path)) || RISKY_FOLDER.test(path);

/** `confirmed` is what had been suggested when the user last said yes. What they turned down then stays out. */
export function proposalFor(
  { likelyNeeded, listed }: Pick<Workspace, 'likelyNeeded' | 'listed'>,
  setup: SuggestedSetup | null,
  remembered: ProjectChoices,
  confirmed: Suggested | null,
): Proposal {
  const isDecided = among([...remembered.include, ...(confirmed?.files ?? [])]);
  const newFiles = likelyNeeded.filter((file) => !isDecided(file));
  const wanted = newFiles.filter((file) => listed.includes(file) || !isRisky(file));

  const line = setup?.line ?? null;
  // A line that the user wrote or cleared is theirs, whatever the project's files come to suggest.
  const followsSuggestion = remembered.setup === (confirmed?.setup ?? null);
  const hasNewSetup = followsSuggestion && line !== null && line !== remembered.setup;
  return {
    choices: {
      ...remembered,
      ...(hasNewSetup && { setup: line, setupAtRoot: true }),
      include: [...remembered.include, ...wanted],
    },
    suggested: { files: likelyNeeded, setup: line },
    setupSources: setup?.sources ?? [],
    newFiles,
    hasNewSetup,
    isFirst: confirmed === null,
  };
}
