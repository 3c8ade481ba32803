import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { noticesFor } from '../../scripts/build/licences.mjs';
import { ROOT } from '../../scripts/setup/steps.mjs';
import { DIST } from '../support/sandbox.ts';
import { tempFolder } from '../support/temp.ts';

test("the build and the box's files carry the licence of each package that they hold, and of no tool", () => {
  const notices = readFileSync(join(DIST, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  const names = [...notices.matchAll(/^-{80}\n\n(\S+) \d/gm)].map(([, name]) => name);
  const direct = ['ssh2', 'zod', 'commander', '@xterm/xterm', '@xterm/headless', 'react', 'node-pty', 'plist'];
  expect(names).toEqual(expect.arrayContaining([...direct, 'asn1', 'ajv', 'scheduler', 'shell-escape']));
  expect(names).not.toContain('esbuild');

  const onBox = ['box.cjs', 'workspace.cjs'].map((name) =>
    readFileSync(join(DIST, name), 'utf8').replace(/^\/\/ /gm, ''),
  );
  for (const file of ['LICENSE', 'node_modules/ssh2/LICENSE', 'node_modules/commander/LICENSE']) {
    const licence = readFileSync(join(ROOT, file), 'utf8').trim();
    expect(
      [notices, ...onBox].map((text) => text.includes(licence)),
      file,
    ).toEqual([true, true, true]);
  }
});

test('a package whose terms are not known fails the build', () => {
  const folder = join(tempFolder(), 'mystery');
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({ name: 'mystery', version: '1.0.0', license: 'GPL-3.0' }),
  );
  expect(() => noticesFor(ROOT, [folder])).toThrow('mystery would be shipped without a licence');
});
