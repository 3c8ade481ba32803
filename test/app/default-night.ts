import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installAgents, needsRealAgents } from '../support/agents/index.ts';
import { startMockApi } from '../support/agents/mock-api.ts';
import { createAppSandbox } from '../support/app/index.ts';
import { button, fill, start, startButton, textOf, untilReady } from '../support/app/pages.ts';
import { createFailingProject, FAILURE, MEND, TASK } from '../support/project.ts';
import { ZONE_AT_MIDNIGHT as TZ } from '../support/time-zone.ts';

export function testDefaultNight(agent: string, login = {}) {
  const title = `with only a folder and a task, ${agent} gets through an early claim, a limit and a crash to a commit that passes`;
  test(title, { timeout: 300_000 }, (context) => defaultNight(context, agent, login));
}

async function defaultNight(context, agent: string, login) {
  needsRealAgents(context);
  const box = await createAppSandbox(context);
  const { git } = createFailingProject(box);
  let letGo;
  const held = new Promise((resolve) => {
    letGo = resolve;
  });
  let hasMetLimit = false;
  const api = await startMockApi(
    () => held,
    { text: 'All tests pass.' },
    () => {
      const limit = hasMetLimit ? undefined : { limitUntil: Date.now() + 2000 };
      hasMetLimit = true;
      return limit;
    },
    { hang: true },
    { run: MEND },
    { text: 'Now the sum is right.' },
  );
  const bin = installAgents(box.home, api, { trusted: [box.project], ...login });
  writeFileSync(join(box.home, '.profile'), `export PATH="${bin}:${box.env.PATH}" TZ=${TZ}\n`);

  const app = await box.launch();
  const dialog = await app.open('Start overnight run…');
  await button(dialog, agent).click();
  await fill(dialog, { Folder: '~/my project', Task: TASK });
  await button(dialog, 'Use npm test').click();
  await untilReady(dialog);
  const shown = await textOf(dialog);
  expect(await startButton(dialog).innerText(), shown).toBe('Start');
  expect(shown).toContain('Runs until 07:00');
  const terminal = await start(app, dialog);
  await expect.poll(() => api.requests).toHaveLength(1);
  const [run] = await box.client.list();
  expect(run).toMatchObject({ acknowledged: [], task: TASK, verdict: { line: 'npm test', passedBefore: false } });

  // A new keeper reads the spec again, and so does not wait the usual 90 s after the limit's reset.
  const spec = JSON.parse(readFileSync(box.runFile(run, 'spec.json'), 'utf8'));
  writeFileSync(
    box.runFile(run, 'spec.json'),
    JSON.stringify({ ...spec, agent: { ...spec.agent, continueDelayMs: 0 } }),
  );
  process.kill(box.keeperPid(), 'SIGKILL');
  letGo();

  await expect.poll(() => api.requests, { timeout: 200_000 }).toHaveLength(3);
  expect(api.requests[1]).toContain(FAILURE);
  expect(box.mac.idle()).toBe(false);
  process.kill((await box.status(run)).pid, 'SIGKILL');
  expect(await box.client.wait(run)).toMatchObject({ attempts: 2, verdict: { status: 'passed', rounds: 2 } });

  expect(git('log', '--format=%s', '-1', '--name-only')).toBe(`${TASK}\n\nsum.js`);
  const report = await app.opened(() => button(terminal, 'Report').click());
  await expect.poll(() => textOf(report)).toMatch(`${TASK}\n\nnpm test passes, after 2 rounds.`);
  expect(await textOf(report)).toContain(git('log', '--format=%h %s', '-1'));
  await expect.poll(() => textOf(report)).toMatch(/[●•] Now the sum is right\./);
  expect((await app.menu()).join()).toContain(`${TASK} — check passes`);
  await expect.poll(() => box.mac.assertions()).toEqual([]);
}
