import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createAgentSandbox } from '../support/agents/index.ts';
import { openAgent } from '../support/agents/open-agent.ts';
import { isAlive, processTable } from '../support/processes.ts';
import { createFailingProject } from '../support/project.ts';

// How people start and use the agents, beyond one prompt in a new conversation.

const AGREED = /Plan.{1,20}agreed/;
const SHIFT_TAB = '\x1b[Z';

/** What the user is shown before the question. Without a yes, nothing is ended. */
const reviewOf = async (sandbox, pid) => (await sandbox.cli(['take-over', String(pid), '--no-check'])).stderr;

async function takeOver(sandbox, pid) {
  sandbox.api.reply({ text: 'Painted' });
  const run = await sandbox.json('take-over', String(pid), '--yes', '--no-check', '--task', 'Now paint it');
  await expect.poll(() => sandbox.status(run)).toMatchObject({ agent: { lastMessage: 'Painted' } });
  return run;
}

async function quit(sandbox, { pid }) {
  await expect.poll(async () => (await sandbox.json('conversations'))[0]?.lastMessage).toBe('Plan agreed');
  process.kill(pid, 'SIGTERM');
  await expect.poll(() => isAlive(pid)).toBe(false);
}

test.for([
  ['claude', 'update the shed'],
  ['codex', '--no-daemon', 'review the shed'],
])('%s is found on a Mac when its task begins like a subcommand', async (command, context) => {
  const sandbox = await createAgentSandbox(context, [{ text: 'Plan agreed' }], { mac: true });
  const { pid } = await openAgent(sandbox, command, AGREED);
  const listed = async () => (await sandbox.json('audit')).find((agent) => agent.pid === pid);
  await expect.poll(listed).toMatchObject({ lastMessage: 'Plan agreed', canTakeOver: true });
  expect(await reviewOf(sandbox, pid)).toContain('Add --yes');
});

test('Claude Code that was resumed with fewer rights keeps those, and its open question is named', async (context) => {
  const sandbox = await createAgentSandbox(context, [{ text: 'Plan agreed' }, { run: 'touch asked' }]);
  await quit(sandbox, await openAgent(sandbox, ['claude', 'Plan the shed', '--permission-mode', 'auto'], AGREED));
  const { pid, pty, text } = await openAgent(sandbox, ['claude', '-c', '--permission-mode', 'manual'], AGREED);
  await expect.poll(() => reviewOf(sandbox, pid)).toContain('claude --permission-mode manual --');

  pty.write('Sand');
  await expect.poll(text).toContain('Sand');
  // Enter would also answer the question, so it is pressed only until the prompt has been sent.
  const send = () => sandbox.api.requests.length === 2 || pty.write('\r');
  await expect.poll(send, { interval: 2000 }).toBe(true);
  await expect.poll(() => reviewOf(sandbox, pid)).toMatch(/Would be lost +The question/);
  await takeOver(sandbox, pid);
  expect(sandbox.file('asked')).toBeNull();
});

test('Codex that was resumed with fewer rights keeps those, and has to leave Plan mode first', async (context) => {
  const sandbox = await createAgentSandbox(context, [{ text: 'Plan agreed' }]);
  await quit(sandbox, await openAgent(sandbox, ['codex', '--no-daemon', '--yolo', 'Plan the shed'], AGREED));
  const { pid, pty } = await openAgent(
    sandbox,
    ['codex', 'resume', '--last', '--no-daemon', '-s', 'read-only'],
    AGREED,
  );
  await expect.poll(() => reviewOf(sandbox, pid)).toMatch(/Goes on with +codex (-s|--sandbox) read-only/);

  pty.write(SHIFT_TAB);
  await expect.poll(() => reviewOf(sandbox, pid)).toMatch(/^fail +Conversation .*Plan mode/m);
  pty.write(SHIFT_TAB);
  await expect.poll(() => reviewOf(sandbox, pid)).toContain('Add --yes');
  await takeOver(sandbox, pid);
  expect(sandbox.api.requests.at(-1)).not.toContain('# Plan Mode');
});

test('Claude Code behind a script, in a worktree, is taken over by its own pid with a file that it was given', async (context) => {
  const sandbox = await createAgentSandbox(context, [{ text: 'Plan agreed' }]);
  const { home, project, env } = sandbox;
  createFailingProject(sandbox);
  writeFileSync(join(project, 'mine.json'), '{"permissions":{"deny":["Bash(touch forbidden)"]}}');
  const script = join(home, 'bin/claude');
  writeFileSync(script, readFileSync(script, 'utf8').replace('\nexec ', '\n'));
  const flags = ['-w', 'night', '--settings', 'mine.json', '--permission-mode', 'default', '--allowedTools', 'Bash'];
  const wrapper = await openAgent(sandbox, ['claude', 'Plan the shed', ...flags], AGREED);
  await expect.poll(() => reviewOf(sandbox, wrapper.pid)).toContain('Add --yes');
  const { pid } = (await processTable.list()).find(({ parent }) => parent === wrapper.pid);

  sandbox.api.reply({ run: 'touch allowed' }, { run: 'touch forbidden' });
  const { cwd } = await takeOver(sandbox, pid);
  expect(execFileSync('git', ['status', '--short'], { cwd, env, encoding: 'utf8' })).toBe('?? allowed\n');
  expect([await isAlive(wrapper.pid), await isAlive(pid)]).toEqual([false, false]);
});
