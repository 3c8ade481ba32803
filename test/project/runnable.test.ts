import { spawnSync } from 'node:child_process';
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { lacksOf } from '../../src/checks/runnable/index.ts';
import { differenceOf, needsComparison, wantsIn } from '../../src/core/policy/proof.ts';
import { projectPathFor } from '../../src/platform/project-path.ts';
import { TEST_PATH, tempFolder } from '../support/temp.ts';

const isMac = process.platform === 'darwin';

function createProject() {
  const cwd = realpathSync(tempFolder());
  const write = (name, content, mode = 0o755) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content, { mode });
  };
  write('good', '#!/usr/bin/env sh\ntrue\n');
  write('plain', 'true\n', 0o644);
  write('.venv/bin/pytest', '#!/Users/ann/p/.venv/bin/python\n');
  symlinkSync('/opt/homebrew/bin/python3.99', join(cwd, '.venv/bin/python'));
  write('by-env', '#!/usr/bin/env absent\n');
  write('foreign', Buffer.from(`${isMac ? '7f454c46' : 'cffaedfe'}${'00'.repeat(60)}`, 'hex'));
  write('night.sh', '#!/bin/bash\nset -eu\n# Train; then stop\nmkdir -p out\n.venv/bin/python t.py\nf() { :; }\n');
  write('loops', '#!/bin/sh\n./loops\n');
  write('sub/tool', '#!/bin/sh\n');
  write('node_modules/.bin/linter', '#!/bin/sh\n');
  write('package.json', JSON.stringify({ scripts: { test: 'linter && absent run', lint: 'linter' } }));
  const env = { HOME: cwd, PATH: TEST_PATH };
  return { cwd, env, lacks: (command) => lacksOf(command, cwd, env).map(({ name, why }) => `${name} ${why}`) };
}

test.each([
  ['absent', 'is not on the PATH'],
  ['./absent', 'does not exist'],
  ['./plain', 'is not executable'],
  ['.venv/bin/python', 'is a symlink to /opt/homebrew/bin/python3.99, which does not exist'],
  ['.venv/bin/pytest', 'needs /Users/ann/p/.venv/bin/python, which does not exist'],
  ['./by-env', 'needs absent, which is not on the PATH'],
  ['./foreign', `was built for ${isMac ? 'Linux' : 'macOS'}`],
])('%s %s', (program, why) => {
  const { cwd, env, lacks } = createProject();
  expect(lacks([program])).toEqual([`${program} ${why}`]);
  expect([126, 127]).toContain(spawnSync('/bin/sh', ['-c', program], { cwd, env }).status);
});

test.each([
  ['X=1 env Y=2 nice -n 5 absent', 'absent'],
  ['./good | absent > log', 'absent'],
  ['cd sub && ./good', './good'],
  ['cd /Users/ann/p && make', '/Users/ann/p'],
  ['. .venv/bin/activate && python t.py', '.venv/bin/activate'],
  ['while true; do absent -p "a; b"; sleep 1; done', 'absent'],
  ['for i in 1 2; do absent $i; done', 'absent'],
  ['absent & wait', 'absent'],
  ['exec ~/absent', /\/absent /],
  ['./night.sh', '.venv/bin/python'],
  ['bash -o pipefail night.sh', '.venv/bin/python'],
  ['node dist/server.js', 'dist/server.js'],
  ['npm test', 'absent'],
])('the line %s lacks %s', (line, name) => {
  expect(createProject().lacks(['sh', '-c', line])).toEqual([expect.stringMatching(name)]);
});

test.each([
  './good && cd sub && ./tool',
  'cp good made && ./made',
  'echo true > made.sh; sh made.sh',
  'mkdir out && cd out && ../good',
  'absent || true',
  'command -v absent && absent; true',
  '[ -x ./absent ] && ./absent; true',
  'if which absent; then absent; fi',
  'absent() { true; }; absent',
  'PATH="$PWD/sub:$PATH" tool',
  'export PATH=sub:$PATH; tool',
  'export PATH=$(pwd)/sub:$PATH; tool',
  'cd "$(dirname sub/tool)"; ./tool',
  'for program in ./good; do $program; done',
  'CMD="./good now"; $CMD',
  'echo "absent; absent" # absent',
  'cat <<E\nabsent\nE',
  'trap "absent" INT; { true; }',
  'exit 0; absent',
])('nothing is held against %s, which works', (line) => {
  const { cwd, env, lacks } = createProject();
  expect(lacks(['sh', '-c', line])).toEqual([]);
  expect(spawnSync('sh', ['-c', line], { cwd, env }).status).toBe(0);
});

test("an npm script finds the project's own programs", () => {
  expect(createProject().lacks(['npm', 'run', 'lint'])).toEqual([]);
});

test('a script that calls itself is followed only so far', () => {
  expect(createProject().lacks(['./loops'])).toEqual([]);
});

test.each([
  ['absent', 'absent'],
  ['bash -c absent', 'absent'],
  ['./by-env', 'absent'],
  ['node -e "require(\'left-pad\')"', 'left-pad'],
  ['node --input-type=module -e "import \'left-pad\'"', 'left-pad'],
  ['node "$PWD/dist/index.js"', 'index.js'],
  ["node -e \"require('fs').readFileSync('.env')\"", '.env'],
])('a check that runs %s wants %s', (line, name) => {
  const { cwd, env } = createProject();
  const { stderr } = spawnSync('sh', ['-c', line], { cwd, env, encoding: 'utf8' });
  expect(wantsIn(stderr).map((want) => want.name)).toEqual([name]);
});

test('a check may fail on the box as it does here, and in no other way', () => {
  const trial = (outcome, lastLines = '') => ({ outcome, lastLines, wants: wantsIn(lastLines) });
  const noModule = (name) => trial('failed', `E   ModuleNotFoundError: No module named '${name}'`);
  const wrongSum = trial('failed', 'expected 4, got 0');

  expect([true, false].map((failsHere) => needsComparison(wrongSum, failsHere))).toEqual([false, true]);
  expect(needsComparison(trial('unfinished'), false)).toBe(false);
  expect(needsComparison(noModule('numpy'), true)).toBe(true);

  expect(differenceOf(noModule('calc'), noModule('calc'))).toBeNull();
  expect(differenceOf(trial('failed', 'sh: 1: x: not found'), trial('failed', 'sh: x: command not found'))).toBeNull();
  expect(differenceOf(wrongSum, wrongSum)).toBeNull();
  expect(differenceOf(noModule('numpy'), noModule('calc'))).toContain('numpy');
  expect(differenceOf(wrongSum, trial('passed'))).toBe('expected 4, got 0');
});

test.each([
  ['/h/app', '/h/app/.venv/bin:/h/app/bin:/h/app2/bin:/h/bin:/usr/bin:.', '.venv/bin:bin'],
  ['/h/app/api', '/h/app/.venv/bin:/h/app/bin', '../.venv/bin'],
  ['/h/app', '/h/.venv/bin', ''],
  ['/h', '/h/bin', ''],
  ['/', '/usr/bin', ''],
])("in %s, the project's folders among %s are %j", (cwd, path, folders) => {
  expect(projectPathFor(path, cwd, '/h')).toBe(folders);
});
