import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { OutsideAgent } from './outside-agent.ts';

// macOS tells a process's arguments only as one line, with nothing to mark where one of them ends.

export interface SplitLine {
  /** The flags and their values, without the task. */
  args: string[];
  /** False when something that was taken for a flag may have been a part of some text. */
  isCertain: boolean;
}

export interface LineClues {
  cwd: string;
  /** What the agent was first asked. It may stand in the line. */
  firstPrompt: string | null;
}

const namesIn = (...lists: Array<string | undefined>): string[] => lists.join(' ').split(/\s+/);
const nameOf = (word: string): string => word.replace(/=.*/s, '');
const looksLikeFlag = (word: string): boolean => /^--?[A-Za-z]/.test(word);
const countIn = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Whether no bracket and no double quote is left open. */
function isClosed(text: string): boolean {
  const unquoted = text.replace(/"(?:\\.|[^"\\])*"/gs, '');
  return !unquoted.includes('"') && countIn(unquoted, /[([{]/g) <= countIn(unquoted, /[)\]}]/g);
}

/** How many words the first value has. A rule or JSON goes on until it closes, and a path is one that exists. */
function lengthOfValue(words: readonly string[], cwd: string): number {
  const joined = (count: number): string => words.slice(0, count).join(' ');
  const counts = words.map((_, index) => index + 1);
  if (!isClosed(joined(1))) return counts.find((count) => isClosed(joined(count))) ?? 1;
  const namesPath = (count: number): boolean => existsSync(resolve(cwd, joined(count).replace(/^--[^=]+=/, '')));
  return counts.slice(0, 8).findLast(namesPath) ?? 1;
}

/** The line's words, less the task if that stands in it. */
export function withoutTask(line: string, prompt: string | null): string[] {
  const whole = ` ${line.replaceAll('\\012', '\n').replaceAll('\\011', '\t')} `;
  const task = prompt?.trim() ?? '';
  // One word could as well be a flag's value.
  const rest = /\s/.test(task) ? whole.replace(` ${task} `, ' ') : whole;
  return rest.split(' ').filter(Boolean);
}

export function splitLine(line: string, agent: OutsideAgent, { cwd, firstPrompt }: LineClues): SplitLine {
  const { none, one, optional, many } = agent.grammar;
  const known = namesIn(none, one, optional, many);
  const rest = withoutTask(line, firstPrompt);
  const args: string[] = [];
  let isCertain = true;

  const takeValue = (): string => rest.splice(0, lengthOfValue(rest, cwd)).join(' ');
  const hasValue = (): boolean => rest[0] !== undefined && !rest[0].startsWith('-');
  function takeProse(): string {
    const end = rest.findIndex((word, index) => index > 0 && (word === '--' || known.includes(nameOf(word))));
    const words = rest.splice(0, end === -1 ? rest.length : end);
    const isFollowedByFlag = words.length > 1 && rest[0] !== undefined && rest[0] !== '--';
    if (isFollowedByFlag || words.slice(1).some(looksLikeFlag)) isCertain = false;
    return words.join(' ');
  }

  while (rest[0] !== undefined && rest[0] !== '--') {
    const word = rest[0];
    const isProse = namesIn(agent.proseFlags).includes(nameOf(word));
    if (!looksLikeFlag(word)) takeProse();
    else if (word.includes('=')) args.push(isProse ? takeProse() : takeValue());
    else args.push(...rest.splice(0, 1), ...valuesOf(word, isProse));
  }
  return { args, isCertain };

  function valuesOf(flag: string, isProse: boolean): string[] {
    if (namesIn(none).includes(flag) || !hasValue()) return [];
    if (isProse) return [takeProse()];
    const values = [takeValue()];
    while (namesIn(many).includes(flag) && hasValue()) values.push(takeValue());
    return values;
  }
}
