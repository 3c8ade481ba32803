import { expect, test } from 'vitest';
import { differenceOf, needsComparison, wantsIn } from '../../src/core/policy/proof.ts';

const trial = (outcome, lastLines = '') => ({ outcome, lastLines, wants: wantsIn(lastLines) });

test.for([
  ['zsh:1: command not found: pytest', 'pytest'],
  ['sh: 1: pytest: not found', 'pytest'],
  ['bash: line 1: pytest: command not found', 'pytest'],
  ['./app: error while loading shared libraries: libpq.so.5: cannot open shared object file', 'libpq.so.5'],
  ["Error: Cannot find module '/home/me/app/dist/index.js'", 'index.js'],
  ['Error: Failed to resolve import "left-pad" from "a.ts"', 'left-pad'],
  ["ModuleNotFoundError: No module named 'numpy.linalg'", 'numpy.linalg'],
  ['/usr/bin/python3: No module named pytest', 'pytest'],
  ['cannot load such file -- rspec (LoadError)', 'rspec'],
  ['Could not find rake-13.0.6 in locally installed gems', 'rake-13.0.6'],
  ["Could not find gem 'rails (~> 7.0)' in locally installed gems.", 'rails'],
  ['Error: spawn ffmpeg ENOENT', 'ffmpeg'],
  ['exec: "protoc": executable file not found in $PATH', 'protoc'],
  ['error: Failed to spawn: `ruff`', 'ruff'],
  ["browserType.launch: Executable doesn't exist at /home/me/.cache/chrome", 'Executable'],
  ["Error: ENOENT: no such file or directory, open '.env'", '.env'],
  ["FileNotFoundError: [Errno 2] No such file or directory: 'data.csv'", 'data.csv'],
  ['cat: fixtures/: No such file or directory', 'fixtures/'],
  ['env: ‘node’: No such file or directory', 'node'],
  ['Error: S3_BUCKET environment variable is not set', 'S3_BUCKET'],
  ['bwrap: setting up uid map: Permission denied', 'bwrap'],
  ['Command not found: pytest', 'pytest'],
  ['ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL Command "vitest" not found', 'vitest'],
  ['error: linker `cc` not found', 'cc'],
  ["KeyError: 'DATABASE_URL'", 'DATABASE_URL'],
  ['error: Environment variable not found: DATABASE_URL.', 'DATABASE_URL'],
  ['Error: connect ECONNREFUSED 127.0.0.1:5432', 'a server'],
  ['connection to server at "localhost" (::1), port 5432 failed: Connection refused', 'a server'],
  ["Can't reach database server at `localhost:5432`", 'a server'],
  ['Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?', 'a server'],
  ['Error: getaddrinfo EAI_AGAIN db', 'the network'],
])('%s wants %s', ([line, name]) => {
  expect(wantsIn(`1 passed\n  ${line}\n`)).toEqual([{ name, line }]);
});

test('an ordinary failure wants nothing', () => {
  expect(wantsIn("expected 4, got 0\nthe test of bwrap: failed\nKeyError: 'name'")).toEqual([]);
});

test('each want is named once, by its first line, and neither a long line nor a long list is kept whole', () => {
  expect(wantsIn('sh: 1: make: not found\nsh: 2: make: not found')).toEqual([
    { name: 'make', line: 'sh: 1: make: not found' },
  ]);
  expect(wantsIn(`sh: make: not found ${'x'.repeat(1000)}`)[0].line).toHaveLength(400);
  expect(wantsIn(Array.from({ length: 60 }, (_, index) => `sh: tool${index}: not found`).join('\n'))).toHaveLength(50);
});

test.for([
  ['passed', 'sh: make: not found', false, false],
  ['failed', 'sh: make: not found', true, true],
  ['failed', 'expected 4', false, true],
  ['failed', 'expected 4', true, false],
  ['unfinished', '', false, false],
])(
  'a check that has %s on the box with %j (known to fail here: %s) is compared: %s',
  ([outcome, lines, failsHere, isCompared]) => {
    expect(needsComparison(trial(outcome, lines), failsHere)).toBe(isCompared);
  },
);

test('a check runs worse on the box if it wants more there, or fails only there', () => {
  const lacking = (...names) => trial('failed', names.map((name) => `sh: ${name}: not found`).join('\n'));
  expect(differenceOf(lacking('a', 'b', 'c'), lacking('b', 'd'))).toBe('sh: a: not found\nsh: c: not found');
  expect(differenceOf(trial('failed', 'expected 4'), trial('passed'))).toBe('expected 4');
  expect(differenceOf(lacking('a'), lacking('a'))).toBeNull();
  expect(differenceOf(trial('unfinished', 'so far'), trial('passed'))).toBeNull();
});
