import { quoteWord } from '../../core/text/shell.ts';

/** A shell script that Nightcap keeps in a copy's git folder, in place of a filter. */
export interface FilterScript {
  /** From the git folder. */
  file: string;
  text: string;
}

const pathOf = ({ file }: FilterScript): string => `"$(git rev-parse --git-common-dir)/${file}"`;

export const commandFor = (script: FilterScript, args: string): string => `sh ${pathOf(script)} ${args}`;

/**
 * For a `command` that runs the script's file, one that runs its text as Nightcap wrote it, whatever the file holds
 * by now. Undefined for any other command.
 */
export function withOriginalText(script: FilterScript, command: string): string | undefined {
  const start = commandFor(script, '');
  const args = command.slice(start.length);
  if (!command.startsWith(start) || !/^\w+( %f)?$/.test(args)) return undefined;
  return `sh -c ${quoteWord(script.text).replaceAll('%', '%%')} ${pathOf(script)} ${args}`;
}
