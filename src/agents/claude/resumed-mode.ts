import { join } from 'node:path';
import * as z from 'zod';
import type { Invocation } from '../commands/invocation.ts';
import { findRecord, lastLines } from '../outside/records.ts';
import { parse } from './args.ts';
import { files } from './files.ts';
import { modeOf } from './permissions.ts';

const STRICTEST_FIRST = ['plan', 'dontAsk', 'default', 'acceptEdits', 'auto', 'bypassPermissions'];

const recordSchema = z.object({ type: z.literal('permission-mode'), permissionMode: z.enum(STRICTEST_FIRST) });

/**
 * The mode that a conversation has to go on in, where that is not the one which its command and settings start in.
 * An approved plan must not be planned again, and a mode that the user has tightened must not come back.
 */
export function changedMode(invocation: Invocation, id: string): string | null {
  const first = modeOf(invocation);
  const found = first && files.find({ ...invocation, id });
  if (!found) return null;
  const records = lastLines(join(found.root, `${id}.jsonl`));
  const last = findRecord(records, '"permission-mode"', recordSchema)?.permissionMode;
  if (!last || last === first) return null;
  if (first !== 'plan') return STRICTEST_FIRST.indexOf(last) < STRICTEST_FIRST.indexOf(first) ? last : null;
  const mayBypass = parse(invocation.args).has('--allow-dangerously-skip-permissions');
  return last !== 'bypassPermissions' || mayBypass ? last : null;
}
