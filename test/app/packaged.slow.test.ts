import { mkdirSync, readdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { expect, onTestFinished, test } from 'vitest';
import { around } from '../../scripts/package.mjs';
import { findElectron } from '../../scripts/setup/electron.mjs';
import { exec } from '../../src/platform/exec.ts';
import { commandLine, handedOverTo, startsOf } from '../install/copy.ts';
import { doesTheMainJob } from '../install/main-job.ts';
import { packageWith } from '../install/packager.ts';
import { createAppSandbox } from '../support/app/index.ts';
import { onLinux } from '../support/app/pages.ts';
import { survivesTheApp } from '../support/app/whole-night.ts';
import { needs } from '../support/needs.ts';
import { killTrees, processTable } from '../support/processes.ts';

test('the packaged Linux build runs the whole path on its own binary, wherever it is put', async (context) => {
  needs(context, onLinux, 'Linux');
  needs(context, findElectron(), 'Electron, which "npm test" downloads');
  const output = await packageWith(around(findElectron()));
  let folder = join(output, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
  const binary = () => join(folder, 'nightcap-app');
  function moveTo(place) {
    mkdirSync(dirname(join(output, place)), { recursive: true });
    renameSync(folder, join(output, place));
    folder = join(output, place);
  }

  const fuses = await getCurrentFuseWire(binary());
  const [runAsNode, fileProtocol] = [FuseV1Options.RunAsNode, FuseV1Options.GrantFileProtocolExtraPrivileges];
  expect(String.fromCharCode(fuses[runAsNode], fuses[fileProtocol])).toBe('10');
  expect(statSync(join(folder, 'resources/app/assets/tray/runningTemplate@2x.png')).size).toBeGreaterThan(0);

  moveTo('AppTranslocation/1F0A/Nightcap');
  const box = await createAppSandbox(context, { binary: binary(), mac: true });
  const { args, env } = box.command;
  const refused = exec(binary(), args, { env, timeoutMs: 60_000 });
  const alert = () => box.desktop.run('xdotool', 'search', '--onlyvisible', '--name', '^Nightcap$');
  await expect.poll(alert).not.toBe('');
  await expect.poll(async () => (await box.desktop.press('Escape')) + (await alert())).toBe('');
  expect(await refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Applications folder') });
  expect([readdirSync(box.home).includes('Library'), box.mac.jobs()]).toEqual([false, []]);

  moveTo('Downloads/Nightcap');
  box.command.executablePath = binary();
  const cliHere = (more = {}) =>
    commandLine(box, [binary(), join(folder, 'resources/app/dist/cli.cjs')], { ELECTRON_RUN_AS_NODE: '1', ...more });
  await doesTheMainJob(box, cliHere(), binary());
  let app;
  const launch = async () => {
    app = await box.launch();
    return app;
  };
  await survivesTheApp({ ...box, launch });
  const inherited = { NODE_EXTRA_CA_CERTS: '/dev/null' };
  const run = await cliHere(inherited).start('echo "[$NODE_EXTRA_CA_CERTS]"; exec sleep 600', '--restart', 'always');
  await expect.poll(() => box.log(run)).toContain('[/dev/null]');

  box.client.close();
  const apps = async () =>
    (await processTable.list()).filter(({ command }) => command.startsWith(binary()) && !/--type=|\.cjs/.test(command));
  onTestFinished(async () => killTrees((await apps()).map(({ pid }) => pid)));
  await app.willChoose({ answer: 'Reopen' });
  moveTo('Applications/Nightcap');
  await handedOverTo(box, binary());
  // The reopened app may have found no keeper either, and be loading the job once more.
  const keeperJob = () => box.mac.jobs().find(({ label }) => label === 'app.nightcap.keeper');
  await expect.poll(() => keeperJob()?.plist.ProgramArguments[0]).toBe(binary());
  process.kill(run.pid, 'SIGKILL');
  await expect.poll(() => startsOf(box, run)).toHaveLength(2);
  await app.exited;
  await expect.poll(apps).toHaveLength(1);
}, 300_000);
