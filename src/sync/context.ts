import { setImmediate } from 'node:timers/promises';
import { NightcapError } from '../core/errors.ts';
import type { Env } from '../platform/exec.ts';
import type { Memory } from './state/memory.ts';

/** A total of 0 means that it is not known beforehand. */
export interface Progress {
  phase: 'scanning' | 'history' | 'files' | 'writing';
  bytes: number;
  totalBytes: number;
  files: number;
  totalFiles: number;
}

export interface SyncContext {
  env: Env;
  stateFolder: string;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  memory?: Memory;
}

export const copyCancelled = (): NightcapError => new NightcapError('The copy was cancelled.');

export type Count = (bytes: number, files: number) => void;
export type Advance = (bytes: number, files: number) => Promise<void>;

/** Short, since a history may be on its way through the same thread. */
const SLICE_MS = 0.5;
const REPORT_EVERY_MS = 100;

/** Counts a phase's work, and reports it now and then. */
export function countPhase(context: SyncContext, phase: Progress['phase'], totalBytes = 0, totalFiles = 0): Count {
  const progress = { phase, bytes: 0, totalBytes, files: 0, totalFiles };
  let reportedAt = performance.now();
  context.onProgress?.({ ...progress });
  return (bytes, files) => {
    progress.bytes += bytes;
    progress.files += files;
    const isFinished = files > 0 && progress.files === totalFiles;
    if (!isFinished && performance.now() - reportedAt < REPORT_EVERY_MS) return;
    context.onProgress?.({ ...progress, totalBytes: totalBytes && Math.max(totalBytes, progress.bytes) });
    reportedAt = performance.now();
  };
}

/**
 * As `countPhase`. Small files are several times faster through synchronous calls, so this is also where their loops
 * let other events in and notice a cancellation.
 */
export function startPhase(context: SyncContext, phase: Progress['phase'], totalBytes = 0, totalFiles = 0): Advance {
  const count = countPhase(context, phase, totalBytes, totalFiles);
  let pausedAt = performance.now();
  return async (bytes, files) => {
    count(bytes, files);
    context.signal?.throwIfAborted();
    if (performance.now() - pausedAt < SLICE_MS) return;
    await setImmediate();
    context.signal?.throwIfAborted();
    pausedAt = performance.now();
  };
}
