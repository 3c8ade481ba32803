import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import type { Sink } from '../git/blobs.ts';
import type { Repo } from '../git/repo.ts';
import { readValue } from '../state/content.ts';
import { contentOf, type Delta, deltaOf, fileKey, type Inventory, modeIn } from '../state/inventory.ts';
import { onDisk, parentOf, statOf } from '../state/paths.ts';
import { checkOut } from './check-out.ts';
import { type Guess, noGuess, writeGuess } from './guess.ts';
import { newFile } from './new-file.ts';
import { type Modes, sortGuess } from './sort-guess.ts';

/** Below this, starting git takes longer than writing the files. */
const FILES_WORTH_A_CHECKOUT = 200;

/** A file with its key and value in an inventory, and the blob that has its bytes. */
interface StagedFile {
  path: string;
  key: string;
  value: string;
  blob: string;
}

/**
 * A folder that does not exist yet, filled under another name and renamed as a whole. That spares each file its way
 * through the store. It holds only regular files and their folders, so nothing is written through a link.
 */
export class Draft {
  /** The files that it holds, as they are wanted, and the index that came with a guess. */
  held: Inventory = new Map();
  /** The top repository has an index already, which is as `held` says. */
  hasIndex = false;
  private readonly attempts: string;
  private readonly folder: string;
  private readonly made = new Set<string>();
  private modes: Modes = { plain: '', executable: '' };
  /** What git writes before it is known which files are wanted. */
  private guess: Promise<Guess> = Promise.resolve(noGuess());
  private isGuessWritten = Promise.resolve(false);

  private lacking: { wanted: Inventory; changes: Delta } | undefined;

  constructor(readonly root: string) {
    this.attempts = join(dirname(root), `.${basename(root)}.drafts`);
    this.folder = join(this.attempts, randomUUID());
  }

  /** Begins to write a commit's files, most of which will be wanted. `keepRightGuesses` has to follow. */
  guessFrom(repo: Repo, commit: string): void {
    this.guess = new Promise((onListed) => {
      this.isGuessWritten = this.letGitWrite(() => writeGuess(repo, this.folder, commit, onListed));
      // A failure is met where the writing is awaited.
      const onEnded = (): void => onListed(noGuess());
      this.isGuessWritten.then(onEnded, onEnded);
    });
  }

  /** The entries of the guessed commit, as those of an index. */
  async guessedIndex(): Promise<Inventory> {
    return (await this.guess).index;
  }

  /** Takes the guessed files that are as `wanted` has them, and removes the others. */
  async keepRightGuesses(wanted: Inventory, unlikeStaged: Set<string> | undefined): Promise<void> {
    const { exact, inexact } = sortGuess(await this.guess, wanted, unlikeStaged, this.modes);
    this.held = exact;
    // This much can be done while git is still writing.
    this.changesTo(wanted);
    this.hasIndex = await this.isGuessWritten;
    if (!this.hasIndex) return this.forgetEntries();
    for (const file of inexact) {
      const isRight = file.hasRightBytes || (await this.hasBytesOf(file.path, file.value));
      if (isRight) this.hold(file, file.writtenMode);
      else this.remove(file.path);
    }
  }

  /** What it still lacks. That only shrinks, so a whole project is compared just once. */
  changesTo(wanted: Inventory): Delta {
    const earlier = this.lacking?.wanted === wanted ? this.lacking.changes : deltaOf(this.held, wanted);
    const changes = earlier.filter(([key, value]) => this.held.get(key) !== value);
    this.lacking = { wanted, changes };
    return changes;
  }

  /** Takes from `repo` files that equal their blob. Any that it fails at are still missing. */
  async checkOut(repo: Repo, files: StagedFile[]): Promise<void> {
    if (files.length < FILES_WORTH_A_CHECKOUT) return;
    await this.letGitWrite(async () => {
      const written = new Set(await checkOut(repo, this.folder, files));
      for (const file of files) if (written.has(file.path)) this.hold(file, this.modes.plain);
    });
  }

  /** False if git failed. The draft is empty then. */
  private async letGitWrite(write: () => Promise<void>): Promise<boolean> {
    mkdirSync(this.folder, { recursive: true });
    this.made.add('');
    const { mode } = statSync(this.folder);
    this.modes = { plain: (mode & 0o666).toString(8), executable: (mode & 0o777).toString(8) };
    try {
      await write();
      return true;
    } catch {
      // The other way meets a lasting fault again, and names it.
      await rm(this.folder, { recursive: true, force: true });
      this.made.clear();
      this.forgetEntries();
      return false;
    }
  }

  private forgetEntries(): void {
    this.held.clear();
    this.lacking = undefined;
    this.hasIndex = false;
  }

  private async hasBytesOf(path: string, value: string): Promise<boolean> {
    const content = contentOf(value);
    const file = onDisk(this.folder, path);
    const stats = statOf(file);
    if (!content || content.size !== stats?.size) return false;
    return contentOf(await readValue(file, stats, async () => {}))?.hash === content.hash;
  }

  private hold({ path, key, value }: Omit<StagedFile, 'blob'>, writtenMode: string): void {
    const mode = modeIn(value);
    if (mode !== writtenMode) chmodSync(onDisk(this.folder, path), Number.parseInt(mode, 8));
    this.held.set(key, value);
  }

  /** With the folders that it leaves empty. */
  private remove(path: string): void {
    rmSync(onDisk(this.folder, path), { recursive: true });
    try {
      for (let folder = parentOf(path); folder; folder = parentOf(folder)) rmdirSync(onDisk(this.folder, folder));
    } catch (error) {
      if (codeOf(error) !== 'ENOTEMPTY') throw error;
    }
  }

  /** Content other than the `value` describes is dropped. Undefined if the disk takes the name for another's. */
  open(path: string, value: string, { mode, hash }: { mode: number; hash: string }): Sink | undefined {
    const parent = parentOf(path);
    try {
      if (!this.made.has(parent)) mkdirSync(onDisk(this.folder, parent), { recursive: true });
      this.made.add(parent);
      return newFile(onDisk(this.folder, path), mode, (got) => {
        if (got === hash) this.held.set(fileKey(path), value);
        return got === hash;
      });
    } catch (error) {
      if (['EEXIST', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
      throw error;
    }
  }

  /** Also removes what killed attempts have left. One that still runs has lost its claim, and may be in the way. */
  async publish(): Promise<void> {
    if (this.made.size > 0) renameSync(this.folder, this.root);
    await rm(this.attempts, { recursive: true, force: true }).catch(() => {});
  }

  async discard(): Promise<void> {
    await this.isGuessWritten.catch(() => {});
    await rm(this.folder, { recursive: true, force: true });
  }
}
