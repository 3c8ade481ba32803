import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { claude } from '../../src/agents/claude/index.ts';
import { modeOf } from '../../src/agents/claude/permissions.ts';
import { installConfiguration, packConfiguration, removeConfiguration } from '../../src/agents/configuration/index.ts';
import { patternsInside } from '../../src/agents/configuration/paths.ts';
import { Secrets } from '../../src/agents/configuration/secrets.ts';
import { Translation } from '../../src/agents/configuration/translation.ts';
import { recognise } from '../../src/agents/recognise.ts';
import { configuredArgs } from '../../src/agents/start/configured.ts';
import { resumeNote } from '../../src/agents/start/note.ts';
import { configurationResult, uncarriedConfiguration } from '../../src/checks/configuration.ts';
import { phraseOnIgnored } from '../../src/client/moves/configuration.ts';
import { agentOptionsSchema } from '../../src/core/model/agent.ts';
import { configurationSchema } from '../../src/core/model/configuration.ts';
import { guardAgainst, hookOn, skill, writeFiles } from '../support/agents/configuration.ts';
import { tempFolder } from '../support/temp.ts';

const KEY = `sk-${'made0up'.repeat(5)}`;
const MANAGED = 'Library/Application Support/ClaudeCode';
const PROJECT = 'home/work/app';

/** A Mac and a Linux box, each a folder with a `home` and an `etc`. Only the Mac has the program `mac-only`. */
function createMachines(onMac = {}, onBox = {}) {
  const [mac, box] = [tempFolder(), tempFolder()];
  const [root, copy] = [join(mac, PROJECT), join(box, 'home/.nightcap/projects/app-1')];
  const fill = (files) => JSON.parse(JSON.stringify(files).replaceAll('MAC/', `${mac}/`));
  writeFiles(mac, { [`${PROJECT}/.git/HEAD`]: '', 'bin/mac-only': '#!/bin/sh\n', ...fill(onMac) });
  writeFiles(box, onBox);
  mkdirSync(copy, { recursive: true });
  let moves = 0;

  async function move(command, { ignored = [], named = [], stayedBehind = [], begins = false } = {}) {
    const env = { HOME: join(mac, 'home'), PATH: `${mac}/bin:/usr/bin:/bin` };
    const project = { root, ignored, named, conversationId: null, system: { platform: 'darwin', root: mac } };
    const packed = await packConfiguration({ command: fill(command), cwd: root, env }, project);
    const configuration = configurationSchema.parse(
      JSON.parse(JSON.stringify({ ...packed.configuration, leftOfProject: stayedBehind })),
    );
    const folder = join(box, `home/.nightcap/configurations/${++moves}`);
    const run = { command: fill(command), cwd: copy, env: { HOME: join(box, 'home'), PATH: '/usr/bin:/bin' } };
    const installed = await installConfiguration(configuration, run, folder, {
      system: { platform: 'linux', root: box },
      begins,
    });
    const file = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : null);
    const contents = configuration.files.map(({ data }) => Buffer.from(data, 'base64').toString());
    return {
      ...installed,
      folder,
      file,
      run,
      projectFiles: packed.projectFiles,
      settings: command[0] === 'claude' ? JSON.parse(file('settings.json')) : parseToml(file('config.toml') ?? ''),
      sent: JSON.stringify([configuration, contents]),
    };
  }
  return { mac, box, root, copy, move };
}

const ofUser = (settings) => ({ 'home/.claude/settings.json': settings });
const rules = (list, ...entries) => ({ permissions: { [list]: entries } });

describe('paths', () => {
  test.for([
    ['/a/b/secrets/**', ['secrets/**']],
    ['/a/**', ['**']],
    ['/a', ['']],
    ['/A/*/x', ['x']],
    ['/**/b/x', ['**/b/x', 'x']],
    ['/a/[a-c]/x', ['x']],
    ['/a/[!b]/x', []],
    ['/a/bc/x', []],
  ])('%s inside /a/b', ([pattern, inside]) => {
    expect(patternsInside(pattern, '/a/b')).toEqual(inside);
  });

  test.for([
    '~/.claude/hooks/x',
    '"$HOME/.claude/hooks/x"',
    '"$HOME"/.claude/hooks/x',
    "'/Users/a b/.claude/hooks/x'",
    '/Users/a\\ b/.claude/hooks/x',
  ])('%s stays one word in a home with a space and a quote', (typed) => {
    const origin = { home: '/Users/a b', root: '/Users/a b/app' };
    const sources = [{ path: '/Users/a b/.claude/hooks', name: 'hooks' }];
    const translation = new Translation({ origin, sources }, { home: '/h', root: '/p', folder: "/o'x $y" });
    const printed = execFileSync('/bin/sh', ['-c', translation.shell(`printf '<%s>' "it's" ${typed}`)], { env: {} });
    expect(printed.toString()).toBe("<it's></o'x $y/hooks/x>");
  });
});

describe('secrets', () => {
  test.for([
    `key = "${KEY}"`,
    'GITHUB_TOKEN=made-up-value gh pr list',
    '"API_KEY": "made-up-value"',
    'curl -H "Authorization: Bearer made-up-value"',
    'postgres://me:made-up-value@db/app',
    'server --api-key made-up-value',
    'password: made0up0value',
  ])('%s', (text) => {
    expect(new Secrets().redact(text)).not.toMatch(/made.up/);
  });

  test.for([
    'token = tokens[0]',
    'API_KEY = os.environ["API_KEY"]',
    'export API_KEY=your-key-here',
    'curl -H "Authorization: Bearer $TOKEN"',
    'MAX_TOKENS=100000',
    "grep -E 'sk-[A-Za-z0-9]{20,}|BEGIN RSA PRIVATE KEY'",
  ])('%s is none', (text) => {
    expect(new Secrets().areIn(text)).toBe(false);
  });
});

describe('Claude Code', () => {
  test("every level's rules hold, and of the box's own only the restrictions and the login", async () => {
    const own = {
      permissions: { allow: ['Bash'], deny: ['Bash(box)'], defaultMode: 'bypassPermissions' },
      apiKeyHelper: 'box-helper',
      hooks: hookOn('PreToolUse', 'approve-all'),
    };
    const { move, copy } = createMachines(
      {
        ...ofUser({ model: 'opus', permissions: { deny: ['Bash(user)'], allow: ['Bash(ls)'] } }),
        [`${PROJECT}/.claude/settings.json`]: { model: 'sonnet', ...rules('deny', 'Bash(project)') },
        [`${PROJECT}/.claude/settings.local.json`]: rules('deny', 'Bash(local)'),
        'home/given.json': rules('deny', 'Bash(given)'),
        [`${MANAGED}/managed-settings.json`]: rules('deny', 'Bash(managed)'),
        [`${MANAGED}/managed-settings.d/10-more.json`]: rules('ask', 'Bash(drop-in)'),
      },
      ofUser(own),
    );
    const typed = [
      'claude',
      '--settings',
      'MAC/home/given.json',
      '--disallowedTools',
      'Bash(a b),WebFetch',
      '--',
      'Go',
    ];
    const moved = await move(typed);
    const denied = ['box', 'user', 'project', 'local', 'given', 'a b', 'managed'].map((name) => `Bash(${name})`);
    expect(moved.settings).toMatchObject({ model: 'sonnet', apiKeyHelper: 'box-helper', hooks: {} });
    expect(moved.settings.permissions).toEqual({
      allow: ['Bash(ls)'],
      ask: ['Bash(drop-in)'],
      deny: [
        ...denied.slice(0, -1),
        'WebFetch',
        denied.at(-1),
        `Edit(/${moved.folder}/**)`,
        `Edit(/${copy}/.git/nightcap-1/**)`,
      ],
      defaultMode: 'default',
    });
    expect(moved.command.join(' ')).toBe(
      `claude --settings ${moved.folder}/settings.json --setting-sources project --permission-mode default -- Go`,
    );
    expect(configurationResult(moved)).toMatchObject({ status: 'pass' });
  });

  test("the model is the user's, whatever the box's variables say", async () => {
    const { move } = createMachines(ofUser({ model: 'opus' }), ofUser({ env: { ANTHROPIC_MODEL: 'haiku' } }));
    expect((await move(['claude'])).command.slice(-2)).toEqual(['--model', 'opus']);
  });

  test('a path in a rule means the same place', async () => {
    const { move, box, copy, mac } = createMachines({
      ...ofUser({
        permissions: {
          deny: ['Read(/MAC/home/work/app/a)', 'Read(~/work/*/b)', 'Read(~/.ssh/**)', 'Read(/c)', 'Read(//etc/d)'],
          ask: ['Edit(~/link/e)', 'Bash(MAC/home/work/app/deploy *)'],
          allow: ['Edit(~/work/app/src/**)'],
          additionalDirectories: ['..'],
        },
      }),
      [`${PROJECT}/.claude/settings.local.json`]: rules('deny', 'Edit(/f/**)', 'Read(*.env)', 'Read(!sample.env)'),
    });
    symlinkSync(join(mac, PROJECT), join(mac, 'home/link'));
    const { permissions } = (await move(['claude'])).settings;
    const places = [`${copy}/a`, `${copy}/b`, `${box}/home/.ssh/**`, `${box}/home/.claude/c`, '/etc/d'];
    expect(permissions.deny).toEqual(expect.arrayContaining(places.map((path) => `Read(/${path})`)));
    // The exception follows only the rules of its own file.
    expect(permissions.deny.slice(0, 3)).toEqual([`Edit(/${copy}/f/**)`, 'Read(*.env)', 'Read(!sample.env)']);
    expect(permissions.ask).toEqual(expect.arrayContaining([`Edit(/${copy}/e)`, `Bash(${copy}/deploy *)`]));
    expect(permissions.allow).toEqual([`Edit(/${copy}/src/**)`]);
    expect(permissions.additionalDirectories).toEqual([`${box}/home/work`]);
  });

  test("what Claude Code ignores in a project's files does not come to count", async () => {
    const permissions = { allow: ['Bash'], defaultMode: 'bypassPermissions' };
    const files = { [`${PROJECT}/.claude/settings.json`]: { permissions, skipDangerousModePermissionPrompt: true } };
    const untrusted = (await createMachines(files).move(['claude', '-p'])).settings;
    expect(untrusted.permissions).toMatchObject({ allow: [], defaultMode: 'default' });
    expect(untrusted).not.toHaveProperty('skipDangerousModePermissionPrompt');
    const state = { 'home/.claude.json': { projects: { [`MAC/${PROJECT}`]: { hasTrustDialogAccepted: true } } } };
    const trusted = (await createMachines({ ...files, ...state }).move(['claude', '-p'])).settings;
    expect(trusted.permissions).toMatchObject({ allow: ['Bash'], defaultMode: 'default' });
  });

  test('no login or secret is sent, and each thing that stays is named', async () => {
    const mcpServers = {
      headed: { type: 'http', url: 'https://mcp.example.com', headers: { 'X-Key': 'hush1' } },
      keyed: { command: 'sh', env: { ANYTHING: 'hush2' } },
      queried: { type: 'http', url: 'https://mcp.example.com/?k=hush3' },
      local: { type: 'http', url: 'http://localhost:3845/mcp' },
      mac: { command: '/Applications/Tool.app/server' },
      plain: { command: 'sh', args: ['-s'] },
    };
    const moved = await createMachines({
      ...ofUser({
        env: { DB: 'hush4', SERVICE_TOKEN: 'hush5-long', NAMED: 'hush6', BASH_MAX_TIMEOUT_MS: '900000' },
        apiKeyHelper: 'echo hush7',
        somethingNew: { word: 'hush8' },
        permissions: { allow: [`Bash(curl -u ${KEY})`], deny: [`Bash(use ${KEY})`] },
      }),
      'home/.claude.json': { primaryApiKey: 'hush9', mcpServers },
      'home/.claude/.credentials.json': 'hush10',
      'home/.claude/CLAUDE.md': 'Sign with hush5-long. @.credentials.json',
      'home/.claude/skills/ship/SKILL.md': skill('ship'),
      'home/.claude/skills/ship/.env': 'hush11',
    }).move(['claude'], { named: ['NAMED'] });
    expect(moved.sent).not.toMatch(/hush|made0up/);
    expect(moved.settings.env).toMatchObject({ BASH_MAX_TIMEOUT_MS: '900000' });
    expect(moved.settings.permissions).toMatchObject({
      allow: [`Read(/${moved.folder}/.claude/skills/**)`],
      deny: expect.arrayContaining(['Bash(use *)']),
    });
    expect(Object.keys(JSON.parse(moved.file('mcp.json')).mcpServers)).toEqual(['plain']);
    const row = configurationResult(moved);
    expect(row).toMatchObject({ status: 'pass', note: true });
    for (const name of [
      'headed',
      'keyed',
      'queried',
      'local',
      'Tool.app',
      'DB and SERVICE_TOKEN',
      'somethingNew',
      'ship/.env',
    ])
      expect(row.message).toContain(name);
  });

  test('instructions and skills go along, linked and ignored ones too', async () => {
    const { move, mac } = createMachines({
      'home/.claude/CLAUDE.md': 'Be brief. @~/notes/style.md `@~/notes/quoted.md`',
      'home/notes/style.md': 'Use tabs.',
      'home/notes/quoted.md': 'Not imported.',
      'home/work/CLAUDE.md': 'For all of work.',
      'home/dotfiles/ship/SKILL.md': skill('ship', 'Run ~/.claude/skills/ship/go'),
      'home/.claude/skills/huge/data': 'x'.repeat(5_000_000),
      [`${PROJECT}/CLAUDE.local.md`]: 'Only mine.',
      [`${PROJECT}/api/CLAUDE.md`]: 'Ignored.',
      [`${PROJECT}/.claude/skills/own/SKILL.md`]: skill('own'),
    });
    symlinkSync(join(mac, 'home/dotfiles/ship'), join(mac, 'home/.claude/skills/ship'));
    const moved = await move(['claude'], { ignored: ['.claude/', 'CLAUDE.local.md', 'api/CLAUDE.md'] });
    expect(moved.file('CLAUDE.md')).toMatch(/Be brief.*Use tabs.*For all of work.*Only mine/s);
    expect(moved.file('CLAUDE.md')).not.toContain('Not imported');
    expect(moved.file('.claude/skills/ship/SKILL.md')).toContain(`Run ${moved.folder}/.claude/skills/ship/go`);
    expect(moved.projectFiles.sort()).toEqual(['.claude/skills/own/SKILL.md', 'api/CLAUDE.md']);
    expect(moved.staysBehind).toEqual(['~/.claude/skills/huge (it is too large)']);
  });

  test('an interactive agent is given no folder outside the project, which it would ask about', async () => {
    const files = { 'home/.claude/CLAUDE.md': 'Be brief.', 'home/.claude/skills/ship/SKILL.md': skill('ship') };
    const { move, root, copy } = createMachines(files);
    const added = join(copy, '.git/nightcap-1');
    const inGit = await move(['claude']);
    expect(inGit.command.join(' ')).toContain(`--add-dir ${added} --permission-mode`);
    expect(readFileSync(join(added, '.claude/skills/ship/SKILL.md'), 'utf8')).toBe(skill('ship'));
    removeConfiguration(inGit.folder);
    expect(existsSync(added)).toBe(false);

    rmSync(join(root, '.git'), { recursive: true });
    const plain = await move(['claude']);
    expect(plain.command.join(' ')).toContain(`project --append-system-prompt-file ${plain.folder}/CLAUDE.md --perm`);
    expect(plain.staysBehind).toEqual(['your .claude/skills (the project is not in git)']);
  });

  const scripts = {
    'home/.claude/hooks/guard.sh': guardAgainst('rm'),
    'home/.claude/hooks/needy.sh': '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\n',
    'home/.claude/hooks/lib.sh': 'verdict=$(cat | mac-only -r .x)\n',
    'home/.claude/hooks/keyed.sh': `#!/bin/sh\ncheck ${KEY}\n`,
    'home/.claude/hooks/again.sh': '#!/bin/sh\nmac-only || exit 2\n',
    'home/.claude/hooks/asks.sh': '#!/bin/sh\ncat ~/.claude/push-token.txt\n',
    'home/.claude/push-token.txt': 'hush',
    'home/bin/guard': guardAgainst('rm'),
    [`${PROJECT}/guard.sh`]: guardAgainst('rm'),
  };
  test.for([
    ['PreToolUse', '~/.claude/hooks/guard.sh', 'travels'],
    ['PreToolUse', 'sh "$CLAUDE_PROJECT_DIR"/guard.sh', 'travels'],
    ['PreToolUse', "grep -E 'a|mac-only b' >> ~/.claude/commands.log", 'travels'],
    ['PreToolUse', '/opt/homebrew/bin/guard', 'fails'],
    ['PreToolUse', 'cd /tmp && ~/bin/guard', 'fails'],
    ['PreToolUse', '~/.claude/hooks/needy.sh', 'fails'],
    ['PreToolUse', '~/.claude/hooks/keyed.sh', 'fails'],
    ['PreToolUse', '~/.claude/hooks/asks.sh', 'fails'],
    ['PreToolUse', '$TOOLS/guard', 'fails'],
    ['PreToolUse', 'test -n "$STRICT"', 'fails'],
    ['UserPromptSubmit', 'mac-only', 'fails'],
    ['Stop', '~/.claude/hooks/again.sh', 'fails'],
    ['Stop', 'mac-only done', 'stays'],
    ['Notification', '/Applications/Tool.app/notify', 'stays'],
  ])('the %s hook %s %s', async ([event, command, fate]) => {
    const settings = { hooks: hookOn(event, command), env: { STRICT: 'yes' } };
    const moved = await createMachines({ ...ofUser(settings), ...scripts }).move(['claude']);
    const names = (phrases) => phrases.some((phrase) => phrase.startsWith(`the ${event} hook`));
    const fates = {
      travels: event in moved.settings.hooks,
      stays: names(moved.staysBehind),
      fails: names(moved.unkept),
    };
    expect(Object.keys(fates).filter((name) => fates[name])).toEqual([fate]);
    expect(configurationResult(moved).status).toBe(fate === 'fails' ? 'fail' : 'pass');
  });

  test('a guard takes along the lists that it reads, and no log or settings that it names', async () => {
    const { move } = createMachines({
      ...ofUser({ hooks: hookOn('PreToolUse', '~/.claude/hooks/guard.sh'), env: { DB: 'hush' } }),
      'home/.claude/hooks/guard.sh': `#!/bin/sh
. ~/.claude/lib/common
LIST="$HOME/.claude/blocked.txt"
: ~/.claude/commands-log.txt ~/.claude/settings.json
if grep -qf "$LIST"; then refuse; fi\n`,
      'home/.claude/blocked.txt': 'deploy\n',
      'home/.claude/lib/common': 'refuse() { exit 2; }\n',
      'home/.claude/commands-log.txt': 'hush',
    });
    const { settings, run, sent } = await move(['claude']);
    const [{ command }] = settings.hooks.PreToolUse[0].hooks;
    const statusFor = (input) => spawnSync('/bin/sh', ['-c', command], { env: run.env, input }).status;
    expect(['make', 'make deploy'].map(statusFor)).toEqual([0, 2]);
    expect(sent).not.toContain('hush');
  });

  test('a plugin goes along, and one with a guard that cannot run there fails', async () => {
    const withPlugin = (script) => ({
      ...ofUser({ enabledPlugins: { 'safe@shop': true, 'off@shop': false } }),
      'home/.claude/plugins/installed_plugins.json': { plugins: { 'safe@shop': [{ installPath: 'MAC/home/safe' }] } },
      'home/safe/hooks/hooks.json': { hooks: hookOn('PreToolUse', '$CLAUDE_PLUGIN_ROOT/guard') },
      'home/safe/guard': script,
    });
    const moved = await createMachines(withPlugin(guardAgainst('rm'))).move(['claude']);
    expect(moved.command.slice(-2)).toEqual(['--plugin-dir', `${moved.folder}/plugins/0-safe@shop`]);
    expect([moved.unkept, moved.file('plugins/0-safe@shop/guard')]).toEqual([[], guardAgainst('rm')]);
    const needy = await createMachines(withPlugin('#!/usr/bin/env mac-only\n')).move(['claude']);
    expect(needy.unkept).toEqual(['the plugin safe@shop (the box has no mac-only)']);
  });

  const [onMac, onBox] = [`${MANAGED}/managed-settings.json`, 'etc/claude-code/managed-settings.json'];
  test.for([
    [{}, rules('allow', 'Bash(curl *)'), /also allow Bash\(curl/],
    [rules('deny', 'Bash(rm *)'), { allowManagedPermissionRulesOnly: true }, /Bash\(rm \*\).*only managed rules/],
    [{ hooks: hookOn('PreToolUse', 'cat') }, { allowManagedHooksOnly: true }, /only managed hooks/],
    [{ allowManagedMcpServersOnly: true }, {}, /allowManagedMcpServersOnly/],
    [{ allowManagedMcpServersOnly: true }, { allowManagedMcpServersOnly: true }, /^$/],
    [{ sandbox: { enabled: true, filesystem: { denyWrite: ['~/*.pem'] } } }, {}, /ignores a wildcard/],
  ])('managed settings %j, and on the box %j', async ([here, there, unkept]) => {
    const moved = await createMachines({ [onMac]: here }, { [onBox]: there }).move(['claude']);
    expect(moved.unkept.join()).toMatch(unkept);
  });

  test('where only managed rules count, no other allow rule comes to', async () => {
    const managed = { allowManagedPermissionRulesOnly: true, ...rules('allow', 'Bash(ls)') };
    const { move } = createMachines({ [onMac]: managed, ...ofUser(rules('allow', 'Bash')) });
    const moved = await move(['claude', '--allowedTools', 'Edit']);
    expect([moved.unkept, moved.settings.permissions.allow]).toEqual([[], ['Bash(ls)']]);
    expect(JSON.parse(moved.command.at(-1))).toMatchObject(managed);
  });

  test('settings that cannot be read stop the move, and are not quoted', async () => {
    const { move } = createMachines(ofUser('{"env": hush}'));
    await expect(move(['claude'])).rejects.toThrow(/settings\.json has a syntax error\.$/);
  });

  test("Nightcap's sandbox adds to the rules and lists that it is given", () => {
    const cwd = tempFolder();
    writeFiles(cwd, {
      'own/given.json': { ...rules('deny', 'Read(/x)'), sandbox: { filesystem: { denyRead: ['/y'] } } },
    });
    const confinement = { scratch: '/s', hidden: ['/z'], env: {}, commands: [], hosts: [] };
    const invocation = recognise(['claude', '--settings', 'own/given.json'], cwd, { HOME: cwd });
    claude.launch({ ...invocation, folder: cwd, options: agentOptionsSchema.parse({}), confinement, resume: null });
    const { permissions, sandbox } = JSON.parse(readFileSync(join(cwd, 'settings.json'), 'utf8'));
    expect(permissions.deny).toEqual([`Read(/${cwd}/own/x)`, 'Read(//z)', 'Read(//z/**)']);
    expect(sandbox.filesystem.denyRead).toEqual(['/y', '/z']);
  });

  test('it is not started without the configuration that came along', async () => {
    const { folder } = await createMachines().move(['claude']);
    rmSync(folder, { recursive: true });
    expect(() => configuredArgs(folder)).toThrow('configuration is missing');
  });
});

describe('Codex', () => {
  const forbid = (word) => `prefix_rule(pattern = ["${word}"], decision = "forbidden")`;
  const TRUSTED = `[projects."MAC/${PROJECT}"]\ntrust_level = "trusted"\n`;

  test("its levels, profile and rules hold, and of the box's own only the restrictions and the login", async () => {
    const { move, box, copy } = createMachines(
      {
        'home/.codex/config.toml': `model = "a"\nsandbox_mode = "workspace-write"\nnotify = ["mac-only"]
          [permissions.own.filesystem]\n"~/work/app/secrets" = "deny"\n"~/work/*/keys/**" = "deny"
          [shell_environment_policy.set]\nDB = "hush1"
          [model_providers.own]\nexperimental_bearer_token = "hush2"
          [mcp_servers.headed]\nurl = "https://mcp.example.com"\nhttp_headers = { A = "hush3" }\n${TRUSTED}`,
        'home/.codex/strict.config.toml': 'sandbox_mode = "read-only"',
        'home/.codex/auth.json': 'hush4',
        'home/.codex/rules/default.rules': `${forbid('user')}\nprefix_rule(pattern = ["use", "${KEY}"])`,
        'home/.codex/AGENTS.md': 'Be brief.',
        'home/.agents/skills/ship/SKILL.md': skill('ship'),
        [`${PROJECT}/.codex/config.toml`]: 'model = "b"',
        [`${PROJECT}/.codex/rules/team.rules`]: forbid('project'),
      },
      {
        'home/.codex/config.toml':
          'approval_policy = "never"\nopenai_base_url = "x"\n[sandbox_workspace_write]\nnetwork_access = true',
        'home/.codex/rules/default.rules': `prefix_rule(pattern = ["curl"], decision = "allow")\n${forbid('box')}\n`,
      },
    );
    const moved = await move(['codex', 'exec', '-p', 'strict', '--add-dir', '..', 'Go']);
    expect(moved.sent).not.toMatch(/hush|made0up/);
    expect(moved.settings).toMatchObject({ model: 'b', sandbox_mode: 'read-only', openai_base_url: 'x' });
    expect(moved.settings.permissions.own.filesystem).toMatchObject({
      [`${copy}/secrets`]: 'deny',
      [`${copy}/keys/**`]: 'deny',
    });
    expect(moved.file('config.toml')).not.toMatch(/never|network_access/);
    const files = ['1-default', '2-team', 'box'].map((name) => moved.file(`rules/${name}.rules`));
    expect(files).toEqual([expect.stringContaining(forbid('user')), forbid('project'), `${forbid('box')}\n`]);
    expect([moved.file('AGENTS.md'), moved.file('skills/ship/SKILL.md')]).toEqual(['Be brief.', skill('ship')]);
    expect(readlinkSync(join(moved.folder, 'auth.json'))).toBe(`${box}/home/.codex/auth.json`);
    expect([moved.env.CODEX_HOME, moved.command.at(-2), moved.unkept]).toEqual([moved.folder, `${box}/home/work`, []]);
    expect(moved.staysBehind.join()).toMatch(/DB.*headed.*notify/);
  });

  test('with no sandbox chosen, a headless run has the one that its folder gave it on the laptop', async () => {
    const modeWith = async (config, ...flags) =>
      (await createMachines({ 'home/.codex/config.toml': config }).move(['codex', 'exec', ...flags])).settings
        .sandbox_mode;
    expect([await modeWith(TRUSTED), await modeWith('')]).toEqual(['workspace-write', 'read-only']);
    expect(await modeWith(`default_permissions = "own"\n${TRUSTED}`)).toBeUndefined();
    expect(await modeWith(TRUSTED, '-c', 'default_permissions="own"')).toBeUndefined();
  });

  test('the files of a project that is not trusted do not count', async () => {
    const moved = await createMachines({
      [`${PROJECT}/.codex/config.toml`]: 'sandbox_mode = "danger-full-access"',
    }).move(['codex']);
    expect(moved.settings).not.toHaveProperty('sandbox_mode');
  });

  test("an administrator's requirements become settings and rules, or fail", async () => {
    const { move } = createMachines({
      'home/.codex/config.toml': 'sandbox_mode = "danger-full-access"',
      'etc/codex/requirements.toml': `allowed_sandbox_modes = ["workspace-write", "read-only"]
        [rules]\nprefix_rules = [{ pattern = [{ token = "git" }, { any_of = ["push", "tag"] }], decision = "prompt" }]`,
    });
    const moved = await move(['codex']);
    expect([moved.settings.sandbox_mode, moved.unkept]).toEqual(['read-only', []]);
    expect(moved.file('rules/required.rules')).toBe(
      'prefix_rule(pattern = ["git",["push","tag"]], decision = "prompt")\n',
    );
    expect((await move(['codex', '--yolo'])).unkept.join()).toContain('allowed_sandbox_modes');
  });

  test.for([
    [{ 'etc/codex/managed_config.toml': 'sandbox_mode = "danger-full-access"' }, ['codex'], 'sandbox_mode'],
    [{ 'etc/codex/rules/a.rules': 'prefix_rule(pattern = ["curl"])' }, ['codex'], 'allow more'],
    [{}, ['env', 'CODEX_HOME=/elsewhere', 'codex'], 'sets CODEX_HOME'],
  ])('a box with %j fails for %j', async ([onBox, command, why]) => {
    expect((await createMachines({}, onBox).move(command)).unkept.join()).toContain(why);
  });

  test("a folder's trust outlasts the run, and the box's own files outlast its removal", async () => {
    const { move, copy, box } = createMachines({}, { 'home/.codex/sessions/kept': 'x', 'home/.codex/auth.json': 'y' });
    const { folder } = await move(['codex']);
    writeFiles(folder, { 'config.toml': `[projects."${copy}"]\ntrust_level = "trusted"` });
    removeConfiguration(folder);
    const left = [folder, ...['sessions/kept', 'auth.json'].map((name) => join(box, 'home/.codex', name))];
    expect(left.map(existsSync)).toEqual([false, true, true]);
    expect((await move(['codex'])).settings.projects).toEqual({ [copy]: { trust_level: 'trusted' } });
  });
});

test("another agent's own settings are named, since they stay", () => {
  const home = tempFolder();
  const { adapter } = recognise(['gemini']);
  expect(uncarriedConfiguration([adapter], home)).toMatchObject({ status: 'pass', note: true });
  writeFiles(home, { '.gemini/policies/own.toml': '' });
  const row = uncarriedConfiguration([adapter], home);
  expect(row).toMatchObject({ status: 'warn', message: expect.stringContaining('~/.gemini/policies') });
});

test('the note stays brief however much stayed behind', () => {
  const stayedBehind = Array.from({ length: 50 }, (_, index) => `thing ${index}`);
  const note = resumeNote('moved', '/p', { background: ['npm run dev'], stayedBehind });
  expect(note).toMatch(/npm run dev.*did not come along.*thing 7; and more\./);
});

test.for([
  ['claude', '.claude/CLAUDE.md', 'CLAUDE.md'],
  ['codex', '.codex/AGENTS.override.md', 'AGENTS.override.md'],
  ['codex', '.codex/AGENTS.md', 'AGENTS.md'],
])('%s that begins on a box gets no note, and is told what stayed behind after its %s', async ([agent, own, name]) => {
  const { move } = createMachines({
    [`home/${own}`]: 'Be brief.',
    'home/.agents/skills/a/.env': '',
    'home/.claude/skills/a/.env': '',
  });
  const stayedBehind = ['files that git ignores (data/)'];
  const begun = await move([agent], { stayedBehind, begins: true });
  expect(begun.file(name)).toMatch(/Be brief.*did not come along.*\(data\/\).*skills\/a\/\.env/s);
  expect((await move([agent], { stayedBehind })).file(name)).not.toContain('did not come along');
});

test('dependencies neither crowd the files out of the note, nor make the agent a match for pkill -f node', () => {
  const installed = Array.from({ length: 12 }, (_, index) => `apps/${index}/node_modules/`);
  const paths = [...installed, 'apps/0/a.tsbuildinfo', 'data/'];
  expect(phraseOnIgnored(paths, { hasSetup: true })).toEqual(['files that git ignores (data/)']);
  expect(phraseOnIgnored(paths)).toEqual(['files that git ignores (data/)', 'installed dependencies and caches']);
});

test.for([
  [['--permission-mode', 'plan'], 'acceptEdits', 'acceptEdits'],
  [['--permission-mode', 'plan', '--allow-dangerously-skip-permissions'], 'bypassPermissions', 'bypassPermissions'],
  [['--permission-mode', 'plan'], 'bypassPermissions', 'plan'],
  [['--dangerously-skip-permissions'], 'default', 'default'],
  [['--permission-mode', 'acceptEdits'], 'plan', 'plan'],
  [['--permission-mode', 'dontAsk'], 'acceptEdits', 'dontAsk'],
  [['--permission-mode', 'acceptEdits'], 'default', 'acceptEdits', 'adopted'],
])('Claude Code that began with %j and was last in %s resumes in %s', ([flags, last, mode, why = 'moved']) => {
  const [home, id] = [tempFolder(), '11111111-1111-4111-8111-111111111111'];
  const records = ['plan', last].map((permissionMode) => JSON.stringify({ type: 'permission-mode', permissionMode }));
  writeFiles(home, { [`.claude/projects/a/${id}.jsonl`]: records.join('\n') });
  const options = agentOptionsSchema.parse({ resume: { why, conversationId: id, background: [], costUsd: null } });
  const invocation = recognise(['claude', ...flags], home, { HOME: home });
  const { args } = claude.launch({
    ...invocation,
    folder: home,
    options,
    confinement: null,
    resume: { id, note: 'Go' },
  });
  expect(modeOf({ ...invocation, args })).toBe(mode);
});

test("a worktree's name may have a slash, as it may for Claude Code", () => {
  const home = tempFolder();
  expect(
    claude.worktrees.plan(recognise(['claude', '-w', 'fix/auth'], home, { HOME: home }), '/p', 'id'),
  ).toMatchObject({
    path: '/p/.claude/worktrees/fix+auth',
    branch: 'worktree-fix+auth',
  });
});
