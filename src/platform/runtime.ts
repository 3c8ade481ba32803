import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';

declare const BUILT_AT: number;

/** How this installation starts its own background processes. */
export interface Runtime {
  cli: string[];
  keeper: string[];
  holder: string[];
  worker: string[];
  env: Record<string, string>;
  /** A keeper from an earlier build is replaced. */
  builtAt: number;
  /** The file that a box runs, and the one for its end of a copy. */
  boxBundle: string;
  workspaceBundle: string;
  /** This is a box's file, so there is no pty owner. */
  isBox: boolean;
  /** Where the bundles were when this process started. */
  folder: string;
  /** Tells the files that were there then from any that have taken their place. */
  stamp: string | null;
}

export function stampOf(file: string): string | null {
  try {
    const { ino, size, mtimeMs } = statSync(file);
    return `${ino} ${size} ${mtimeMs}`;
  } catch {
    return null;
  }
}

/** The bundles in `folder`, run by the binary of this process: Node, or the app itself, so that users need no Node. */
export function runtimeIn(folder: string): Runtime {
  return {
    cli: [process.execPath, join(folder, 'cli.cjs')],
    keeper: [process.execPath, join(folder, 'keeper.cjs')],
    holder: [process.execPath, join(folder, 'holder.cjs')],
    worker: [process.execPath, join(folder, 'worker.cjs')],
    env: process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {},
    builtAt: BUILT_AT,
    boxBundle: join(folder, 'box.cjs'),
    workspaceBundle: join(folder, 'workspace.cjs'),
    isBox: false,
    folder,
    stamp: stampOf(join(folder, 'keeper.cjs')),
  };
}

export function boxRuntime(bundle: string): Runtime {
  const as = (role: string): string[] => [process.execPath, bundle, role];
  return {
    cli: [process.execPath, bundle],
    keeper: as('__keeper'),
    holder: as('__holder'),
    worker: as('__worker'),
    env: {},
    builtAt: BUILT_AT,
    boxBundle: bundle,
    workspaceBundle: join(dirname(bundle), 'workspace.cjs'),
    isBox: true,
    folder: dirname(bundle),
    stamp: stampOf(bundle),
  };
}
