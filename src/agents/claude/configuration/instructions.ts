import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { MB } from '../../../core/limits.ts';
import type { Table } from '../../../core/model/configuration.ts';
import { mainCheckoutOf } from '../../../platform/main-checkout.ts';
import { expandHome, isWithin } from '../../../platform/paths.ts';
import type { Parcel } from '../../configuration/parcel.ts';
import { foldersDownTo, isFile } from '../../configuration/paths.ts';
import { isSecretFile } from '../../configuration/secrets.ts';
import { entriesOf, sizeOf } from '../../reading/disk.ts';
import { parse } from '../args.ts';
import { configFolder } from '../files.ts';
import { reads } from './levels.ts';
import { managedFolder } from './managed.ts';

const FOLDERS = ['rules', 'skills', 'commands', 'agents'];
const INSTRUCTION_FILE = /^(CLAUDE|AGENTS)\.md$/;
const DEEPEST_IMPORT = 4;

/**
 * Claude Code loads the CLAUDE.md and the .claude folder of a folder that is added to a session. What it reads from
 * the user's home and above the project goes there. What it reads from the project goes with the project.
 */
export function addInstructions(parcel: Parcel, settings: Table, managed: Table): void {
  const { env, args, cwd, root } = parcel.subject;
  const main = mainCheckoutOf(root);
  if (reads(parse(args), 'project')) {
    for (const folder of FOLDERS) {
      const ofProject = foldersDownTo(cwd, root).map((above) => join(above, '.claude', folder));
      for (const path of ofProject.flatMap(entriesIn)) parcel.addToProject(path);
      const isOnlyInMain = main !== root && !existsSync(join(root, '.claude', folder));
      if (isOnlyInMain) parcel.addEntries(join(main, '.claude', folder), join('.claude', folder));
    }
    const ignored = parcel.subject.ignored.filter((path) => INSTRUCTION_FILE.test(basename(path)));
    for (const path of [...ignored, '.claude/CLAUDE.md']) parcel.addToProject(join(root, path));
  }
  if (reads(parse(args), 'user')) {
    for (const folder of FOLDERS) parcel.addEntries(join(configFolder(env), folder), join('.claude', folder));
  }

  const seen = new Set<string>();
  const texts = instructionFiles(parcel, settings).flatMap((path) => withImports(parcel, path, seen, 0));
  if (typeof managed.claudeMd === 'string') texts.unshift(managed.claudeMd);
  if (texts.length > 0) parcel.addText('CLAUDE.md', texts.join('\n\n'), 'its instructions');
}

const entriesIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name));

/** In the order that Claude Code reads them. An output style is not loaded from an added folder, so it counts too. */
function instructionFiles(parcel: Parcel, { outputStyle }: Table): string[] {
  const { env, cwd, root, system } = parcel.subject;
  const args = parse(parcel.subject.args);
  const main = mainCheckoutOf(root);
  const hasOwn = (folder: string): boolean =>
    isWithin(folder, root) || (folder === main && isFile(join(root, 'CLAUDE.md')));
  const inFolder = (folder: string): string[] => [
    ...(reads(args, 'project') && !hasOwn(folder) ? ['CLAUDE.md', '.claude/CLAUDE.md'] : []),
    ...(reads(args, 'local') ? ['CLAUDE.local.md'] : []),
  ];
  const ofUser = ['CLAUDE.md', ...(typeof outputStyle === 'string' ? [`output-styles/${outputStyle}.md`] : [])];
  return [
    join(managedFolder(system), 'CLAUDE.md'),
    ...(reads(args, 'user') ? ofUser : []).map((name) => join(configFolder(env), name)),
    ...foldersDownTo(cwd).flatMap((folder) => inFolder(folder).map((name) => join(folder, name))),
  ];
}

/** The file's text, and then that of each file which it imports with `@path`. */
function withImports(parcel: Parcel, path: string, seen: Set<string>, depth: number): string[] {
  if (depth > DEEPEST_IMPORT || !isFile(path) || seen.has(realpathSync(path))) return [];
  seen.add(realpathSync(path));
  const isSecret = isSecretFile(path) || isSecretFile(realpathSync(path));
  if (isSecret || sizeOf(path) > MB) {
    parcel.leave(parcel.shown(path), isSecret ? 'it may hold a secret' : 'it is too large');
    return [];
  }
  const text = readFileSync(path, 'utf8');
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
  const imports = [...prose.matchAll(/(?<=^|\s)@((?:\\ |\S){1,300})/g)].map(([, name = '']) =>
    resolve(dirname(path), expandHome(name.replaceAll('\\ ', ' '), parcel.home)),
  );
  return [
    `Contents of ${parcel.shown(path)}:\n\n${text}`,
    ...imports.flatMap((file) => withImports(parcel, file, seen, depth + 1)),
  ];
}
