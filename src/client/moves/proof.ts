import { existsSync, lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isAgent } from '../../agents/recognise.ts';
import { lacksOf } from '../../checks/runnable/index.ts';
import type { Copy } from '../../contracts/keeper/preparation.ts';
import type { CheckResult } from '../../core/model/checks.ts';
import { among } from '../../core/model/project.ts';
import type { Lack } from '../../core/model/proof.ts';
import type { Run } from '../../core/model/run.ts';
import type { Environment, Plan } from '../../core/model/spec.ts';
import type { Verify } from '../../core/model/verdict.ts';
import { differenceOf, needsComparison } from '../../core/policy/proof.ts';
import { quoteWord } from '../../core/text/shell.ts';
import { listOf, oneLine } from '../../core/words/format.ts';
import { asOutput } from '../../core/words/output.ts';
import { Repository } from '../../platform/git.ts';
import { shellCommandFor } from '../../work/check-process.ts';
import type { Host } from '../hosts/host.ts';
import type { Controls } from './controls.ts';

const NAMED_LACKS = 3;
const CURE = 'It may need a set-up command, an ignored file or a variable.';

/** A run that is about to go to a box, or to begin there. */
export interface Traveller {
  id: string;
  /** As it will be on the box. Its `cwd` is still this machine's. */
  plan: Plan;
  /** The project's, on this machine. */
  root: string;
  /** The variables that the box gets. */
  named: Environment;
  /** How its check is run on this machine, for comparison, and whether that is known to fail. */
  here: { host: Host; within: { id: string } | { env: Environment }; failsHere: boolean };
  /** The user has said to go, whatever the box seems to lack. */
  skipsProof?: boolean;
}

/** Where the run will work on the box. */
export interface Place {
  copy: Copy;
  cwd: string;
}

const commandsOf = ({ command, verify }: Plan): string[][] =>
  verify ? [command, shellCommandFor(verify.line)] : [command];

/** A file that the check names may be one that the task is to write. A program on the PATH is not. */
const isOnPath = ({ path }: Lack): boolean => path === null;

function sentenceOn(subject: string, where: string, lacks: readonly Lack[]): string | null {
  if (lacks.length === 0) return null;
  const named = lacks.slice(0, NAMED_LACKS).map(({ name, why }) => oneLine(`"${name}" ${why}`, 300));
  return `${subject} cannot run on ${where}: ${named.join('; ')}.`;
}

function sentenceOnLacks(where: string, [ofCommand = [], ofCheck = []]: Lack[][]): string | null {
  return sentenceOn('The command', where, ofCommand) ?? sentenceOn('The check', where, ofCheck.filter(isOnPath));
}

/** A program that the box lacks may be one that the set-up installs. An agent has to be signed in before that. */
export function allowingForSetup(checks: CheckResult[], command: string[], setup: string | null): CheckResult[] {
  if (!setup?.trim() || isAgent(command)) return checks;
  return checks.map((check) => {
    const { id, title, status, message } = check;
    if (id !== 'command' || status !== 'fail') return check;
    return { id, title, status: 'skip', message: `${message} It is looked for again after the set-up command.` };
  });
}

/** Why the run could not work in its copy on the box. Null when nothing was found. */
export async function problemOnBox(
  box: Host,
  place: Place,
  traveller: Traveller,
  controls: Controls,
): Promise<string | null> {
  const { id, plan, named } = traveller;
  const { signal, onProgress } = controls;
  onProgress?.({ step: 'proving', fraction: null, detail: null });
  const request = { commands: commandsOf(plan), cwd: place.cwd, env: named };
  const lacking = sentenceOnLacks(box.name, await box.keeper.call('findLacks', request, { signal }));
  if (lacking) return `${lacking}\n${CURE}`;
  const unusable = await unusableOnBox(box, place, traveller, controls);
  if (unusable) return unusable;
  if (!plan.verify) return null;

  // The run's id is part of it, so a move that was prepared relies on it, and another night does not.
  const subject = JSON.stringify([id, plan.verify.line, plan.assignment, place.cwd, Object.entries(named).sort()]);
  const proof = { copy: place.copy, subject };
  if (await box.keeper.call('hasProof', proof, { signal })) return null;
  const problem = await problemWithCheck(box, place, traveller, plan.verify, controls);
  if (!problem) await box.keeper.call('keepProof', proof, { signal });
  return problem;
}

/** A copy has a link and not what it leads to, and leaves out a pipe, which is how password managers serve `.env`. */
async function unusableOnBox(
  box: Host,
  { copy }: Place,
  { root }: Traveller,
  { signal }: Controls,
): Promise<string | null> {
  const indirect = copy.include.filter((path) => {
    const stats = existsSync(join(root, path)) && lstatSync(join(root, path));
    return stats && (stats.isSymbolicLink() || stats.isFIFO());
  });
  if (indirect.length === 0) return null;
  // Nothing is run. A line that reads a file lacks it if it is not there.
  const commands = indirect.map((path) => shellCommandFor(`. ${quoteWord(`./${path}`)}`));
  const lacks = await box.keeper.call('findLacks', { commands, cwd: copy.root, env: {} }, { signal });
  const missing = indirect.filter((_path, index) => lacks[index]?.length);
  if (missing.length === 0) return null;
  const why = 'what a link leads to, or a pipe gives, does not go along';
  return `${listOf(missing)} would be missing on ${box.name}, since ${why}. Make it a plain file, or leave it out.`;
}

async function problemWithCheck(
  box: Host,
  { copy, cwd }: Place,
  { plan, named, here }: Traveller,
  verify: Verify,
  { signal, onProgress }: Controls,
): Promise<string | null> {
  const line = oneLine(verify.line, 60);
  const report = (detail: string): void => onProgress?.({ step: 'proving', fraction: null, detail });
  const check = { verify, assignment: plan.assignment };

  report(`${line}, for up to a minute`);
  const onBox = await box.keeper.call('tryCheck', { ...check, cwd, within: { copy, env: named } }, { signal });
  if (!needsComparison(onBox, here.failsHere)) return null;

  report(`${line}, on this machine for comparison`);
  const atHome = await here.host.keeper.call('tryCheck', { ...check, cwd: plan.cwd, within: here.within }, { signal });
  const difference = differenceOf(onBox, atHome);
  if (difference === null) return null;
  const lead = `The check, ${line}, does not run on ${box.name} as it does here.`;
  return [lead, ...asOutput(difference.split('\n').filter(Boolean)), CURE].join('\n');
}

/** A run that is about to come back from a box. */
export interface Returner extends Pick<Traveller, 'plan' | 'skipsProof'> {
  run: Run;
  /** The folder on this machine that it was sent from. */
  folder: string;
  /** All that it will get here. */
  env: Environment;
  /** The ignored files that travel both ways. */
  include: readonly string[];
}

/**
 * Why a run that comes back could not work in `home`. Null when nothing was found. The box's files have not been
 * written yet, so only a file that will not come along can be missed.
 */
export async function problemAtHome(
  { plan, folder, env, include }: Returner,
  home: { root: string; cwd: string },
): Promise<string | null> {
  const repository = await Repository.around(folder, env);
  const isIncluded = among(include);

  async function comesAlong({ path }: Lack): Promise<boolean> {
    const inProject = path === null ? '..' : relative(home.root, path);
    if (/^\.\.(\/|$)/.test(inProject)) return false;
    if (!repository || inProject === '' || isIncluded(inProject)) return true;
    // Git refuses a path inside a submodule or behind a link, and then nothing is certain.
    return !(await repository.ask('check-ignore', `./${inProject}`).catch(() => null));
  }

  const lasting: Lack[][] = [];
  for (const command of commandsOf(plan)) {
    const lacks = lacksOf(command, home.cwd, env);
    const arriving = await Promise.all(lacks.map(comesAlong));
    lasting.push(lacks.filter((_lack, index) => !arriving[index]));
  }
  return sentenceOnLacks('this machine', lasting);
}
