import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { proposalFor } from '../../src/client/project/proposal.ts';
import { suggestSetup } from '../../src/client/project/setup.ts';
import { NO_CHOICES } from '../../src/core/model/project.ts';
import { inspectWorkspace } from '../../src/sync/index.ts';
import { TEST_PATH, tempFolder } from '../support/temp.ts';

function folderWith(files) {
  const root = join(realpathSync(tempFolder()), 'my project');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return root;
}

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

test('the files to send are those that .worktreeinclude names and the likely ones, in every package', async () => {
  const root = folderWith({
    '.gitignore': '.env*\n!.env.example\nnode_modules\ndata/\nout/\n*.pem\n*.log\nconfig/*.*\n',
    '.worktreeinclude': '# Needed\n.env\ndata/\nout/seed.db\ncerts/\n!certs/old.pem\nnode_modules\nREADME\n*.txt\n',
    ...empty('README', 'notes.txt', 'debug.log', '.env', '.env.example', 'packages/api/package.json'),
    ...empty('packages/api/.env.local', 'packages/new ü/.env.test', 'packages/api/node_modules/dotenv/.env'),
    ...empty('data/a.csv', 'data/deep/b.csv', 'out/seed.db', 'out/big.bin', 'certs/dev.pem', 'certs/README'),
    ...empty('config/README', 'config/database.yml', 'config/dev.secret.exs', 'config/app.local.js', 'config/a.yml'),
    'lib/.gitignore': 'secrets.json\n',
    'lib/secrets.json': '',
  });
  const env = { HOME: tempFolder(), PATH: TEST_PATH };
  const script = `git init -q; (cd lib; git init -q; git add .; git -c user.name=T -c user.email=t@example.com commit -qm 1)
    git add README lib packages/api/package.json certs/README`;
  execFileSync('sh', ['-ec', script], { cwd: root, env, stdio: 'ignore' });

  const { listed, likelyNeeded } = await inspectWorkspace(join(root, 'packages/api'), { env, stateFolder: env.HOME });
  expect(new Set(listed)).toEqual(new Set(['.env', 'certs/dev.pem', 'data', 'out/seed.db']));
  expect(likelyNeeded).toEqual([
    '.env',
    'certs/dev.pem',
    'config/app.local.js',
    'config/database.yml',
    'config/dev.secret.exs',
    'data',
    'lib/secrets.json',
    'out/seed.db',
    'packages/api/.env.local',
    'packages/new ü/.env.test',
  ]);
});

const DEPENDS = { dependencies: { left: '1' } };
const conductor = (setup) => ({ 'conductor.json': { scripts: { setup } }, 'package-lock.json': '' });

test.each([
  [empty('README'), null],
  [{ 'package.json': { scripts: {} } }, null],
  [{ 'package.json': '{"depend' }, null],
  [{ 'package.json': DEPENDS }, 'npm install --no-package-lock'],
  [{ 'package.json': { ...DEPENDS, packageManager: 'pnpm@9.1.0' } }, 'pnpm install'],
  [empty('package-lock.json', 'examples/package-lock.json', 'web/package-lock.json'), 'npm ci'],
  [empty('package-lock.json', 'pnpm-lock.yaml'), 'pnpm install --frozen-lockfile'],
  [{ 'yarn.lock': '# yarn lockfile v1' }, 'yarn install --frozen-lockfile'],
  [{ 'yarn.lock': '__metadata:\n  version: 8' }, 'yarn install --immutable'],
  [{ 'uv.lock': '', 'pyproject.toml': '[tool.uv.workspace]' }, 'uv sync --frozen --all-packages'],
  [empty('requirements.txt', 'venv/pyvenv.cfg'), 'python3 -m venv venv && venv/bin/pip install -r requirements.txt'],
  [{ 'pyproject.toml': '[project]' }, 'python3 -m venv .venv && .venv/bin/pip install -e .'],
  [{ 'pyproject.toml': '[tool.ruff]' }, null],
  [{ 'package.json': { packageManager: 'npm@10.8.0' }, ...empty('yarn.lock', 'package-lock.json') }, 'npm ci'],
  [
    empty('requirements.txt', 'requirements_dev.txt', 'test-requirements.txt', 'requirements-gpu.txt'),
    'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt -r requirements_dev.txt -r test-requirements.txt',
  ],
  [
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndev = []\ngpu = []\ntest = []' },
    "python3 -m venv .venv && .venv/bin/pip install -e '.[dev,test]'",
  ],
  [{ 'uv.lock': '', 'pyproject.toml': '[project.optional-dependencies]\ndev = []' }, 'uv sync --frozen --extra dev'],
  [empty('Cargo.lock', 'Gemfile.lock'), 'cargo fetch --locked && bundle install'],
  [
    empty("Ann's web/bun.lock", 'api/go.sum', 'docs/poetry.lock'),
    `(cd './Ann'\\''s web' && bun install --frozen-lockfile) && (cd ./api && go mod download)`,
  ],
  [empty('mise.toml', 'package-lock.json'), 'mise trust && mise install && mise exec -- npm ci'],
  [conductor('cp "$CONDUCTOR_ROOT_PATH/.env" .env && pnpm i && pnpm db:seed'), 'pnpm i && pnpm db:seed'],
  [conductor('ln -sf ${CONDUCTOR_ROOT_PATH}/.env .'), 'npm ci'],
  [conductor('brew install jq && make'), 'npm ci'],
  [{ ...conductor('./bin/setup'), 'bin/setup': 'rm -f .env; ln -s $CONDUCTOR_ROOT_PATH/.env' }, 'npm ci'],
  [{ ...conductor('old'), '.conductor/settings.toml': '[scripts]\nsetup = "new"' }, 'new'],
  [{ '.cursor/worktrees.json': { 'setup-worktree': ['npm ci', 'cp $ROOT_WORKTREE_PATH/.env .env'] } }, 'npm ci'],
  [{ '.cursor/worktrees.json': { 'setup-worktree': ['a'], 'setup-worktree-unix': 'up.sh' } }, 'bash .cursor/up.sh'],
  [{ '.codex/environments/environment.toml': "[setup]\nscript = '''\n# Tools\nuv sync\nmake\n'''" }, 'uv sync && make'],
  [{ '.codex/environments/environment.toml': '[setup]\nscript = "a"\n[setup.linux]\nscript = "b"' }, 'b'],
  [{ '.codex/environments/environment.toml': '[setup]\nscript = "a || b\\nc"' }, "bash -ec 'a || b\nc'"],
  [{ '.codex/environments/environment.toml': '[setup', 'go.sum': '' }, 'go mod download'],
])('the set-up for %j is %s', (files, line) => {
  expect(suggestSetup({ root: folderWith(files), subfolder: '', ignored: [] })?.line ?? null).toBe(line);
});

test('a package of a workspace is installed from the top, and a lockfile that does not travel is not relied on', () => {
  const root = folderWith({ 'package.json': DEPENDS, ...empty('package-lock.json', 'apps/ml/uv.lock') });
  expect(suggestSetup({ root, subfolder: 'apps/ml', ignored: [] })).toEqual({
    line: 'npm ci && (cd ./apps/ml && uv sync --frozen)',
    sources: ['package-lock.json', 'apps/ml/uv.lock'],
  });
  expect(suggestSetup({ root, subfolder: '', ignored: ['package-lock.json'] }).line).toBe(
    'npm install --no-package-lock',
  );
});

test('a part with a lockfile and an install of its own is set up too, however deep it lies', () => {
  const root = folderWith(
    empty(
      ...['package-lock.json', 'client/package-lock.json', 'client/node_modules/.package-lock.json'],
      ...['services/api/uv.lock', 'services/api/.venv/pyvenv.cfg', 'services/unused/uv.lock'],
      // A member of the root's workspace, with a lockfile from before it became one.
      ...['member/package-lock.json', 'member/node_modules/left/index.js'],
      ...['examples/a/package-lock.json', 'examples/a/node_modules/.package-lock.json'],
    ),
  );
  const ignored = ['client/node_modules', 'examples/a/node_modules', 'member/node_modules', 'services/api/.venv'];
  expect(suggestSetup({ root, subfolder: '', ignored }).line).toBe(
    'npm ci && (cd ./client && npm ci) && (cd ./services/api && uv sync --frozen)',
  );
});

test('a file is not ticked if its folder says that it reaches production', () => {
  const likelyNeeded = ['.env.prd', 'deploy/production/.env', 'envs/staging/app.env', 'packages/live-chat/.env'];
  const { choices } = proposalFor({ likelyNeeded, listed: [] }, null, NO_CHOICES, null);
  expect(choices.include).toEqual(['packages/live-chat/.env']);
});

test('what the user has turned down or written stays, and only what is new is proposed', () => {
  const found = { likelyNeeded: ['.env', '.env.production', 'api/.env', 'live.tfvars'], listed: ['live.tfvars'] };
  const [npm, pnpm] = ['npm ci', 'pnpm i'].map((line) => ({ line, sources: [] }));
  expect(proposalFor(found, npm, NO_CHOICES, null)).toMatchObject({
    isFirst: true,
    choices: { setup: 'npm ci', setupAtRoot: true, include: ['.env', 'api/.env', 'live.tfvars'] },
  });

  const confirmed = { files: ['.env', '.env.production', 'live.tfvars'], setup: 'npm ci' };
  const after = (setup, suggested) => proposalFor(found, suggested, { ...NO_CHOICES, setup }, confirmed);
  expect(after('npm ci', npm)).toMatchObject({
    newFiles: ['api/.env'],
    hasNewSetup: false,
    choices: { include: ['api/.env'] },
  });
  expect(after('npm ci', pnpm)).toMatchObject({ hasNewSetup: true, choices: { setup: 'pnpm i' } });
  for (const own of ['make', null])
    expect(after(own, pnpm)).toMatchObject({ hasNewSetup: false, choices: { setup: own } });
});
