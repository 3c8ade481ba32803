import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { NightcapError } from '../core/errors.ts';
import { type Env, exec, sendSignal } from './exec.ts';
import { readIfPresent } from './files.ts';

const TIMEOUT_MS = 120_000;
const COMPLAINT_CHARS = 2000;

/** A newer git also takes hooks from its settings. These are the events that Nightcap's commands set off. */
const HOOK_EVENTS = ['post-checkout', 'post-index-change', 'reference-transaction'];
/** A project can hold the programs that these settings name, and an agent or a box may have written them. */
const RUN_NO_HOOKS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=',
  ...HOOK_EVENTS.map((event) => `hook.${event}.enabled=false`),
];
/** Git's other variables can point it at another repository or index, or change what it prints. */
const INHERITED =
  /^(?!GIT_)|^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|EXEC_PATH|(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;

/** The mode with which a tree or the index records another repository's commit. */
export const SUBMODULE_MODE = '160000';

export interface GitContext {
  env: Env;
  /** Ends whatever git is running. */
  signal?: AbortSignal;
}

interface Setup<Context> {
  context: Context;
  root: string;
  gitDir: string;
  variables: Env;
  /** Each as `name=value`. */
  settings: readonly string[];
  timeoutMs?: number;
}

export interface RunningGit {
  child: ChildProcessWithoutNullStreams;
  /** Gives the exit status if it is one of those accepted. */
  finished: Promise<number>;
}

/**
 * The one way that Nightcap runs git in a project. Making one runs no git, which on a Mac without developer tools would
 * open an installer.
 */
export class Repository<Context extends GitContext = GitContext> {
  readonly context: Context;
  readonly root: string;
  readonly gitDir: string;

  private constructor(private readonly setup: Setup<Context>) {
    this.context = setup.context;
    this.root = setup.root;
    this.gitDir = setup.gitDir;
  }

  /** The repository at exactly `root`, which need not exist yet. Git has no time limit there: give it a signal. */
  static at<Context extends GitContext>(root: string, context: Context): Repository<Context> {
    const gitDir = gitDirOf(root);
    return new Repository({ context, root, gitDir, variables: { GIT_DIR: gitDir, GIT_WORK_TREE: root }, settings: [] });
  }

  /** The repository that a folder lies in. Null also for a folder that it ignores, as under a home kept in git. */
  static async around(given: string, env: Env): Promise<Repository | null> {
    if (!existsSync(given)) return null;
    const folder = realpathSync.native(given);
    let root = folder;
    for (; !existsSync(join(root, '.git')); root = dirname(root)) if (root === dirname(root)) return null;
    const repository = Repository.found(root, { env });
    const isIgnored = root !== folder && (await repository.ask('check-ignore', `./${relative(root, folder)}`));
    return isIgnored ? null : repository;
  }

  /** Git is left to find it, so that it refuses a repository of another user's. */
  private static found(root: string, context: GitContext): Repository {
    const gitDir = gitDirOf(root);
    return new Repository({ context, root, gitDir, variables: {}, settings: [], timeoutMs: TIMEOUT_MS });
  }

  /** Holds objects, refs and settings. Differs from `gitDir` in a linked worktree. */
  get commonDir(): string {
    return resolve(this.gitDir, readIfPresent(join(this.gitDir, 'commondir'))?.trim() ?? '');
  }

  /** The same repository, with more variables or settings, another context, or its files taken from another `root`. */
  with(changes: Partial<Pick<Setup<Context>, 'context' | 'root' | 'variables' | 'settings'>>): Repository<Context> {
    const elsewhere = changes.root && { GIT_DIR: this.gitDir, GIT_WORK_TREE: changes.root };
    const variables = { ...this.setup.variables, ...elsewhere, ...changes.variables };
    const settings = [...this.setup.settings, ...(changes.settings ?? [])];
    return new Repository({ ...this.setup, ...changes, variables, settings });
  }

  /** The repository whose root is `path`, if there is one. */
  inside(path: string): Repository | null {
    const folder = resolve(this.root, path);
    return existsSync(join(folder, '.git')) ? Repository.found(folder, this.context) : null;
  }

  head(): Promise<string | null> {
    return this.ask('rev-parse', '--quiet', '--verify', 'HEAD');
  }

  /** Each uncommitted file as `XY path`, whatever the user's settings would hide. */
  async uncommitted(): Promise<string[]> {
    const everything = ['--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
    return linesOf(await this.git(['status', '--porcelain', '-z', ...everything]), '\0');
  }

  async knowsUser(): Promise<boolean> {
    return Boolean((await this.ask('config', 'user.name')) && (await this.ask('config', 'user.email')));
  }

  /** What git prints, as text without its last newline. */
  async git(args: string[], variables: Env = {}): Promise<string> {
    const { output } = await this.with({ variables }).run(args, '', [0]);
    return output.toString().replace(/\n$/, '');
  }

  /** Null where git's answer is "there is none". */
  async ask(...args: string[]): Promise<string | null> {
    const { code, output } = await this.run(args, '', [0, 1]);
    return code === 0 ? output.toString().trim() : null;
  }

  /** For file names, which are not always UTF-8: input and output have one character for each byte. */
  async raw(args: string[], input = '', accepted = [0]): Promise<string> {
    return (await this.run(args, input, accepted)).output.toString('latin1');
  }

  /** For input or output that is too large to hold. */
  start(args: string[], accepted = [0]): RunningGit {
    const { context, root, settings, timeoutMs } = this.setup;
    const { signal } = context;
    signal?.throwIfAborted();
    const options = [...RUN_NO_HOOKS, ...settings].flatMap((setting) => ['-c', setting]);
    // In a process group of its own, Ctrl-C does not cut a write short, and stopping it also ends its filters.
    const child = spawn('git', [...options, ...args], { cwd: root, env: this.environment(), detached: true });
    const stop = (): void => {
      if (child.pid) sendSignal(-child.pid, 'SIGTERM');
      child.stdout.destroy();
      child.stderr.destroy();
    };
    let complaint = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(-COMPLAINT_CHARS);
    });
    child.stdin.on('error', () => {});
    signal?.addEventListener('abort', stop);

    const finished = new Promise<number>((done, fail) => {
      const failWith = (cause: string): void => fail(new NightcapError(`git ${args[0]} failed in ${root}: ${cause}`));
      const giveUp = (): void => {
        stop();
        failWith('git did not answer in time');
      };
      const timer = timeoutMs && setTimeout(giveUp, timeoutMs);
      child.on('error', (error) => fail(new NightcapError(`${root} needs git: ${error.message}`)));
      child.on('close', (code) => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', stop);
        if (signal?.aborted) fail(signal.reason);
        else if (code !== null && accepted.includes(code)) done(code);
        else failWith(complaint.trim());
      });
    });
    // Callers stream first and look at the outcome afterwards.
    finished.catch(() => {});
    return { child, finished };
  }

  private async run(args: string[], input: string, accepted: number[]): Promise<{ code: number; output: Buffer }> {
    const { child, finished } = this.start(args, accepted);
    const chunks: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
    child.stdin.end(input, 'latin1');
    const code = await finished;
    return { code, output: Buffer.concat(chunks) };
  }

  private environment(): Env {
    const inherited = Object.entries(this.context.env).filter(([name]) => INHERITED.test(name));
    // With optional locks, even `git status` rewrites the user's index.
    return { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0', GIT_FLUSH: '0', ...this.setup.variables };
  }
}

/** In a linked worktree or a submodule, `.git` is a file that names the real folder. */
function gitDirOf(root: string): string {
  const dotGit = join(root, '.git');
  if (!existsSync(dotGit) || !statSync(dotGit).isFile()) return dotGit;
  return resolve(root, readFileSync(dotGit, 'utf8').replace(/^gitdir: |\r?\n$/g, ''));
}

export const linesOf = (text: string, end = '\n'): string[] => text.split(end).filter(Boolean);
export const joined = (lines: Iterable<string>, end = '\n'): string => [...lines].map((line) => line + end).join('');

export async function hasGit({ env }: GitContext): Promise<boolean> {
  return (await exec('git', ['--version'], { env, timeoutMs: 60_000 })).code === 0;
}

export async function hasGitIdentity(folder: string, env: Env): Promise<boolean> {
  return (await (await Repository.around(folder, env))?.knowsUser()) ?? false;
}
