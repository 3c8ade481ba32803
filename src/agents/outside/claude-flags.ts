import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../core/model/spec.ts';
import { MODE_FLAGS, PICKS_CONVERSATION, parse } from '../claude/args.ts';
import { configFolder } from '../claude/files.ts';
import { readJson } from '../reading/disk.ts';
import { findRecord } from './records.ts';

const PATH_FLAGS = `--add-dir --agents --append-system-prompt-file --mcp-config --plugin-dir --settings
  --system-prompt-file`.split(/\s+/);
const MODEL_SWITCH = '"content":"<local-command-stdout>Set model to ';

const modeSchema = z.object({ permissionMode: z.string().regex(/^\w+$/) });
const defaultModelSchema = z.object({ model: z.string() });

/** `lines` are what its process has written to the transcript, the last first. */
export function claudeFlagsToKeep(words: string[], lines: string[], cwd: string, env: Environment): string[] {
  const own = parse(words).without(`${PICKS_CONVERSATION} --session-id --fork-session -w --worktree --ide`);
  const anchored = withWholePaths(own, cwd, env);
  return withLastMode(withLastModel(anchored, lines, env), lines);
}

/** A key changes the mode, and so does approving a plan. */
function withLastMode(flags: string[], lines: string[]): string[] {
  const mode = findRecord(lines, '"permissionMode"', modeSchema)?.permissionMode;
  return mode ? [...parse(flags).without(MODE_FLAGS), '--permission-mode', mode] : flags;
}

/** After `/model`, the flag would switch back. Without one, a conversation resumes with the model that answered last. */
function withLastModel(flags: string[], lines: string[], env: Environment): string[] {
  const switchAt = lines.findIndex((line) => line.includes(MODEL_SWITCH));
  if (switchAt === -1) return flags;
  const others = parse(flags).without('--model');
  const hasAnswered = lines.slice(0, switchAt).some((line) => line.includes('"type":"assistant"'));
  // The transcript has only the model's title. The settings have its name.
  if (hasAnswered || !lines[switchAt]?.includes('saved as your default')) return others;
  const saved = defaultModelSchema.safeParse(readJson(join(configFolder(env), 'settings.json'))).data;
  return saved ? [...others, '--model', saved.model] : others;
}

/** It reads these files where it was started, and then moves into its worktree. PWD still names the first folder. */
function withWholePaths(flags: string[], cwd: string, env: Environment): string[] {
  const whole = (path: string): string => {
    const atStart = resolve(env.PWD ?? cwd, path);
    return !existsSync(resolve(cwd, path)) && existsSync(atStart) ? atStart : path;
  };
  return parse(flags).flags.flatMap(({ name, value, words }) => {
    if (value === undefined || !PATH_FLAGS.includes(name)) return words;
    return [name, ...[value, ...words.slice(2)].map(whole)];
  });
}
