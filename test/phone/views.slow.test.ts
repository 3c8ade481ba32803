import { expect, test } from 'vitest';
import { createAgentSandbox } from '../support/agents/index.ts';
import { ASKING, askToRun, pendingRequest } from '../support/agents/request.ts';
import { openPhone } from '../support/phone/browser.ts';
import { turnPageOn } from '../support/phone/index.ts';
import { writePastNight } from '../support/phone/past-night.ts';
import { ZONE_AT_MIDNIGHT } from '../support/time-zone.ts';

const options = ['Blue', 'Green'].map((label) => ({ label, description: `A calm ${label.toLowerCase()}` }));
const question = { question: 'Which colour?', header: 'Colour', multiSelect: false, options };

test('every view fits a phone, and the page comes back after its server or the network has gone', async (context) => {
  const sandbox = await createAgentSandbox(context, [
    { calls: [{ name: 'AskUserQuestion', input: { questions: [question] } }] },
    askToRun('echo yes >> allowed.txt'),
  ]);
  sandbox.env.TZ = ZONE_AT_MIDNIGHT;
  writePastNight(sandbox.paths.home);
  const { keeper } = sandbox.client.hosts.local;
  const served = await turnPageOn(keeper);
  const run = await sandbox.json('run', '--no-check', '--name', 'shed', '--', ...ASKING.claude, 'Paint the shed');
  await sandbox.start('echo "Epoch 1 of 40, loss 0.93"; sleep 600', '--name', 'training');
  await sandbox.json('queue', 'add', '--no-check', '--after', 'training', '--name', 'score', '--', 'sh', '-c', 'true');
  const asked = await pendingRequest(sandbox, run);

  const phone = await openPhone(context);
  const { page } = phone;
  const link = (name) => page.getByRole('link', { name });
  const isInSight = async (part) => {
    const { y, height } = await part.boundingBox();
    return y >= 0 && y + height <= page.viewportSize().height;
  };
  // An alert's link leads to its run, also by way of pairing.
  await page.goto(`${served.url}/#/run/${run.id}`);
  await page.getByLabel('Pairing code').fill('wrong');
  await phone.button('Pair').tap();
  await page.getByText('That code is wrong').waitFor();
  await phone.expectFit('pair');
  await page.getByLabel('Pairing code').fill((await served.newCode()).code.toLowerCase());
  await phone.button('Pair').tap();
  await page.getByRole('radio', { name: 'Green' }).tap();
  await phone.expectFit('question');

  await page.getByLabel('Your own answer').fill('Teal');
  await page.setViewportSize({ width: 360, height: 330 });
  await expect.poll(() => isInSight(phone.button('Answer'))).toBe(true);
  await expect.poll(() => isInSight(page.getByLabel('Your own answer'))).toBe(true);
  await page.setViewportSize({ width: 360, height: 720 });
  await phone.button('Answer').tap();
  await pendingRequest(sandbox, run, asked);
  expect(sandbox.api.requests.at(-1)).toContain('Teal');

  // A line's Enter would say yes, so the keeper takes none here.
  const other = await served.pair();
  const screen = await other.open('screen', { id: run.id });
  await expect.poll(() => screen.latest()?.text).toContain('proceed');
  const line = { id: run.id, mark: screen.latest().mark, typed: { line: 'no' } };
  await expect(other.call('type', line)).rejects.toThrow('Nothing was typed');
  for (const key of ['enter', 'escape', 'interrupt'])
    await expect(other.call('type', { ...line, typed: { key } })).rejects.toThrow('Answer it with its buttons');

  await link('Runs').tap();
  await page.getByRole('region', { name: 'Needs you' }).getByText('Run: echo yes').waitFor();
  await page.getByRole('region', { name: 'Queued' }).waitFor();
  await phone.expectFit('runs');
  await link('shed').tap();
  await phone.button('Deny').waitFor();
  await keeper.call('input', { id: run.id, data: btoa('\x1b') });
  await expect.poll(phone.screen).toContain('Interrupted');
  expect(sandbox.file('allowed.txt')).toBeNull();

  await page.getByLabel('A line to send').fill('Use the other brush');
  await page.setViewportSize({ width: 360, height: 330 });
  await expect.poll(() => isInSight(phone.button('Send'))).toBe(true);
  await phone.expectFit('keyboard');
  await page.setViewportSize({ width: 360, height: 720 });
  await phone.button('Stop…').tap();
  await phone.button('Stop').waitFor();
  await phone.expectFit('stop');
  await phone.button('Cancel').tap();

  await keeper.call('phoneOff', {});
  await page.getByText('Nightcap cannot be reached. This is how it was').waitFor();
  expect(await phone.button('Enter').isEnabled()).toBe(false);
  await phone.expectFit('lost');
  await keeper.call('phoneOn', {});
  await page.getByText('The screen now').waitFor();
  await page.context().setOffline(true);
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange', { bubbles: true })));
  await page.getByText('The screen as it was').waitFor();
  await page.context().setOffline(false);
  await page.getByText('The screen now').waitFor();
  expect(await page.getByLabel('A line to send').inputValue()).toBe('Use the other brush');

  const { run: ended, headline } = await other.call('report', { id: 'import', timeZone: 'Asia/Kolkata' });
  const inIndia = new Date(ended.endedAt).toLocaleTimeString('en-GB', { timeZone: 'Asia/Kolkata', timeStyle: 'short' });
  expect(headline).toContain(inIndia);

  await link('Runs').tap();
  await link('Make the importer').tap();
  await page.locator('strong', { hasText: 'streams' }).waitFor();
  await phone.expectFit('report');
  await link('Runs').tap();
  await link('Morning report').tap();
  await page.getByRole('article', { name: 'shed' }).waitFor();
  await phone.expectFit('night');
  expect([await page.locator('main img').count(), phone.faults]).toEqual([0, []]);
});
