import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../platform/json-lines.ts';
import { textOf } from './files.ts';

/** What installs one language's dependencies in one folder. */
export interface Install {
  /** From the project's root, as `source` is. */
  folder: string;
  source: string;
  commands: string[];
}

export interface ProjectFiles {
  root: string;
  subfolder: string;
  ignored: readonly string[];
  /** Whether the box gets this file. A lockfile that git ignores does not help there. */
  travels(path: string): boolean;
}

/** Gives the commands for the folder that holds the file. None means that there is nothing to install. */
type Recipe = string | ((folder: string) => string[]);

/** For each language, the files that can decide. The first that is there does. */
const LANGUAGES: ReadonlyArray<{ locks: Record<string, Recipe>; manifests?: Record<string, Recipe> }> = [
  {
    locks: {
      'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
      'yarn.lock': yarnInstall,
      'bun.lock': 'bun install --frozen-lockfile',
      'bun.lockb': 'bun install --frozen-lockfile',
      'package-lock.json': 'npm ci',
      'npm-shrinkwrap.json': 'npm ci',
    },
    manifests: { 'package.json': installWithoutLock },
  },
  {
    locks: {
      'uv.lock': uvSync,
      'poetry.lock': 'poetry install',
      'pdm.lock': 'pdm sync',
      'Pipfile.lock': 'pipenv sync --dev',
      'requirements.txt': pipInstall,
    },
    manifests: { 'pyproject.toml': pipInstall, 'setup.py': pipInstall },
  },
  // A sandboxed check has no network, so these cannot be left to the first build.
  { locks: { 'Cargo.lock': 'cargo fetch --locked' }, manifests: { 'Cargo.toml': 'cargo fetch' } },
  { locks: { 'go.sum': 'go mod download' } },
  { locks: { 'Gemfile.lock': 'bundle install' } },
  { locks: { 'composer.lock': 'composer install' } },
  { locks: { 'mix.lock': 'mix deps.get' } },
];

/** A lockfile in one of these is not the product's. */
const ASIDE = /^(\..*|docs?|examples?|samples?|demos?|tests?|fixtures|vendor|third[-_]party|node_modules)$/i;
const MOST_PARTS = 4;

/** What an installer leaves in the folder that it was run for, and not in the members of a workspace. */
const INSTALL_MARKS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml', 'pyvenv.cfg'];
const INSTALL_FOLDER = /\/(node_modules|\.?venv)$/;

/** The lists and the extras that hold a Python project's test tools. */
const DEVELOPMENT_LIST = /^(requirements[-_](dev|tests?)|(dev|tests?)[-_]requirements)\.txt$/;
const DEVELOPMENT_EXTRAS = ['dev', 'test', 'tests', 'testing'];

const packageSchema = z.looseObject({ packageManager: z.string().catch('') });

/**
 * A workspace keeps one lockfile at its top, so the folders from the root down to the run's come first. A language
 * that has none there may have its own part just below the root, as with `frontend` and `backend`. Any other
 * part counts if the user has installed it by itself.
 */
export function installsIn(project: ProjectFiles): Install[] {
  const names = project.subfolder.split('/').filter(Boolean);
  const downToRun = ['', ...names.map((_name, index) => join(...names.slice(0, index + 1)))];
  const parts = readdirSync(project.root, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !ASIDE.test(entry.name))
    .map(({ name }) => name)
    .sort();
  const installed = installedParts(project).filter((folder) => !downToRun.includes(folder));
  return LANGUAGES.flatMap(({ locks, manifests = {} }) => {
    const locked = installsBy(locks, downToRun, project);
    const others = locked.length > 0 ? installed : [...new Set([...installed, ...parts])];
    const first = locked.length > 0 ? locked : installsBy(manifests, downToRun, project).slice(0, 1);
    return [...first, ...installsBy(locks, others, project).slice(0, MOST_PARTS)];
  });
}

function installedParts({ root, ignored }: ProjectFiles): string[] {
  const isMarked = (path: string): boolean => INSTALL_MARKS.some((mark) => existsSync(join(root, path, mark)));
  const folders = ignored.filter((path) => INSTALL_FOLDER.test(path) && isMarked(path)).map(dirname);
  return [...new Set(folders)].filter((folder) => !folder.split('/').some((name) => ASIDE.test(name)));
}

function installsBy(recipes: Record<string, Recipe>, folders: string[], { root, travels }: ProjectFiles): Install[] {
  return folders.flatMap((folder) => {
    const present = Object.entries(recipes).filter(([name]) => travels(join(folder, name)));
    const installs = present.map(([name, recipe]) => {
      const commands = typeof recipe === 'string' ? [recipe] : recipe(join(root, folder));
      return { folder, source: join(folder, name), commands };
    });
    // A project that has changed its package manager often keeps the old lockfile.
    const isOfManager = ({ commands: [first = ''] }: Install): boolean =>
      first.split(' ')[0] === managerOf(join(root, folder));
    const install = installs.find(isOfManager) ?? installs[0];
    return install?.commands.length ? [install] : [];
  });
}

const manifestIn = (folder: string): z.infer<typeof packageSchema> | undefined =>
  packageSchema.safeParse(parseJson(textOf(folder, 'package.json'))).data;

/** The one that `package.json` names. */
function managerOf(folder: string): string | undefined {
  return /^(npm|pnpm|yarn|bun)@/.exec(manifestIn(folder)?.packageManager ?? '')?.[1];
}

function yarnInstall(folder: string): string[] {
  const isClassic = !/^__metadata:/m.test(textOf(folder, 'yarn.lock'));
  return [isClassic ? 'yarn install --frozen-lockfile' : 'yarn install --immutable'];
}

function installWithoutLock(folder: string): string[] {
  const manifest = manifestIn(folder);
  if (!manifest?.dependencies && !manifest?.devDependencies && !manifest?.workspaces) return [];
  const manager = managerOf(folder) ?? 'npm';
  // A new lockfile would come home as the run's work.
  return [manager === 'npm' ? 'npm install --no-package-lock' : `${manager} install`];
}

function uvSync(folder: string): string[] {
  const isWorkspace = textOf(folder, 'pyproject.toml').includes('[tool.uv.workspace]');
  const flags = [...(isWorkspace ? ['--all-packages'] : []), ...extrasIn(folder).map((name) => `--extra ${name}`)];
  return [['uv sync --frozen', ...flags].join(' ')];
}

function extrasIn(folder: string): string[] {
  const tables = textOf(folder, 'pyproject.toml').split(/^(?=\[)/m);
  const extras = tables.find((table) => table.startsWith('[project.optional-dependencies]')) ?? '';
  return DEVELOPMENT_EXTRAS.filter((name) => new RegExp(`^${name}\\s*=`, 'm').test(extras));
}

/** The environment gets the name that it has here, since commands such as `venv/bin/python` spell it out. */
function pipInstall(folder: string): string[] {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const forDevelopment = readdirSync(folder).filter((name) => DEVELOPMENT_LIST.test(name));
  const lists = ['requirements.txt', ...forDevelopment.sort()].filter(has).map((name) => `-r ${name}`);
  const isPackage = has('setup.py') || /^\[project\]/m.test(textOf(folder, 'pyproject.toml'));
  if (lists.length === 0 && !isPackage) return [];
  const venv = ['.venv', 'venv', 'env'].find((name) => has(`${name}/pyvenv.cfg`)) ?? '.venv';
  const extras = extrasIn(folder).join();
  const itself = extras ? `-e '.[${extras}]'` : '-e .';
  const wanted = has('requirements.txt') ? lists : [itself, ...lists];
  return [`python3 -m venv ${venv}`, `${venv}/bin/pip install ${wanted.join(' ')}`];
}
