import { join, relative } from 'node:path';
import type { Configuration } from '../../core/model/configuration.ts';
import { quoteWord } from '../../core/text/shell.ts';
import { expandHome, isWithin } from '../../platform/paths.ts';
import { asPattern, asRegExp, patternsInside } from './paths.ts';
import { unique } from './tables.ts';

/** On the box: the user's home, the project's root, and the folder that takes the configuration. */
export interface Places {
  home: string;
  root: string;
  folder: string;
}

interface Pair {
  from: string;
  to: string;
}

/** Gives the laptop's paths the same meaning on a box: its project, its home, and the files that came along. */
export class Translation {
  private readonly home: Pair;
  private readonly project: Pair;
  /** The innermost first. */
  private readonly pairs: Pair[];
  private readonly spellings = new Map<string, string>();
  private readonly anySpelling: RegExp;

  constructor({ origin, sources }: Pick<Configuration, 'origin' | 'sources'>, places: Places) {
    this.home = { from: origin.home, to: places.home };
    this.project = { from: origin.root, to: places.root };
    const carried = sources.map(({ path, name }) => ({ from: path, to: join(places.folder, name) }));
    this.pairs = [...carried, this.project, this.home].sort((a, b) => b.from.length - a.from.length);
    for (const { from, to } of this.pairs) for (const text of this.spellingsOf(from)) this.spellings.set(text, to);
    const longestFirst = [...this.spellings.keys()].sort((a, b) => b.length - a.length);
    this.anySpelling = new RegExp(`(?<![\\w.~-])(?:${longestFirst.map(asRegExp).join('|')})(?![\\w-]|\\.\\w)`, 'g');
  }

  path(typed: string): string {
    const path = expandHome(typed, this.home.from);
    const pair = this.pairs.find(({ from }) => isWithin(path, from));
    return pair ? join(pair.to, relative(pair.from, path)) : path;
  }

  /**
   * The patterns that cover on the box what an absolute one covers on the laptop. One for a folder above the project,
   * or with a wildcard on the way there, also covers the project.
   */
  patterns(pattern: string): string[] {
    const isIn = ({ from }: Pair): boolean => isWithin(pattern, asPattern(from));
    const pairs = isIn(this.project) ? [this.project] : this.pairs;
    const moved = pairs.flatMap(({ from, to }) =>
      patternsInside(pattern, from).map((inside) => join(asPattern(to), inside)),
    );
    return unique(this.pairs.some(isIn) ? moved : [pattern, ...moved]);
  }

  text(text: string): string {
    return text.replace(this.anySpelling, (found) => this.spellings.get(found) ?? found);
  }

  /** As `text`, with each new path quoted as its place in the line needs. */
  shell(text: string): string {
    return text.replace(this.anySpelling, (found, at: number) => {
      const path = quoteWord(this.spellings.get(found) ?? found);
      const quote = openQuoteIn(text.slice(text.lastIndexOf('\n', at) + 1, at));
      return path.startsWith("'") ? `${quote}${path}${quote}` : path;
    });
  }

  private spellingsOf(path: string): string[] {
    const inHome = isWithin(path, this.home.from) ? relative(this.home.from, path) : '';
    const homes = inHome ? ['~', '$HOME', '$\u007bHOME}', '"$HOME"'] : [];
    const spellings = [path, ...homes.map((home) => `${home}/${inHome}`)];
    return spellings.flatMap((text) => [text, text.replaceAll(' ', '\\ ')]);
  }
}

/** The quote that is open at the end of a piece of shell, or nothing. */
function openQuoteIn(line: string): string {
  const unclosed = line.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(["'].*)/g, '$1');
  return /["']/.exec(unclosed)?.[0] ?? '';
}
