import * as z from 'zod';
import { parse } from '../codex/args.ts';
import { findRecord } from './records.ts';

export const PERMISSION_FLAGS =
  '-s --sandbox -a --ask-for-approval --yolo --dangerously-bypass-approvals-and-sandbox --approve-for-me --full-auto';

const profileSchema = z.object({
  type: z.string(),
  file_system: z.object({ entries: z.array(z.object({ access: z.string() })).optional() }).optional(),
});
const settingsSchema = z.object({
  model: z.string(),
  approval_policy: z.unknown(),
  approvals_reviewer: z.string().default('user'),
  active_permission_profile: z.object({ id: z.string() }).nullish(),
  permission_profile: profileSchema.optional(),
  sandbox_policy: z.object({ type: z.string() }).optional(),
  collaboration_mode: z.object({ mode: z.string() }).nullish(),
});
type Settings = z.infer<typeof settingsSchema>;

const recordSchema = z.union([
  z.object({ payload: z.object({ thread_settings: settingsSchema }) }).transform((it) => it.payload.thread_settings),
  z.object({ payload: settingsSchema }).transform((it) => it.payload),
]);

/** A rollout has them for each turn, and again as soon as the user changes one. `lines` have the last first. */
export function lastSettings(lines: string[]): Settings | null {
  const last = lines.find((line) => /"type":"(turn_context|thread_settings_applied)"/.test(line));
  return findRecord([last ?? ''], '', recordSchema);
}

/** `lines` are what was written to the rollout since its process started, the last first. */
export function codexFlagsToKeep(words: string[], lines: string[]): string[] {
  const { args } = parse(words);
  const dropped = ['--no-daemon --last --all --include-non-interactive -i --image --worktree -C --cd'];
  const added: string[] = [];
  const settings = lastSettings(lines);
  const model = args.value('-m --model');
  if (settings && model && model !== settings.model) {
    dropped.push('-m --model');
    added.push('--model', settings.model);
  }
  const permissions = settings && flagsForPermissions(settings);
  if (permissions) {
    dropped.push(PERMISSION_FLAGS);
    added.push(...permissions);
  }
  return [...args.without(dropped.join(' ')), ...added];
}

/** Null where flags cannot say them, as for a profile of the user's own. */
function flagsForPermissions(settings: Settings): string[] | null {
  const { approval_policy: policy, approvals_reviewer: reviewer, active_permission_profile: profile } = settings;
  const sandbox = sandboxOf(settings);
  if (profile && !profile.id.startsWith(':')) return null;
  if (!sandbox || (policy !== 'never' && policy !== 'on-request')) return null;
  if (reviewer === 'user') return ['--sandbox', sandbox, '--ask-for-approval', policy];
  return sandbox === 'workspace-write' && policy === 'on-request' ? ['--approve-for-me'] : null;
}

function sandboxOf({ sandbox_policy: policy, permission_profile: profile }: Settings): string | undefined {
  if (policy) return ['read-only', 'workspace-write', 'danger-full-access'].find((name) => name === policy.type);
  if (profile?.type === 'disabled') return 'danger-full-access';
  const entries = profile?.file_system?.entries;
  if (!entries) return undefined;
  return entries.some(({ access }) => access === 'write') ? 'workspace-write' : 'read-only';
}
