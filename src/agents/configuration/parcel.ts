import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { MB } from '../../core/limits.ts';
import type { Configuration, Extension, Table } from '../../core/model/configuration.ts';
import { listOf, oneLine } from '../../core/words/format.ts';
import { abbreviateHome, isWithin } from '../../platform/paths.ts';
import type { Invocation } from '../commands/invocation.ts';
import { entriesOf, homeOf } from '../reading/disk.ts';
import { isFile } from './paths.ts';
import { isSecretFile, Secrets } from './secrets.ts';
import { unique } from './tables.ts';

const MOST = { bytesInAll: 16 * MB, bytesOfOne: 4 * MB, filesOfOne: 1000 };
const NOT_WORTH_SENDING = /^(\.git|\.DS_Store|__pycache__)$/;
const INSTALLED_HERE = /^(node_modules|\.venv|venv)$/;

/** An agent as it runs on the laptop. `cwd` is where it works, which may be a worktree of its own. */
export interface Subject extends Invocation {
  root: string;
  /** The paths from `root` that git ignores. A folder ends in a slash. */
  ignored: readonly string[];
  /** The variables that the user has named for the box. */
  named: readonly string[];
  conversationId: string | null;
  system: System;
}

/** Where an administrator's settings are looked for. */
export interface System {
  platform: string;
  root: string;
}

export const THIS_SYSTEM: System = { platform: process.platform, root: '/' };

export interface Packed {
  configuration: Configuration;
  /** Ignored files of the project that belong to the configuration, and so are copied with the project. */
  projectFiles: string[];
}

/** Collects what goes along of an agent's configuration, and names what does not. Nothing secret gets in. */
export class Parcel {
  readonly secrets = new Secrets();
  readonly home: string;
  /** The variables that the agent's settings set here, and that the box does not get. */
  readonly variablesLeft = new Set<string>();
  private readonly files = new Map<string, Configuration['files'][number]>();
  private readonly sources = new Map<string, string>();
  private readonly extensions = new Map<string, Extension>();
  private readonly projectFiles = new Set<string>();
  private readonly staysBehind: string[] = [];
  private readonly unkept: string[] = [];
  /** For each file or folder that was added, whether it goes along whole. */
  private readonly added = new Map<string, boolean>();
  private bytes = 0;

  constructor(readonly subject: Subject) {
    this.home = homeOf(subject.env);
    this.secrets.learn(subject.env);
  }

  /** How a message names a path. */
  shown(path: string): string {
    const { root } = this.subject;
    return isWithin(path, root) && path !== root ? relative(root, path) : abbreviateHome(path, this.home);
  }

  /** Whether the copy of the project takes this path along by itself. */
  isCopied(path: string): boolean {
    const { root, ignored } = this.subject;
    return isWithin(path, root) && !ignored.some((name) => isWithin(path, join(root, name)));
  }

  /** Whether a file that was added, by itself or with its folder, goes along unchanged. */
  has(file: string): boolean {
    return this.added.get(file) ?? this.isCopied(file);
  }

  leave(what: string, why: string): void {
    this.staysBehind.push(this.phrase(what, why));
  }

  /** Those that the run names for the box do travel. */
  leaveVariables(names: readonly string[]): void {
    const left = names.filter((name) => !this.subject.named.includes(name));
    for (const name of left) this.variablesLeft.add(name);
    if (left.length > 0) this.leave(`the variables ${listOf(left)}`, 'they may be secrets');
  }

  /** For the folders that a command adds to the agent's own. */
  leaveFoldersOutside(typed: readonly string[]): void {
    const { cwd, root } = this.subject;
    const outside = typed.map((path) => resolve(cwd, path)).filter((folder) => !isWithin(folder, root));
    for (const folder of outside) this.leave(`the folder ${this.shown(folder)}`, 'it is outside the project');
  }

  /** For a restriction that would not hold on a box. */
  refuse(what: string, why: string): void {
    this.unkept.push(this.phrase(what, why));
  }

  /** `problem` says why it cannot go to any box. */
  addExtension(extension: Extension, problem: string | null): void {
    const label = oneLine(this.secrets.redact(extension.label), 100);
    const key = JSON.stringify([extension.name, label, extension.definition]);
    if (problem === null) this.extensions.set(key, { ...extension, label, needs: unique(extension.needs) });
    else if (extension.isGuard) this.refuse(label, problem);
    else this.leave(label, problem);
  }

  /** False when a secret had to be taken out. `what` names the text then. */
  addText(name: string, text: string, what: string, isExecutable = false): boolean {
    const redacted = this.secrets.redact(text);
    this.addData(name, Buffer.from(redacted), isExecutable);
    if (redacted !== text) this.leave(`a part of ${what}`, 'it looks like a secret');
    return redacted === text;
  }

  /** Takes a file or a folder along under `name`. False when something of it stays behind. */
  add(path: string, name: string): boolean {
    return this.addOnce(path, (file) => {
      this.sources.set(path, name);
      const [data, isExecutable] = [readFileSync(file), (statSync(file).mode & 0o100) !== 0];
      const fileName = join(name, relative(path, file));
      if (isUtf8(data)) return this.addText(fileName, data.toString(), this.shown(file), isExecutable);
      this.addData(fileName, data, isExecutable);
      return true;
    });
  }

  /** Each entry by itself, so that one large skill does not hold the others back. */
  addEntries(folder: string, name: string): void {
    for (const entry of entriesOf(folder)) {
      if (!entry.name.startsWith('.')) this.add(join(folder, entry.name), join(name, entry.name));
    }
  }

  /** Has the copy of the project take a file or a folder along, also where git ignores it. */
  addToProject(path: string): boolean {
    const { root, ignored } = this.subject;
    if (this.isCopied(path) && !ignored.some((name) => isWithin(join(root, name), path))) return true;
    return this.addOnce(path, (file) => {
      if (this.isCopied(file)) return true;
      const holdsSecret = this.secrets.areIn(readFileSync(file, 'utf8'));
      if (holdsSecret) this.leave(this.shown(file), 'it seems to hold a secret');
      else this.projectFiles.add(relative(root, file));
      return !holdsSecret;
    });
  }

  seal(settings: Table, policy: Table): Packed {
    const { root, cwd, system } = this.subject;
    const configuration = {
      origin: {
        platform: system.platform,
        home: this.home,
        root,
        subfolder: relative(root, cwd),
        isRepository: existsSync(join(root, '.git')),
      },
      settings,
      policy,
      extensions: [...this.extensions.values()],
      files: [...this.files.values()],
      sources: [...this.sources].map(([path, name]) => ({ path, name })),
      leftOfProject: [],
      staysBehind: unique(this.staysBehind),
      unkept: unique(this.unkept),
    };
    return { configuration, projectFiles: [...this.projectFiles] };
  }

  private phrase(what: string, why: string): string {
    return oneLine(this.secrets.redact(`${what} (${why})`), 300);
  }

  private addData(name: string, data: Buffer, isExecutable: boolean): void {
    this.bytes += data.length;
    this.files.set(name, { name, data: data.toString('base64'), isExecutable });
  }

  private addOnce(path: string, addFile: (file: string) => boolean): boolean {
    const isWhole = this.added.get(path) ?? this.addWithinLimits(path, addFile);
    this.added.set(path, isWhole);
    return isWhole;
  }

  private addWithinLimits(path: string, addFile: (file: string) => boolean): boolean {
    const { files, skipped } = listFiles(path);
    const bytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
    if (files.length > MOST.filesOfOne || bytes > Math.min(MOST.bytesOfOne, MOST.bytesInAll - this.bytes)) {
      this.leave(this.shown(path), 'it is too large');
      return false;
    }
    for (const [file, why] of skipped) this.leave(this.shown(file), why);
    for (const file of files) this.added.set(file, addFile(file));
    return files.every((file) => this.has(file)) && skipped.size === 0;
  }
}

/** Follows links, since skills are often linked from a repository of dotfiles. It gives up past the limit. */
function listFiles(top: string): { files: string[]; skipped: Map<string, string> } {
  const found = { files: [] as string[], skipped: new Map<string, string>() };
  const seen = new Set<string>();
  const paths = [top];
  for (const path of paths) {
    if (found.files.length > MOST.filesOfOne) break;
    if (!existsSync(path) || NOT_WORTH_SENDING.test(basename(path))) continue;
    const real = realpathSync(path);
    if (INSTALLED_HERE.test(basename(path))) {
      found.skipped.set(path, 'it is installed for this machine');
    } else if (!isFile(real)) {
      if (!seen.has(real)) paths.push(...entriesOf(real).map(({ name }) => join(path, name)));
      seen.add(real);
    } else if (isSecretFile(path) || isSecretFile(real)) {
      found.skipped.set(path, 'it may hold a secret');
    } else {
      found.files.push(path);
    }
  }
  return found;
}
