import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { outsideAgent } from '../../src/agents/outside/index.ts';
import { tempFolder } from '../support/temp.ts';

const ID = '13147ec1-516a-4133-9ed3-3ce1c5b23100';
const STARTED_AT = Date.parse('2026-01-02T22:00:00Z');
const [BEFORE, SINCE] = ['2026-01-01T09:00:00Z', '2026-01-02T22:05:00Z'];
const FILES = {
  claude: `.claude/projects/shed/${ID}.jsonl`,
  codex: `.codex/sessions/2026/01/01/rollout-2026-01-01T09-00-00-${ID}.jsonl`,
};

/** The agent was started in its home, and works in a folder below. */
function kept(agent: string, flags: string, records: object[], others: Record<string, string> = {}) {
  const home = tempFolder();
  const files = { [FILES[agent]]: records.map((record) => `${JSON.stringify(record)}\n`).join(''), ...others };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  const conversation = { id: ID, cwd: join(home, 'worktree') };
  const words = outsideAgent(agent).flagsToKeep(flags.split(' '), conversation, { HOME: home, PWD: home }, STARTED_AT);
  return words.join(' ').replaceAll(home, '~');
}

const said = (timestamp, content, more = {}) => ({
  type: 'user',
  isSidechain: false,
  message: { content },
  timestamp,
  ...more,
});
const prompt = (timestamp, permissionMode) => said(timestamp, 'Plan the shed', { permissionMode });
const answer = (timestamp) => said(timestamp, 'Agreed', { type: 'assistant' });
const mode = (permissionMode) => ({ type: 'permission-mode', permissionMode });
const switched = (timestamp) =>
  said(
    timestamp,
    '<local-command-stdout>Set model to `Sonnet 5.6` and saved as your default for new sessions</local-command-stdout>',
  );

test.each([
  ['--permission-mode plan', [prompt(SINCE, 'plan'), answer(SINCE), mode('auto')], '--permission-mode auto'],
  ['-c --permission-mode plan', [prompt(BEFORE, 'auto'), mode('bypassPermissions')], '--permission-mode plan'],
  ['-c', [prompt(BEFORE, 'auto'), mode('bypassPermissions'), answer(SINCE)], ''],
  ['--model opus', [switched(SINCE)], '--model sonnet'],
  // A resumed conversation has the model that answered last.
  ['--model opus', [switched(SINCE), answer(SINCE)], ''],
  ['-c --model opus', [switched(BEFORE), answer(SINCE)], '--model opus'],
])('of the flags %s, Claude Code keeps what still holds (%#)', (flags, records, expected) => {
  expect(kept('claude', flags, records, { '.claude/settings.json': '{"model":"sonnet"}' })).toBe(expected);
});

test('a file that only the folder of the start has is found from a worktree too', () => {
  const files = { 'a.json': '', 'b.json': '', 'worktree/b.json': '', opus: '' };
  expect(kept('claude', '-w x --settings=a.json --mcp-config b.json a.json {} --model opus', [], files)).toBe(
    '--settings ~/a.json --mcp-config b.json ~/a.json {} --model opus',
  );
});

const profile = (...accesses) => ({
  type: 'managed',
  file_system: { type: 'restricted', entries: accesses.map((access) => ({ access })) },
});
const usual = { model: 'big', approval_policy: 'on-request', approvals_reviewer: 'user' };
const turn = (timestamp, type) => ({
  timestamp,
  type: 'turn_context',
  payload: { ...usual, sandbox_policy: { type } },
});
const settings = (changes) => ({
  timestamp: SINCE,
  type: 'event_msg',
  payload: {
    type: 'thread_settings_applied',
    thread_settings: { ...usual, permission_profile: profile('read', 'write'), ...changes },
  },
});
const ASKS = '--ask-for-approval on-request';
const FULL = turn(SINCE, 'danger-full-access');

test.each([
  ['--yolo', [turn(SINCE, 'read-only')], `--sandbox read-only ${ASKS}`],
  ['resume --last -s read-only', [turn(BEFORE, 'danger-full-access')], '-s read-only'],
  ['--yolo', [FULL, settings({})], `--sandbox workspace-write ${ASKS}`],
  ['--yolo', [FULL, settings({ permission_profile: profile('read') })], `--sandbox read-only ${ASKS}`],
  ['--yolo', [FULL, settings({ approvals_reviewer: 'auto_review' })], '--approve-for-me'],
  [
    '--search',
    [turn(SINCE, 'read-only'), settings({ permission_profile: { type: 'disabled' }, approval_policy: 'never' })],
    '--search --sandbox danger-full-access --ask-for-approval never',
  ],
  ['-p mine', [FULL, settings({ active_permission_profile: { id: 'mine' } })], '-p mine'],
  ['-m small', [settings({})], `--model big --sandbox workspace-write ${ASKS}`],
])('of the flags %s, Codex keeps what still holds (%#)', (flags, records, expected) => {
  expect(kept('codex', flags, records)).toBe(expected);
});
