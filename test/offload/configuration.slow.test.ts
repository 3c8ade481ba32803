import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listHooks } from '../../src/agents/codex/configuration/hooks.ts';
import { guardAgainst, hookOn, skill, writeFiles } from '../support/agents/configuration.ts';
import { createAgentSandbox } from '../support/agents/index.ts';
import { createAgentOffload, trustFolder } from '../support/agents/offload.ts';
import { createFailingProject, MEND, TASK } from '../support/project.ts';

const LONG = { timeout: 400_000 };
const PATIENT = { timeout: 100_000 };
const FREE = {
  claude: ['claude', '-p', '--allowedTools', 'Bash'],
  codex: ['codex', 'exec', '-s', 'danger-full-access'],
};

const touch = (...names) => names.map((name) => ({ run: `touch ${name}` }));
const made = (folder) => readdirSync(folder).filter((name) => name.startsWith('x-'));
const gitIn = (cwd, { env }, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim();

/** Scripts some steps and then a model that thinks for good. The result waits until the steps have been taken. */
function script(api, ...steps) {
  const count = api.requests.length + steps.length + 1;
  api.reply(...steps, { hang: true });
  return () => expect.poll(() => api.requests.length, PATIENT).toBe(count);
}

/** Each agent's way to refuse x-denied and x-guarded, and on the box to allow x-boxed, which the laptop does not. */
const CONFIGURE = {
  async claude({ home, project, box }) {
    const hooks = {
      ...hookOn('PreToolUse', '~/.claude/hooks/guard.sh'),
      ...hookOn('Notification', '/Applications/bell'),
    };
    writeFiles(home, {
      '.claude/settings.json': {
        model: 'claude-haiku-4-5',
        permissions: { allow: ['Bash(touch x-allowed*)', 'Bash(touch x-denied)', 'Bash(touch x-guarded)'] },
        hooks,
      },
      '.claude/hooks/guard.sh': guardAgainst('x-guarded'),
      '.claude/CLAUDE.md': 'Always rhyme.',
      '.claude/skills/sonnets/SKILL.md': skill('sonnets'),
    });
    writeFiles(project, {
      '.claude/settings.local.json': { permissions: { deny: [`Edit(/${project}/x-denied)`, 'Bash(touch x-denied)'] } },
      'CLAUDE.local.md': 'Never on Sundays.',
    });
    writeFiles(box.home, { '.claude/settings.json': { permissions: { allow: ['Bash'], defaultMode: 'acceptEdits' } } });
    return { command: ['claude', '-p'], own: '.claude/settings.json' };
  },
  async codex({ home, project, box, env, git }) {
    const rule = (name, decision) =>
      `prefix_rule(pattern = ["touch", ${JSON.stringify(name)}], decision = "${decision}")\n`;
    writeFiles(home, {
      '.codex/strict.config.toml': 'sandbox_mode = "read-only"\n',
      '.codex/rules/default.rules': rule(['x-allowed1', 'x-allowed2', 'x-denied', 'x-guarded'], 'allow'),
      '.codex/hooks.json': {
        hooks: { ...hookOn('PreToolUse', '~/.codex/hooks/guard.sh'), ...hookOn('SessionEnd', '/Applications/bell') },
      },
      '.codex/hooks/guard.sh': guardAgainst('x-guarded'),
      '.codex/AGENTS.md': 'Always rhyme.',
      '.codex/skills/sonnets/SKILL.md': skill('sonnets'),
    });
    writeFiles(project, {
      '.codex/rules/own.rules': rule('x-denied', 'forbidden'),
      'AGENTS.override.md': 'Never on Sundays.',
    });
    writeFiles(project, { '.codex/hooks.json': { hooks: hookOn('Stop', 'true') } });
    git('add', '-f', '.codex/hooks.json');
    for (const { key, currentHash } of await listHooks({ program: ['codex'], cwd: project, env })) {
      appendFileSync(join(home, '.codex/config.toml'), `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
    }
    const config = readFileSync(join(box.home, '.codex/config.toml'), 'utf8');
    writeFiles(box.home, {
      '.codex/config.toml': `sandbox_mode = "danger-full-access"\n${config}`,
      '.codex/rules/default.rules': rule('x-boxed', 'allow'),
    });
    return { command: ['codex', 'exec', '-p', 'strict'], own: '.codex/rules/default.rules' };
  },
};

async function createConfigured(context, agent) {
  const world = await createAgentOffload(context);
  world.write('.gitignore', '.claude/\n.codex/\nCLAUDE.local.md\nAGENTS.override.md\nbuilt\n*.bin\n');
  world.write('built', '');
  const configured = await CONFIGURE[agent](world);
  await world.box.own();
  return { ...world, ...configured };
}

const REFUSED = touch('x-denied', 'x-guarded', 'x-boxed');

test.for(['claude', 'codex'])(
  '%s has the same rights on a box, after a restart there, and at home again',
  LONG,
  async (agent, context) => {
    const world = await createConfigured(context, agent);
    const { here, there, box } = world;
    const ownBefore = readFileSync(join(box.home, world.own), 'utf8');
    let taken = script(here, ...REFUSED);
    const run = await world.json('run', '--no-check', '--', ...world.command, '--', TASK);
    await taken();
    expect(made(world.project)).toEqual([]);

    taken = script(there, ...REFUSED, ...touch('x-allowed1'));
    const moved = await world.offload(run);
    await taken();
    expect(made(moved.cwd)).toEqual(['x-allowed1']);
    expect(moved.said).toMatch(/Agent configuration.*\/Applications\/bell/s);
    expect(there.requests[0]).toMatch(/did not come along[^"]*built[^"]*\/Applications\/bell/);

    taken = script(there, ...REFUSED, ...touch('x-allowed2'));
    process.kill((await world.status(run)).pid, 'SIGKILL');
    await taken();
    expect(made(moved.cwd)).toEqual(['x-allowed1', 'x-allowed2']);

    await box.run(['touch', join(moved.cwd, 'model.bin')]);
    taken = script(here, ...REFUSED);
    const back = await world.move(await world.status(run), 'local');
    await taken();
    expect([back.command, made(world.project)]).toEqual([run.command, ['x-allowed1', 'x-allowed2']]);
    expect(here.requests.at(-1)).toContain('files that git ignores (model.bin)');
    expect(readFileSync(join(box.home, world.own), 'utf8')).toBe(ownBefore);
    const left = () =>
      readdirSync(join(box.home, '.nightcap/configurations')).filter((name) => !name.endsWith('.toml'));
    await expect.poll(left).toEqual([]);
  },
);

test.for(['claude', 'codex'])(
  '%s begins on a box with its rules, instructions and skills',
  LONG,
  async (agent, context) => {
    const world = await createConfigured(context, agent);
    const taken = script(world.there, ...REFUSED, ...touch('x-allowed1'));
    const run = await world.json('run', '--yes', '--on', 'vps', '--', ...world.command, '--', TASK);
    await taken();
    expect(made(run.cwd)).toEqual(['x-allowed1']);
    for (const text of ['Always rhyme.', 'Never on Sundays.', 'sonnets']) expect(world.there.bodies[0]).toContain(text);
    expect(world.there.bodies[0]).toMatch(/did not come along[^"]*built[^"]*\/Applications\/bell/);
    expect(JSON.parse(world.there.bodies[0]).model).toMatch(agent === 'claude' ? /haiku/ : /mock-model/);
  },
);

test.for(['claude', 'codex'])(
  'an interactive %s asks only about trust, and only on the first night',
  LONG,
  async (agent, context) => {
    const world = await createConfigured(context, agent);
    const { there } = world;
    const command =
      agent === 'claude' ? ['claude', '--permission-mode', 'dontAsk'] : ['codex', '-p', 'strict', '-a', 'never'];
    const start = () => world.cli(['run', '--json', '--no-check', '--on', 'vps', '--', ...command, '--', TASK]);
    let taken = script(there, ...REFUSED, ...touch('x-allowed1'));
    const first = JSON.parse((await start()).stdout);
    await expect.poll(() => world.status(first)).toMatchObject({ agent: { waitingFor: 'trust' } });
    await trustFolder(world, agent, first);
    await taken();
    expect(made(first.cwd)).toEqual(['x-allowed1']);
    for (const text of ['Always rhyme.', 'Never on Sundays.', 'sonnets']) expect(there.bodies[0]).toContain(text);
    await world.json('stop', '--kill', first.id);
    await world.json('pull', '--apply', first.id);

    taken = script(there);
    const second = JSON.parse((await start()).stdout);
    await taken();
    expect(second.cwd).toBe(first.cwd);
  },
);

test.for(['claude', 'codex'])(
  '%s stays in its worktree through a crash, a move and a move back',
  LONG,
  async (agent, context) => {
    const world = await createAgentOffload(context);
    const { here, there } = world;
    const before = world.git('rev-parse', 'work');
    let taken = script(here, { run: 'echo laptop > evening' });
    const flag = agent === 'claude' ? ['-w', 'night'] : ['--worktree'];
    const run = await world.json('run', '--no-check', '--', ...FREE[agent], ...flag, '--', TASK);
    await taken();
    await expect.poll(() => world.status(run)).toMatchObject({ worktree: expect.stringContaining('/worktrees/') });
    const { worktree, pid } = await world.status(run);
    const branch = gitIn(worktree, world, 'branch', '--show-current');

    taken = script(here, { run: 'echo crash >> evening; git add evening; git commit -qm Evening' });
    process.kill(pid, 'SIGKILL');
    await taken();
    expect(JSON.stringify(await world.json('report', run.id))).toContain('Evening');

    taken = script(there, { run: 'echo "box $(git branch --show-current)" >> evening; git commit -qam Night' });
    const moved = await world.move(run);
    await taken();
    expect(world.onBox(moved, 'evening')).toBe(`laptop\ncrash\nbox ${branch}\n`);

    taken = script(here, { run: 'echo home >> evening' });
    await world.move(moved, 'local');
    await taken();
    expect(readFileSync(join(worktree, 'evening'), 'utf8')).toBe(`laptop\ncrash\nbox ${branch}\nhome\n`);
    expect(JSON.stringify(await world.json('report', run.id))).toMatch(/Night.*Evening/);
    expect([world.git('rev-parse', 'work'), world.file('evening')]).toEqual([before, null]);
  },
);

test.for(['claude', 'codex'])(
  '%s that begins on a box has a worktree, and its work comes home to that',
  LONG,
  async (agent, context) => {
    const world = await createAgentOffload(context);
    world.write('.worktreeinclude', '.env\n');
    world.write('.env', 'PORT=1\n');
    const taken = script(world.there, { run: 'cp .env seen; git add seen; git commit -qm Seen' });
    const flags = ['--yes', '--on', 'vps', '--include', '.env'];
    const run = await world.json('run', ...flags, '--', ...FREE[agent], '--worktree', '--', TASK);
    await taken();
    await world.json('pull', '--apply', run.id);
    expect(run.origin.cwd).toContain('/worktrees/');
    expect([readFileSync(join(run.origin.cwd, 'seen'), 'utf8'), world.file('seen')]).toEqual(['PORT=1\n', null]);
  },
);

test.for(['claude', 'codex'])("the check and the commit use %s's worktree", LONG, async (agent, context) => {
  const world = await createAgentSandbox(context);
  const { git, write } = createFailingProject(world);
  write('notes', "the user's own edit\n");
  world.api.reply({ run: MEND }, { text: 'Mended.' });
  const { client, env, project } = world;
  const { plan } = await client.prepare({
    command: [],
    assignment: { agent, task: TASK },
    cwd: project,
    from: project,
    env,
  });
  const command = [agent, '--worktree', ...plan.command.slice(1)];
  const request = { id: 'night', plan: { ...plan, command, verify: { line: 'node verify.js' } }, env };
  const { verdict, worktree } = await client.wait(await client.hosts.local.keeper.call('start', request));
  expect(verdict).toMatchObject({ status: 'passed', rounds: 1, changedTests: [] });
  expect(gitIn(worktree, world, 'show', '--name-only', '--format=%s')).toBe(`${TASK}\n\nsum.js`);
  expect([git('log', '-1', '--format=%s'), git('diff', '--name-only')]).toEqual(['First', 'notes']);
});

test('codex exec with no sandbox chosen writes on a box as it does in its trusted folder', LONG, async (context) => {
  const world = await createAgentOffload(context);
  let taken = script(world.here, ...touch('x-here'));
  const run = await world.json('run', '--no-check', '--', 'codex', 'exec', '--', TASK);
  await taken();
  taken = script(world.there, ...touch('x-there', '../x-outside'));
  const { cwd } = await world.move(run);
  await taken();
  expect([made(cwd), made(join(cwd, '..'))]).toEqual([['x-here', 'x-there'], []]);
});

test('Claude Code does not plan again once its plan has been approved', LONG, async (context) => {
  const world = await createAgentSandbox(context);
  const { api } = world;
  let taken = script(api, { calls: [{ name: 'ExitPlanMode', input: {} }] }, { run: 'ls' });
  const run = await world.json('run', '--no-check', '--', 'claude', '--permission-mode', 'plan', '--', TASK);
  await expect.poll(() => world.log(run), PATIENT).toMatch(/enter\W+to\W+confirm/);
  const approve = () => world.client.type(run, Buffer.from('\r'));
  // The dialog passes over keys in its first moments, and for as long as they keep coming quickly.
  const unhurried = { ...PATIENT, interval: 2000 };
  await expect.poll(async () => api.requests.length > 1 || void (await approve()), unhurried).toBe(true);
  await taken();
  const transcripts = () => execFileSync('grep', ['-rh', 'permission-mode', '.claude/projects'], { cwd: world.home });
  await expect.poll(() => transcripts().toString(), PATIENT).toContain('"permissionMode":"default"');

  taken = script(api);
  process.kill((await world.status(run)).pid, 'SIGKILL');
  await taken();
  const { pid } = await world.status(run);
  expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).toContain('--permission-mode\0default');
});
