import type { Readable, Writable } from 'node:stream';
import type { Env } from '../../platform/exec.ts';
import { Memory } from '../state/memory.ts';
import { hear, sayError } from '../wire/messages.ts';
import { Wire } from '../wire/wire.ts';
import { handOutLeftovers } from './hand-out.ts';
import { receiveWithHeadStart } from './head-start.ts';
import { receiveProject } from './receive.ts';
import { noteApplied, returnProject } from './return.ts';
import { listFolders, removeFolder } from './tidy.ts';

const OPERATIONS = ['head-start', 'send', 'fetch', 'applied', 'leftovers', 'folders', 'remove-folder'] as const;

/** The box's end. Serves operations until the laptop closes the channel; a failure is the laptop's to report. */
export async function serveWorkspace(
  input: Readable,
  output: Writable,
  options: { env: Env; stateFolder: string },
): Promise<void> {
  const wire = new Wire(input, output);
  const context = { ...options, signal: wire.signal };
  const memory = new Memory();
  try {
    for (;;) {
      const request = await hear(wire, ...OPERATIONS);
      if (request.type === 'head-start') await receiveWithHeadStart({ ...context, memory }, wire, request);
      else if (request.type === 'send') await receiveProject({ ...context, memory }, wire, request);
      else if (request.type === 'fetch') await returnProject(context, wire, request);
      else if (request.type === 'applied') await noteApplied(context, wire, request);
      else if (request.type === 'leftovers') await handOutLeftovers(context, wire, request);
      else if (request.type === 'folders') await listFolders(context, wire, request);
      else await removeFolder(context, wire, request);
    }
  } catch (error) {
    if (wire.signal.aborted) return;
    await sayError(wire, error).catch(() => {});
    // The laptop may be in the middle of sending, and reads the error only afterwards.
    await wire.discard();
  }
}
