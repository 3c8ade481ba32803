import type { IBuffer, Terminal } from '@xterm/headless';
import { KB } from '../../core/limits.ts';
import { isPrompt } from './furniture.ts';
import { Scroll } from './scroll.ts';

/** A log does not say how large its terminal was, and that changes. Agents wrap their own lines, so larger is safe. */
const SIZE = { cols: 400, rows: 200 };
const SCROLLBACK_ROWS = 10_000;
/** Where a picture is whole: before going home, clearing, swapping screens or beginning a synchronised update. */
const FRAME_START = /(?=\x1b\[(?:H|2J|\?1049[hl]|\?2026h))/;
const LONGEST_FRAME = 64 * KB;
const LINES_BETWEEN_LOOKS = 500;
const ROW_CHANGE = /\x1b\[[\d;]*[ABEFHd]/g;
const SCROLLS_OR_CLEARS = /\n|\x1b[DEM]|\x1b\[(?:\d*[JLMST]|\?1049[hl])/;
const ROW_CHANGES_OF_A_SPINNER = 5;
/** A command of our own, at which the emulator calls back. The scrollback has then been read, and is cleared. */
const LOOK_CODE = 7777;
const LOOK = `\x1b]${LOOK_CODE};\x07\x1b[3J`;
/** Another, which stands before lines that are printed wherever the cursor has been left. */
const PRINTING_CODE = 7778;
const PRINTING = `\x1b]${PRINTING_CODE};\x07`;
const UP_TO_LAST_MOVE = /^.*\x1b\[[\d;]*[A-HJKdf]/s;

/** The text of a program that draws its screen. It takes whole sequences, and returns whole lines. */
export class DrawnText {
  private readonly scroll = new Scroll();
  private unfinishedFrame = '';
  private lines = '';

  private constructor(private readonly terminal: Terminal) {
    terminal.parser.registerOscHandler(LOOK_CODE, () => {
      this.lines += this.scroll.show(rowsOf(terminal.buffer.active));
      return true;
    });
    terminal.parser.registerOscHandler(PRINTING_CODE, () => {
      this.leaveDeadScreen();
      return true;
    });
  }

  static async open(): Promise<DrawnText> {
    const { Terminal } = await import('@xterm/headless');
    return new DrawnText(
      new Terminal({ ...SIZE, scrollback: SCROLLBACK_ROWS, allowProposedApi: true, logLevel: 'off' }),
    );
  }

  push(text: string): Promise<string> {
    const frames = (this.unfinishedFrame + text).split(FRAME_START);
    const mayGrow = (frames.at(-1) ?? '').length < LONGEST_FRAME;
    this.unfinishedFrame = mayGrow ? (frames.pop() ?? '') : '';
    return this.draw(
      frames
        .map(withLooks)
        .join('')
        .replaceAll(LOOK + LOOK, LOOK),
    );
  }

  async settled(): Promise<string> {
    return (await this.drawLastFrame()) + this.scroll.settled();
  }

  async rest(): Promise<string> {
    return (await this.drawLastFrame()) + this.scroll.rest();
  }

  /** A killed agent leaves the cursor in its input. What is printed there, such as an error, would count as input. */
  private leaveDeadScreen(): void {
    const buffer = this.terminal.buffer.active;
    const row = buffer.getLine(buffer.baseY + buffer.cursorY)?.translateToString() ?? '';
    if (buffer.type !== 'alternate' || buffer.cursorX === 0 || !isPrompt(row)) return;
    this.lines += this.scroll.show(rowsOf(buffer));
    this.terminal.reset();
  }

  private drawLastFrame(): Promise<string> {
    const frame = this.unfinishedFrame;
    this.unfinishedFrame = '';
    return this.draw(withLooks(frame) + LOOK);
  }

  private async draw(text: string): Promise<string> {
    await new Promise<void>((resolve) => this.terminal.write(text, resolve));
    const { lines } = this;
    this.lines = '';
    return lines;
  }
}

/** Nearly all of a night's frames only turn a spinner. Reading the screen at each would take minutes. */
function withLooks(frame: string): string {
  const isSmall = (frame.match(ROW_CHANGE)?.length ?? 0) <= ROW_CHANGES_OF_A_SPINNER && !SCROLLS_OR_CLEARS.test(frame);
  if (isSmall) return frame;
  let lines = 0;
  const lineEnd = (): string => (++lines % LINES_BETWEEN_LOOKS === 0 ? `\n${LOOK}` : '\n');
  return LOOK + withPrintingMarked(frame).replaceAll('\n', lineEnd) + LOOK;
}

function withPrintingMarked(frame: string): string {
  const drawn = UP_TO_LAST_MOVE.exec(frame)?.[0] ?? '';
  const printed = frame.slice(drawn.length);
  return printed.includes('\n') ? drawn + PRINTING + printed : frame;
}

function rowsOf(buffer: IBuffer): string[] {
  const rows: string[] = [];
  for (let row = 0; row < buffer.length; row++) {
    const line = buffer.getLine(row);
    const start = line?.isWrapped ? (rows.pop() ?? '') : '';
    rows.push(start + (line?.translateToString(true) ?? ''));
  }
  return rows.map((row) => row.replaceAll('\u00a0', ' ').trimEnd());
}
