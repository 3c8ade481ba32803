import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { keeperContract, PROTOCOL } from '../../contracts/keeper/index.ts';
import { NightcapError } from '../../core/errors.ts';
import { jsonLines } from '../../platform/json-lines.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { BOX_BIN } from '../../remote/box-shell.ts';
import { installOnBox } from '../../remote/install.ts';
import {
  type Connection,
  type Destination,
  Link,
  type LinkOptions,
  type RemoteProcess,
} from '../../remote/ssh/index.ts';
import { Disconnected, RpcClient } from '../../rpc/client.ts';
import { WorkspaceChannel } from '../../sync/index.ts';
import type { KeeperConnection } from './keeper-connection.ts';

const PULSE_MS = 2000;
const SILENT_RETRIES = 2;

/** The SSH link to one box, and Nightcap's own programs at its far end. */
export class BoxLink {
  readonly link: Link;
  private readonly pulse: NodeJS.Timeout;

  constructor(
    private readonly name: string,
    destination: Destination,
    options: LinkOptions,
    private readonly runtime: Runtime,
  ) {
    this.link = new Link(destination, options);
    // A pulse that comes late means that this machine slept, and the path has probably died.
    let last = Date.now();
    this.pulse = setInterval(() => {
      if (Date.now() - last > 5 * PULSE_MS) this.link.retryNow();
      last = Date.now();
    }, PULSE_MS).unref();
  }

  /** Someone is waiting, so the back-off is skipped, and a passphrase that nobody was there to give is asked for. */
  connection(): Promise<Connection> {
    if (this.link.needsNewAttempt) this.link.retryNow();
    return this.link.connection();
  }

  /** Uploads this build first where the box has none or an earlier one. */
  async openKeeper(): Promise<KeeperConnection> {
    const connection = await this.connection();
    try {
      let found = await this.bridge(connection);
      // A bridge that was only killed has no complaint, and is no reason to overwrite what may be a later build.
      for (let tries = 0; found === '' && tries < SILENT_RETRIES; tries++) found = await this.bridge(connection);
      if (typeof found !== 'string' && found.hello.builtAt >= this.runtime.builtAt) return this.compatible(found);
      if (typeof found !== 'string') found.close();
      await installOnBox(connection, this.runtime, this.name);
      const installed = await this.bridge(connection);
      if (typeof installed !== 'string') return this.compatible(installed);
      throw new NightcapError(`The keeper on ${this.name} did not start. ${installed}`.trim());
    } catch (error) {
      throw connection.isOpen ? error : new Disconnected(await connection.closed);
    }
  }

  async openWorkspace(): Promise<{ channel: WorkspaceChannel; close(): void }> {
    const process = await this.spawn(await this.connection(), '__workspace');
    process.stderr.resume();
    const channel = new WorkspaceChannel(process.stdout, process.stdin);
    return {
      channel,
      close() {
        channel.close();
        process.close();
      },
    };
  }

  /** Resolves when the link is up, by its own back-off. Rejects with what retrying cannot cure. */
  async whenConnected(signal?: AbortSignal): Promise<void> {
    const changes = new EventTarget();
    const forget = this.link.onChange(() => changes.dispatchEvent(new Event('change')));
    try {
      for (let { state } = this.link; state.status !== 'connected'; { state } = this.link) {
        if (state.status === 'closed') throw new NightcapError(`The link to ${this.name} has been closed.`);
        if (state.status === 'unreachable' && !state.retryAt) throw state.error;
        await once(changes, 'change', { signal });
      }
    } finally {
      forget();
    }
  }

  close(): void {
    clearInterval(this.pulse);
    void this.link.close();
  }

  private spawn(connection: Connection, role: string): Promise<RemoteProcess> {
    return connection.spawn(['/bin/sh', '-c', `exec "$HOME/${BOX_BIN}/nightcap" ${role}`]);
  }

  /** A string is the box's complaint. */
  private async bridge(connection: Connection): Promise<KeeperConnection | string> {
    const process = await this.spawn(connection, '__bridge');
    const complaint = text(process.stderr).catch(() => '');
    const rpc = new RpcClient(keeperContract, jsonLines(process.stdout, process.stdin));
    void process.exit.then(() => process.stdout.destroy());
    try {
      return { rpc, hello: await rpc.call('hello', PROTOCOL), close: () => process.close() };
    } catch {
      process.close();
      return (await complaint).trim().slice(-500);
    }
  }

  private compatible(keeper: KeeperConnection): KeeperConnection {
    if (keeper.hello.minVersion <= PROTOCOL.version) return keeper;
    keeper.close();
    throw new NightcapError(`${this.name} has a newer Nightcap. Update this copy to use it.`);
  }
}
