import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { among } from '../../core/model/project.ts';
import { quoteWord } from '../../core/text/shell.ts';
import type { Workspace } from '../../sync/index.ts';
import { installsIn } from './installs.ts';
import { setupScriptIn } from './setup-scripts.ts';

export interface SuggestedSetup {
  /** To be run at the project's root. */
  line: string;
  /** The files that it was read from. */
  sources: string[];
}

const MISE_FILES = ['mise.toml', '.mise.toml'];

/** The project's own script for a new worktree, or else what its lockfiles call for. */
export function suggestSetup({ root, subfolder, ignored }: Workspace): SuggestedSetup | null {
  const isIgnored = among(ignored);
  const travels = (path: string): boolean => existsSync(join(root, path)) && !isIgnored(path);
  const script = setupScriptIn(root);
  if (script) return script;

  const mise = MISE_FILES.find(travels);
  const installs = installsIn({ root, subfolder, ignored, travels });
  const steps = installs.map(({ folder, commands }) => {
    const line = commands.map((command) => (mise ? `mise exec -- ${command}` : command)).join(' && ');
    return folder === '' ? line : `(cd ${quoteWord(`./${folder}`)} && ${line})`;
  });
  const sources = installs.map(({ source }) => source);
  if (mise) return { line: ['mise trust', 'mise install', ...steps].join(' && '), sources: [mise, ...sources] };
  return steps.length > 0 ? { line: steps.join(' && '), sources } : null;
}
