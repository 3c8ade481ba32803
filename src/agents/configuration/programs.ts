import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { MB } from '../../core/limits.ts';
import { findProgram } from '../../platform/find-program.ts';
import { expandHome, isWithin } from '../../platform/paths.ts';
import { sizeOf } from '../reading/disk.ts';
import type { Parcel } from './parcel.ts';
import { asRegExp, isFile, realStart } from './paths.ts';
import { isSecretFile } from './secrets.ts';

/** What a hook's or a server's command would run, and what of it a box must have. */
export interface Reach {
  /** Programs by name, and files by path. */
  needs: string[];
  /** Why it can run on no box. */
  problem: string | null;
  /** The command, and the scripts that it names. */
  source: string;
}

export interface Surroundings {
  /** The agent's own folder, whose scripts go along. */
  own: { path: string; name: string };
  /** Set for a plugin's command. The plugin's folder goes along as a whole. */
  plugin?: string;
}

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\;|&()<>])+/g;
const OUTPUT = new RegExp(String.raw`(?:>>?|\btee(?: -a)?)\s*${WORD.source}`, 'g');
const COMMAND =
  /(?:^|[|;&(`{!]|\b(?:then|do|else|if|elif|exec|xargs|env)\s)\s*(?:\w+=\S*\s+)*(\w[\w.+-]*)(?=[\s;)|`]|$)/gm;
const PROJECT_ROOT = /\$\(git rev-parse --show-toplevel\)/g;
/** The agent's own records and settings, which may hold secrets. */
const NEVER_CARRIED = /^(settings.*\.json|.*config\.toml|.*\.(jsonl|log|sqlite)|projects|sessions|plugins)$/;
/** A script names these to write to them or to protect them. They do not tell it what to refuse. */
const NO_LIST = /(\b|_)logs?\b|history|settings|(CLAUDE|AGENTS)\.md/i;
/** A bare token in a file of its own does not look like one. */
const NAMED_LIKE_SECRET = /token|key(?!word)|secret|passw|credential/i;
const INSTALLED = /\/(node_modules|\.?venv)\//;
const SCRIPT = /^[^*]*\.(sh|py|[cm]?[jt]s|rb|pl)["']?$/;
const SHELL = /^(ba|z|da|k)?sh$/;

/** Follows a shell line to the scripts and programs that it names, and adds the user's own scripts to the parcel. */
export function reachOf(parcel: Parcel, line: string, surroundings: Surroundings): Reach {
  const reach: Reach = { needs: [], problem: null, source: line };
  const visited = new Set<string>();

  /** `script` is where the text is from. It is null for the command itself. */
  function readShell(text: string, script: string | null): void {
    const code = text.replace(/^\s*#.*$/gm, '').replace(PROJECT_ROOT, '$NIGHTCAP_ROOT');
    reach.needs.push(...programsIn(parcel, code));
    for (const { word, isProgram } of wordsIn(code.replace(OUTPUT, ''))) {
      const path = pathIn(parcel, word, surroundings);
      const isRun = (isProgram && word.includes('/')) || SCRIPT.test(word);
      if (script !== null) followFromScript(script, word, isRun ? path : null);
      else if (path !== null && (isRun || isFile(path))) readFile(path);
      else if (isRun) reach.problem ??= `it is not known which file ${word} is`;
    }
  }

  /** A script names many paths only to compare with them, and finds its neighbours by its own place. */
  function followFromScript(script: string, word: string, path: string | null): void {
    const neighbour = SCRIPT.test(word) ? join(dirname(script), basename(word).replace(/["']/g, '')) : null;
    const file = [path, neighbour].find((candidate) => candidate !== null && isFile(candidate));
    if (file) readFile(file);
  }

  function readFile(path: string): void {
    if (visited.has(path)) return;
    visited.add(path);
    const way = carry(parcel, path, surroundings);
    if (way === 'needed') reach.needs.push(path);
    if (way === 'lost') reach.problem ??= `${parcel.shown(path)} cannot go along`;
    if (way !== 'carried') return;
    const text = readFileSync(path, 'utf8');
    const interpreter = /^#!\s*(?:\S*\/env\s+(?:-\S+\s+)*)?(\S+)/.exec(text)?.[1];
    reach.source += `\n${text}`;
    if (interpreter) reach.needs.push(interpreter);
    if (interpreter ? SHELL.test(basename(interpreter)) : path.endsWith('.sh')) readShell(text, path);
  }

  readShell(line, null);
  const variable = [...parcel.variablesLeft].find((name) => reach.source.split(/\W+/).includes(name));
  if (variable) reach.problem ??= `it uses the variable ${variable}`;
  return reach;
}

/**
 * Adds the files of the agent's own folder that a guard names, such as a list of forbidden commands. Without them it
 * would run and refuse nothing. Returns why one cannot go along, or null.
 */
export function addListsOf(parcel: Parcel, source: string, { own }: Surroundings): string | null {
  const inHome = new RegExp(String.raw`(?:~|\$\{?HOME\}?"?|${asRegExp(parcel.home)})(/[\w./-]+)`, 'g');
  for (const [, fromHome = ''] of source.matchAll(inHome)) {
    const path = join(parcel.home, fromHome);
    const name = relative(own.path, path);
    if (!isWithin(path, own.path) || !isFile(path) || isSecretFile(path)) continue;
    if (NO_LIST.test(name) || name.split('/').some((part) => NEVER_CARRIED.test(part))) continue;
    if (NAMED_LIKE_SECRET.test(name)) return `${parcel.shown(path)} may hold a secret`;
    if (!parcel.add(path, join(own.name, name))) return `${parcel.shown(path)} cannot go along`;
  }
  return null;
}

function wordsIn(code: string): { word: string; isProgram: boolean }[] {
  return [...code.matchAll(WORD)].map(({ 0: word, index }) => {
    const before = code.slice(Math.max(0, index - 20), index);
    return { word, isProgram: /(^|[\n|;&(]|\b(then|do|if|exec))\s*$/.test(before) && !/^\w+=/.test(word) };
  });
}

/** A word that names no program here is the shell's own, a function, or no command at all. */
function programsIn({ subject }: Parcel, code: string): string[] {
  const unquoted = code.replace(/'[^']*'|"(?:\\.|[^"\\])*"/g, (text) => (/^".*\$\(/s.test(text) ? text : '""'));
  const names = [...unquoted.matchAll(COMMAND)].map(([, name = '']) => name);
  return names.filter((name) => findProgram(name, subject.env.PATH));
}

/** Null for a word that has a variable whose value is not known. */
function pathIn({ subject, home }: Parcel, word: string, { plugin }: Surroundings): string | null {
  const { cwd, root } = subject;
  const known = { HOME: home, PWD: cwd, CLAUDE_PROJECT_DIR: cwd, NIGHTCAP_ROOT: root, CLAUDE_PLUGIN_ROOT: plugin };
  const values = new Map(Object.entries(known));
  const text = word
    .replace(/\\(.)|["']/g, '$1')
    .replace(/\$\{(\w+)(?::?-[^}]*)?\}|\$(\w+)/g, (found, braced, bare) => values.get(braced ?? bare) ?? found);
  return /[$`\0]/.test(text) ? null : resolve(cwd, expandHome(text, home));
}

/** A script takes its folder along, for the files that it loads. Anything else is the box's to have. */
function carry(parcel: Parcel, path: string, { own, plugin }: Surroundings): 'carried' | 'needed' | 'lost' {
  const isScript = isFile(path) && sizeOf(path) <= MB && isUtf8(readFileSync(path));
  if (plugin && isWithin(path, plugin)) return isScript ? 'carried' : 'lost';
  const inProject = [path, realStart(path)].find((spelling) => isWithin(spelling, parcel.subject.root));
  if (inProject) {
    if (!isScript || INSTALLED.test(inProject)) return 'lost';
    const isInAgentFolder = /\/\.(claude|codex)\/./.test(relative(dirname(parcel.subject.root), dirname(inProject)));
    parcel.addToProject(isInAgentFolder ? dirname(inProject) : inProject);
    return parcel.has(inProject) ? 'carried' : 'lost';
  }
  if (!isWithin(path, own.path) || !existsSync(path)) return 'needed';
  const [entry = ''] = relative(own.path, path).split('/');
  if (!isScript || NEVER_CARRIED.test(entry)) return 'lost';
  const unit = dirname(path) === own.path ? path : dirname(path);
  parcel.add(unit, join(own.name, relative(own.path, unit)));
  return parcel.has(path) ? 'carried' : 'lost';
}
