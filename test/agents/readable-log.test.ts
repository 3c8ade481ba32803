import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ReadableLog } from '../../src/agents/readable/log-reader.ts';
import { readTail } from '../../src/agents/readable/tail.ts';

/** Captured from the real agent: eight commands, two answers, a SIGKILL, and the resumed conversation. */
const logOf = (agent) => readFileSync(new URL(`../fixtures/agent-logs/${agent}.log`, import.meta.url));
const numbered = (from, to, line) => Array.from({ length: to - from + 1 }, (_, index) => line(from + index));

async function read(bytes, { isAgent = true, chunkBytes = bytes.length } = {}) {
  const reader = new ReadableLog(isAgent);
  let text = '';
  for (let at = 0; at < bytes.length; at += chunkBytes) text += await reader.push(bytes.subarray(at, at + chunkBytes));
  return text + (await reader.rest(true));
}

const INPUT = ['─'.repeat(40), '❯ ', '─'.repeat(40), '  ? for shortcuts'];
const frame = (rows) => `\x1b[H${[...rows, ...INPUT].map((row, at) => `\x1b[${at + 1};1H${row}\x1b[K`).join('')}\x1b[J`;
/** A screen of 20 rows after each of the lines has come. */
const scrolling = (lines) => lines.map((_line, at) => frame(lines.slice(Math.max(0, at - 19), at + 1))).join('');

test.for(['claude', 'codex'])('the log of %s has each line once, and no spinner or input', async (agent) => {
  const text = await read(logOf(agent));
  expect(text.match(/Paint the shed|\w+ point \d+|More please|After the crash/g).slice(-36)).toEqual([
    ...numbered(27, 50, (number) => `First point ${number}`),
    'More please',
    ...numbered(1, 10, (number) => `Second point ${number}`),
    'After the crash',
  ]);
  expect(text.match(/Paint the shed/g)).toHaveLength(1);
  expect(text).not.toMatch(/tokens|esc to interrupt|shortcuts|──|⣿|^\W+\n\W+\n\W+$/m);
  expect(await read(logOf(agent), { chunkBytes: 997 })).toBe(text);
});

test('lines that an agent really repeats stay, and scrolling back repeats none', async () => {
  const lines = numbered(1, 30, (number) => [`● Try ${number}`, '  FAIL a', '  FAIL b', '  }']).flat();
  const lookBack = [80, 60, 40, 70, 100].map((top) => frame(lines.slice(top, top + 20))).join('');
  expect(await read(Buffer.from(scrolling(lines) + lookBack))).toBe(`${lines.join('\n')}\n`);
});

test('a dialog shows while it is open', async () => {
  const dialog = ['● Reading', '─'.repeat(40), ' Do you want to proceed?', '❯ 1. Yes', '  2. No'].join('\r\n');
  expect(await read(Buffer.from(`\x1b[H${dialog}`))).toBe('● Reading\n\n Do you want to proceed?\n❯ 1. Yes\n  2. No\n');
  expect(await read(Buffer.from(`\x1b[H${dialog}${frame(['● Reading', '● Done'])}`))).toBe('● Reading\n● Done\n');
});

test('a follower gets a line once it stands still, and never a timer', async () => {
  const reader = new ReadableLog(true);
  const told = [];
  for (const last of ['  1 s', '  2 s', '  3 s', '  Built', '  Built']) {
    told.push((await reader.push(Buffer.from(frame(['● Building', last])))) + (await reader.settled()));
  }
  expect([...told, await reader.rest(true)]).toEqual(['', '● Building\n', '', '', '  Built\n', '']);
});

test.for([true, false])('what is only printed is not cut, rewrapped or tidied (agent: %s)', async (isAgent) => {
  const text = `${'wide '.repeat(500)}\n\n\n─────\nsame\nsame\n* Loading…\n`;
  expect(await read(Buffer.from(text.replaceAll('\n', '\r\n')), { isAgent })).toBe(text);
});

test.for([true, false])('the tail reads as much of a long log as of a shorter one (agent: %s)', async (isAgent) => {
  async function tailOf(length) {
    const lines = numbered(
      10_000 - length,
      9999,
      (number) => `● Line ${number} ${'of text '.repeat(isAgent ? 3 : 30)}.`,
    );
    const log = Buffer.from(isAgent ? scrolling(lines) : `${lines.join('\r\n')}\r\n`);
    let bytesRead = 0;
    async function lastBytes(bytes) {
      bytesRead += Math.min(bytes, log.length);
      return { chunks: [log.subarray(-bytes)], isWhole: bytes >= log.length };
    }
    const newReader = () => new ReadableLog(isAgent);
    const { text } = await readTail({ count: 30, mostBytes: 1e7, isLast: true, newReader, lastBytes });
    expect(text).toBe(`${lines.slice(-30).join('\n')}\n`);
    return bytesRead;
  }
  expect(await tailOf(4000)).toBe(await tailOf(400));
});

test.for(['claude', 'codex'])('what is printed over the input of a killed %s is not lost', async (agent) => {
  const error = 'The conversation cannot be resumed.\r\n\x1b[31mError\x1b[0m: it is gone\r\n';
  const whole = `${await read(logOf(agent))}\n${error.replace(/\r|\x1b\[\d+m/g, '')}`;
  expect(await read(Buffer.concat([logOf(agent), Buffer.from(error)]))).toBe(whole);

  const follower = new ReadableLog(true);
  const before = (await follower.push(logOf(agent))) + (await follower.settled());
  expect(before + (await follower.push(Buffer.from(error))) + (await follower.rest(true))).toBe(whole);
});
