import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { expanded, type SimpleCommand, type Word } from '../../agents/commands/shell-line.ts';
import {
  ASSIGNMENT,
  type Conditions,
  conditionsBehind,
  withAssignment,
  wrapperAt,
} from '../../agents/commands/wrappers.ts';
import { KB } from '../../core/limits.ts';
import type { Lack } from '../../core/model/proof.ts';
import type { Environment } from '../../core/model/spec.ts';
import { findProgram } from '../../platform/find-program.ts';
import { parseJson } from '../../platform/json-lines.ts';
import { projectFolders, withProjectPath } from '../../platform/project-path.ts';
import { certainCommands } from './certain-commands.ts';
import { startOf, whyNotExecutable } from './executable.ts';

// Follows a command through wrappers, shell lines and scripts, without running any of it. A lack keeps a run from
// moving, so only what is certain counts.

/** Stands for a word, a folder or a PATH that only running the command would tell. No real one can hold it. */
const UNKNOWN = '\0';
const SCRIPT_BYTES = 64 * KB;
const MOST_SCRIPTS = 20;

const SHELL = /^(ba|z|da|k)?sh$/;
const SHELL_SCRIPT = /^#!.*\b(ba|z|da|k)?sh\b/;
/** These find the next program as a shell would. Others, such as npx and uv, fetch it or have a PATH of their own. */
const PLAIN_WRAPPER = /^(env|g?timeout|time|nohup|nice|ionice|stdbuf|caffeinate)$/;
const INTERPRETER = /^(python[\d.]*|node|ruby|perl|php)$/;
const SOURCE_FILE = /^[^-].*\.(py|[cm]?[jt]s|rb|pl|php)$/s;
const BUILT_IN = new Set(
  `: true false echo printf print pwd read set shopt setopt unsetopt emulate autoload unset trap wait kill umask ulimit
  shift getopts let local declare typeset readonly builtin noglob repeat disown jobs bg fg times`.split(/\s+/),
);
/** These make no program and no script. */
const MAKES_NOTHING = /^(mkdir|rm|sleep|date|cat|ls|clear)$/;
const PYTHON_ENVIRONMENT = /(env|python)[^/]*\/bin$/;
const MAY_INSTALL = /install|setup|bootstrap/i;

const scriptsSchema = z.object({ scripts: z.record(z.string(), z.string()) });

interface Situation extends Conditions {
  /** An earlier command may have made a file that is missing now, as in `make && ./server`. */
  mayMakeFiles: boolean;
  mayMakeFolders: boolean;
}

/** What this machine lacks for the command to run in `cwd`. */
export function lacksOf(command: readonly string[], cwd: string, env: Environment): Lack[] {
  const walk = new Walk();
  const start = { cwd, env: withProjectPath(env, cwd), timeLimitMs: null, mayMakeFiles: false, mayMakeFolders: false };
  walk.followWords(command, start);
  // Without its environment, Python would still start, and lack every package.
  const gone = projectFolders(env, cwd).find((folder) => PYTHON_ENVIRONMENT.test(folder) && !existsSync(folder));
  const name = [...walk.foundOnPath].find((program) => program.startsWith('python'));
  if (gone && name)
    walk.lacks.set(name, { name, path: null, why: `comes from ${relative(cwd, gone)}, which does not exist` });
  return [...walk.lacks.values()];
}

const isKnown = (text: string | undefined): boolean => !text?.includes(UNKNOWN);
const canLocate = (path: string, cwd: string): boolean => isKnown(path) && (isAbsolute(path) || isKnown(cwd));

function textOf(word: Word, { cwd, env }: Situation): string {
  const known: Environment = { ...env, PWD: cwd };
  const variables = word.expansion === 'none' ? [] : [...word.text.matchAll(/\$\{?(\w+)/g)];
  const value = variables.every(([, name = '']) => name in known) ? expanded(word, known) : null;
  if (value !== null && !(word.expansion === 'bare' && /^$|\s/.test(value))) return value;
  const [, assigned] = ASSIGNMENT.exec(word.text) ?? [];
  return assigned ? `${assigned}=${UNKNOWN}` : UNKNOWN;
}

function assigning(words: readonly string[], situation: Situation): Situation {
  return { ...situation, ...words.reduce<Conditions>(withAssignment, situation) };
}

function packageBins(folder: string): string[] {
  const above = folder === dirname(folder) ? [] : packageBins(dirname(folder));
  return [join(folder, 'node_modules/.bin'), ...above];
}

class Walk {
  readonly lacks = new Map<string, Lack>();
  readonly foundOnPath = new Set<string>();
  private scriptsRead = 0;

  followWords(words: readonly string[], situation: Situation): void {
    const [program = UNKNOWN, ...args] = words;
    const file = this.needProgram(program, situation);
    if (!file) return;
    const name = basename(program);
    const wrapper = PLAIN_WRAPPER.test(name) && !args.includes('-S') && wrapperAt(words, 0);
    if (wrapper) this.followWords(words.slice(wrapper.end), { ...situation, ...conditionsBehind(wrapper, situation) });
    else if (SHELL.test(name)) this.followShell(args, situation);
    else if (INTERPRETER.test(name)) this.needSource(args, situation);
    else if (name === 'npm') this.followNpm(args, situation);
    else if (program.includes('/')) {
      const text = startOf(file, SCRIPT_BYTES).toString();
      if (SHELL_SCRIPT.test(text)) this.followScript(text, situation);
    }
  }

  private followShell(args: readonly string[], situation: Situation): void {
    const at = args.findIndex((arg, index) => !/^[-+]/.test(arg) && !/^[-+]\w*o$/i.test(args[index - 1] ?? ''));
    const operand = args[at];
    if (operand === undefined || !isKnown(operand)) return;
    const hasFlag = (pattern: RegExp): boolean => args.slice(0, at).some((flag) => pattern.test(flag));
    // Start-up files may set another PATH, and define functions.
    const inside = hasFlag(/^-[a-z]*[li]|^--login/) ? assigning([`PATH=${UNKNOWN}`], situation) : situation;
    if (hasFlag(/^-[a-z]*c/)) this.followScript(operand, inside);
    else if (!hasFlag(/^-[a-z]*s/) && !findProgram(operand, situation.env.PATH)) {
      const file = this.needFile(operand, situation);
      if (file) this.followScript(startOf(file, SCRIPT_BYTES).toString(), inside);
    }
  }

  private followNpm(args: readonly string[], situation: Situation): void {
    const { cwd, env } = situation;
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    const [, name] = /^(?:run |run-script |(?=test$|start$))(\S+)$/.exec(own.join(' ')) ?? [];
    const manifest = startOf(join(cwd, 'package.json'), SCRIPT_BYTES).toString();
    const { scripts = {} } = scriptsSchema.safeParse(parseJson(manifest)).data ?? {};
    if (!name || !Object.hasOwn(scripts, name) || situation.mayMakeFiles) return;
    const path = [...packageBins(cwd), env.PATH].join(':');
    this.followScript(`${scripts[`pre${name}`] ?? ''}\n${scripts[name]}`, assigning([`PATH=${path}`], situation));
  }

  private followScript(script: string, start: Situation): void {
    if (++this.scriptsRead > MOST_SCRIPTS) return;
    let situation: Situation | null = start;
    for (const command of certainCommands(script, start.env.HOME ?? UNKNOWN))
      situation &&= this.followCommand(command, situation);
  }

  /** Returns the situation after it, or null when that cannot be told. */
  private followCommand(command: SimpleCommand, before: Situation): Situation | null {
    const all = command.words.map((word) => textOf(word, before));
    const start = all.findIndex((word) => !ASSIGNMENT.test(word));
    if (start < 0) return assigning(all, before);
    const words = all.slice(start);
    const [program = UNKNOWN, operand = UNKNOWN] = words;
    if (!isKnown(program) || program === 'pushd' || program === 'popd') return null;
    if (program === 'export') return assigning(words, before);
    if (program === 'cd') return this.enter(operand, before);
    if (program === 'source' || program === '.') {
      if (operand.includes('/')) this.needFile(operand, before);
      return null;
    }

    const writes = command.redirections.some((typed) => /^1?>(?!&)/.test(typed));
    if (BUILT_IN.has(program)) return { ...before, mayMakeFiles: before.mayMakeFiles || writes };
    this.followWords(words, assigning(all.slice(0, start), before));
    if (words.some((word) => MAY_INSTALL.test(word))) return null;
    const mayMakeFiles = before.mayMakeFiles || writes || !MAKES_NOTHING.test(program);
    return { ...before, mayMakeFiles, mayMakeFolders: true };
  }

  private enter(folder: string, situation: Situation): Situation {
    const { mayMakeFolders } = situation;
    const entered = folder.startsWith('-')
      ? null
      : this.needFile(folder, { ...situation, mayMakeFiles: mayMakeFolders });
    return { ...situation, cwd: entered ?? `/${UNKNOWN}` };
  }

  private needSource(args: readonly string[], situation: Situation): void {
    const first = args.find((arg) => arg !== '-u') ?? '';
    if (SOURCE_FILE.test(first)) this.needFile(first, situation);
  }

  /** Returns its path, if it is there. */
  private needFile(name: string, { cwd, mayMakeFiles }: Situation): string | null {
    if (!canLocate(name, cwd)) return null;
    const path = resolve(cwd, name);
    if (existsSync(path)) return path;
    if (!mayMakeFiles) this.lacks.set(name, { name, path, why: 'does not exist' });
    return null;
  }

  /** Returns its path, if it can be executed. */
  private needProgram(name: string, { cwd, env, mayMakeFiles }: Situation): string | null {
    const path = name.includes('/') ? resolve(cwd, name) : null;
    if (!(path ? canLocate(name, cwd) : isKnown(name)) || !isKnown(env.PATH)) return null;
    const why = whyNotExecutable(name, cwd, env);
    if (!why && !path) this.foundOnPath.add(name);
    if (!why) return findProgram(name, env.PATH, cwd);
    if (!(path && mayMakeFiles)) this.lacks.set(name, { name, path, why });
    return null;
  }
}
