import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoteCommand } from '../../../src/core/text/shell.ts';
import { createBox } from '../box/index.ts';
import { createAppSandbox } from './index.ts';

/** A desktop with a git project, and a real box that has not been added yet. */
export async function createAppWithBox(context, boxOptions = {}, sandboxOptions = {}) {
  const [box, laptop] = await Promise.all([createBox(boxOptions), createAppSandbox(context, sandboxOptions)]);
  const git = (...args) => execFileSync('git', args, { cwd: laptop.project, env: laptop.env, encoding: 'utf8' });
  const write = (name, text) => writeFileSync(join(laptop.project, name), text);
  git('init', '-q', '-b', 'work');
  git('config', 'user.name', 'Tester');
  git('config', 'user.email', 'tester@example.com');
  write('.gitignore', '.env\nbuilt\n');
  git('add', '.');
  git('commit', '-qm', 'First');
  // With -F, ssh reads nothing of the real user's.
  const sshLine = quoteCommand(['ssh', '-F', box.sshConfig, box.alias]);
  return { ...laptop, box, git, write, sshLine, addBox: () => laptop.json('box', 'add', 'vps', sshLine) };
}
