import type { Trial, Want } from '../model/proof.ts';
import { oneLine } from '../words/format.ts';
import { NO_NETWORK } from '../words/verdict.ts';

const LONGEST_LINE = 400;
const MOST_WANTS = 50;

/** How shells, loaders and languages say that something is missing. The group is its name. */
const MISSING = [
  /command not found: (\S+)/i,
  /(?:Command|linker) ["`]([^"`]+)["`] not found/,
  /([^\s:]+): (?:command )?not found/i,
  /([^\s:]+): (?:bad interpreter|cannot execute|cannot open shared object|invalid ELF header|Exec format error)/,
  /Cannot find (?:module|package) ['"]([^'"]+)/,
  /(?:Failed to resolve import|Could not resolve|Can't resolve) ['"]([^'"]+)/,
  /No module named ['"]?([\w.]+)/,
  /cannot load such file -- (\S+)/,
  /Could not find (?:gem )?'?([\w.-]+).* in (?:locally installed gems|any of the sources)/,
  /spawn (\S+) ENOENT/,
  /"([^"]+)": executable file not found/,
  /Failed to spawn: `([^`]+)`/,
  /(Executable) doesn't exist at/,
  /no such file or directory[,:] (?:\w+ )?'([^']+)'/i,
  /([^\s:'‘’]+)['’]?: No such file or directory/,
  /\b([A-Z][A-Z\d_]{3,})\b.{0,30}\b(?:is not set|is required|must be set)/,
  /(?:KeyError: '|[Ee]nvironment variable not found: )([A-Z][A-Z\d_]{3,})\b/,
  /^(bwrap|sandbox-exec): /,
];

/** A database or Docker that runs on the laptop is the commonest thing that a check cannot take along. */
const NO_SERVER = /\bECONNREFUSED\b|connection refused|can't reach database server|connect to the Docker daemon/i;

function missingIn(line: string): string | null {
  const named = MISSING.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
  if (named) return named.replace(/^.*\/(?=.)/, '');
  if (NO_SERVER.test(line)) return 'a server';
  return NO_NETWORK.test(line) ? 'the network' : null;
}

/** What a check's output says is missing. A path counts by its last part, since the rest differs between machines. */
export function wantsIn(output: string): Want[] {
  const wants = new Map<string, Want>();
  for (const printed of output.split('\n')) {
    const line = oneLine(printed.slice(0, LONGEST_LINE)).trim();
    const name = missingIn(line);
    if (name && !wants.has(name)) wants.set(name, { name, line });
  }
  return [...wants.values()].slice(0, MOST_WANTS);
}

/** A check is expected to fail until the task is done. So where it is known to fail here, it takes a sign of trouble. */
export function needsComparison(there: Trial, failsHere: boolean): boolean {
  if (there.outcome === 'passed') return false;
  return there.wants.length > 0 || (there.outcome === 'failed' && !failsHere);
}

/**
 * The lines that show the check to run worse there than here, or null if it does not. What is missing on both
 * machines may be the very thing that the task is to write.
 */
export function differenceOf(there: Trial, here: Trial): string | null {
  const onlyThere = there.wants.filter((want) => !here.wants.some(({ name }) => name === want.name));
  if (onlyThere.length > 0) return onlyThere.map(({ line }) => line).join('\n');
  return there.outcome === 'failed' && here.outcome === 'passed' ? there.lastLines : null;
}
