import './plain-schemas.ts';
import { messageOf } from '../core/errors.ts';
import { Machine } from '../platform/machine.ts';
import { renameProcess } from '../platform/process-name.ts';
import { boxRuntime } from '../platform/runtime.ts';

// All that a box needs, in one file without native modules.
const machine = new Machine(process.env, boxRuntime(__filename));
const args = process.argv.slice(2);
renameProcess();

const ROLES = new Map<string | undefined, () => Promise<void>>([
  ['__keeper', async () => (await import('../keeper/main.ts')).keeperMain(machine)],
  [
    '__holder',
    async () =>
      (await import('../owners/holder-main.ts')).holderMain(process.env, () =>
        Promise.reject(new Error('A box has only the tmux owner.')),
      ),
  ],
  ['__worker', async () => (await import('../worker/start.ts')).startWorker(machine, args.slice(1))],
  ['__bridge', async () => (await import('../client/hosts/bridge.ts')).bridgeMain(machine)],
  // For a launcher that an earlier release wrote.
  ['__workspace', async () => (await import('../sync/box/main.ts')).workspaceMain(process.env)],
]);

(ROLES.get(args[0])?.() ?? import('../cli/main.ts').then(({ cliMain }) => cliMain(machine, args))).catch((error) => {
  console.error(messageOf(error));
  process.exit(1);
});
