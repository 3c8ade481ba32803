import { setMaxListeners } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { deflateRaw, inflateRawSync } from 'node:zlib';
import { NightcapError } from '../../core/errors.ts';

const VERSION = 2;
const OLDEST_ACCEPTED = 1;
const BLOCK_BYTES = 256 * 1024;
const MAX_BLOCK_BYTES = 4 * BLOCK_BYTES;
const MAX_BANNER_BYTES = 64 * 1024;
const MOST_LEFT_PLAIN_BYTES = 512;
const deflate = promisify(deflateRaw);

export const garbled = (): NightcapError =>
  new NightcapError('The other machine sent something that Nightcap cannot read.');

async function blockOf(parts: Buffer[], length: number, compress: boolean): Promise<Buffer> {
  const options = { level: 1, chunkSize: MAX_BLOCK_BYTES / 2 };
  const packed = compress && length > MOST_LEFT_PLAIN_BYTES ? await deflate(Buffer.concat(parts), options) : undefined;
  const isPacked = packed !== undefined && packed.length < length;
  const header = Buffer.of(isPacked ? 1 : 0, 0, 0, 0, 0);
  header.writeUInt32BE(isPacked ? packed.length : length, 1);
  return Buffer.concat(isPacked ? [header, packed] : [header, ...parts]);
}

/** Bytes over two streams: a greeting line, then blocks of `compressed?, length, bytes`. */
export class Wire {
  private readonly life = new AbortController();
  /** Aborts, with the reason, when the channel can no longer be used. */
  readonly signal = this.life.signal;
  private readonly arrived: Buffer[] = [];
  private arrivedBytes = 0;
  private block: Buffer = Buffer.alloc(0);
  private queued: Buffer[] = [];
  private queuedBytes = 0;
  private sending: Promise<void> = Promise.resolve();
  private greeting: Promise<number> | undefined;
  private wakers: (() => void)[] = [];

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {
    setMaxListeners(0, this.signal);
    const lost = (): void => this.close(new NightcapError('The connection closed before the copy was complete.'));
    input.on('data', (chunk: Buffer) => {
      if (this.signal.aborted) return;
      this.arrived.push(chunk);
      this.arrivedBytes += chunk.length;
      if (this.arrivedBytes > 2 * MAX_BLOCK_BYTES) input.pause();
      this.wake();
    });
    for (const event of ['end', 'close', 'error']) input.on(event, lost);
    for (const event of ['close', 'error']) output.on(event, lost);
    output.on('drain', () => this.wake());
    if (input.destroyed || input.readableEnded || output.destroyed || output.writableEnded) lost();
    else output.write(`nightcap-workspace ${VERSION} ${OLDEST_ACCEPTED}\n`);
  }

  close(reason: unknown): void {
    if (this.signal.aborted) return;
    this.life.abort(reason);
    this.output.end();
    this.input.resume();
    this.wake();
  }

  async write(bytes: Buffer, compress = true): Promise<void> {
    for (let start = 0; start < bytes.length; start += BLOCK_BYTES) {
      const part = bytes.subarray(start, start + BLOCK_BYTES);
      this.queued.push(part);
      this.queuedBytes += part.length;
      if (this.queuedBytes >= BLOCK_BYTES) await this.flush(compress);
    }
  }

  /** One block is compressed and sent while the next fills; the one after that waits. */
  async flush(compress = true): Promise<void> {
    const packing = blockOf(this.queued, this.queuedBytes, compress);
    this.queued = [];
    this.queuedBytes = 0;
    const previous = this.sending;
    this.sending = Promise.all([packing, previous])
      .then(async ([block]) => {
        await this.until(() => !this.output.writableNeedDrain);
        if (!this.signal.aborted) this.output.write(block);
      })
      .catch((error) => this.close(error));
    await previous;
    this.signal.throwIfAborted();
  }

  /** Resolves once all that was flushed has been handed to the stream, and the stream has had its turn. */
  async drained(): Promise<void> {
    await this.sending;
    await setImmediate();
  }

  async read(count: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    for (let left = count; left > 0; ) {
      if (this.block.length === 0) this.block = await this.nextBlock();
      const part = this.block.subarray(0, left);
      this.block = this.block.subarray(part.length);
      if (part.length === count) return part;
      parts.push(part);
      left -= part.length;
    }
    return Buffer.concat(parts);
  }

  /** Throws away what arrives until the channel closes. */
  async discard(): Promise<void> {
    while (!this.signal.aborted) await this.take(Math.max(1, this.arrivedBytes)).catch(() => {});
  }

  /** Waits for the other end to have started. */
  otherVersion(): Promise<number> {
    this.greeting ??= this.hearGreeting();
    return this.greeting;
  }

  /** Skips whatever a login shell prints first. Only a read waits for it, so work can start before the other end has. */
  private async hearGreeting(): Promise<number> {
    for (let text = ''; text.length < MAX_BANNER_BYTES; ) {
      text += (await this.take(1)).toString('latin1');
      const match = text.endsWith('\n') && /nightcap-workspace (\d+) (\d+)\n$/.exec(text.slice(-64));
      if (!match) continue;
      if (Number(match[1]) >= OLDEST_ACCEPTED && Number(match[2]) <= VERSION) return Number(match[1]);
      throw new NightcapError(
        'Nightcap on the box and on this machine are too far apart. Update the older one.',
        'refused',
      );
    }
    throw garbled();
  }

  private async nextBlock(): Promise<Buffer> {
    await this.otherVersion();
    const header = await this.take(5);
    if (header.readUInt8(0) > 1 || header.readUInt32BE(1) > MAX_BLOCK_BYTES) throw garbled();
    const body = await this.take(header.readUInt32BE(1));
    try {
      return header[0] ? inflateRawSync(body, { maxOutputLength: MAX_BLOCK_BYTES }) : body;
    } catch {
      throw garbled();
    }
  }

  private async take(count: number): Promise<Buffer> {
    if (this.arrivedBytes < count) this.input.resume();
    await this.until(() => this.arrivedBytes >= count);
    const first = this.arrived[0];
    const all =
      first && first.length >= count ? (this.arrived.shift() as Buffer) : Buffer.concat(this.arrived.splice(0));
    if (all.length > count) this.arrived.unshift(all.subarray(count));
    this.arrivedBytes -= count;
    return all.subarray(0, count);
  }

  private async until(isReady: () => boolean): Promise<void> {
    for (this.signal.throwIfAborted(); !isReady(); this.signal.throwIfAborted()) {
      await new Promise<void>((resume) => this.wakers.push(resume));
    }
  }

  private wake(): void {
    for (const resume of this.wakers.splice(0)) resume();
  }
}
