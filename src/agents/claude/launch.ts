import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { conversationIdSchema } from '../../core/model/agent.ts';
import { replaceFile } from '../../platform/files.ts';
import type { Launch, LaunchRequest } from '../adapter.ts';
import { asPositionals } from '../commands/args.ts';
import { BACKGROUND, HEADLESS, MODE_FLAGS, PICKS_CONVERSATION, parse } from './args.ts';
import { bellFile } from './request-hook.ts';
import { changedMode } from './resumed-mode.ts';
import { withSandbox } from './sandbox.ts';
import { givenSettings, settingsInForce, withFeed } from './settings.ts';

export function launch(request: LaunchRequest & { isRedirected?: boolean }): Launch {
  const { folder, resume, options, confinement } = request;
  const args = parse(request.args);
  const added: string[] = [];
  const dropped = [BACKGROUND];
  // Settings that cannot be read stay as typed, so that the agent itself says what is wrong with them.
  const given = givenSettings(request);
  if (given) {
    const path = join(folder, 'settings.json');
    const settings = withFeed(given, request);
    replaceFile(
      path,
      JSON.stringify(confinement ? withSandbox(settings, confinement, settingsInForce(request)) : settings),
    );
    replaceFile(bellFile(folder), '');
    dropped.push('--settings');
    added.push('--settings', path);
  }
  if (options.spendCapUsd !== null && args.has(HEADLESS)) {
    const own = Number(args.value('--max-budget-usd')) || Number.POSITIVE_INFINITY;
    dropped.push('--max-budget-usd');
    added.push('--max-budget-usd', String(Number(Math.min(own, options.spendCapUsd).toFixed(6))));
  }
  // Only its events tell when a pause may end. What another program reads keeps its format.
  if (options.pauseOnCredits && args.has(HEADLESS) && !args.has('--output-format') && !request.isRedirected) {
    dropped.push('--verbose');
    added.push('--output-format', 'stream-json', '--verbose');
  }

  let id = args.has('--fork-session') ? args.value('--session-id') : args.value('--session-id -r --resume');
  if (resume?.id) {
    id = resume.id;
    dropped.push(PICKS_CONVERSATION, '--session-id --fork-session -w --worktree');
    added.push('--resume', id);
    // The user has chosen the mode of an adopted conversation anew.
    const mode = options.resume?.why === 'adopted' ? null : changedMode(request, id);
    if (mode) {
      dropped.push(MODE_FLAGS);
      added.push('--permission-mode', mode);
    }
  } else if (!args.has(`${PICKS_CONVERSATION} --session-id`)) {
    id = randomUUID();
    added.push('--session-id', id);
  }
  return {
    args: [...args.without(dropped.join(' ')), ...added, ...asPositionals(resume ? [resume.note] : args.positionals)],
    conversationId: conversationIdSchema.safeParse(id).data ?? null,
  };
}
