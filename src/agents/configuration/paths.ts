import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { nearestExisting } from '../../platform/files.ts';

export const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
export const hasWildcard = (pattern: string): boolean => /[*?[]/.test(pattern);
export const asPattern = (path: string): string => path.replace(/[*?[\]\\]/g, '\\$&');
export const asRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** The path or pattern with the links in it followed, as far as it exists. */
export function realStart(path: string): string {
  const existing = nearestExisting(path);
  return join(realpathSync.native(existing), relative(existing, path));
}

/** `folder` and those above it up to `top`, the outermost first. */
export function foldersDownTo(folder: string, top = '/'): string[] {
  return folder === top || folder === dirname(folder) ? [folder] : [...foldersDownTo(dirname(folder), top), folder];
}

/** What an absolute gitignore pattern says about the inside of a folder: `/a/**\/c` and `/a/b` give `**\/c`. */
export function patternsInside(pattern: string, folder: string): string[] {
  const names = folder.split('/').filter(Boolean);
  return remainders(pattern.split('/').filter(Boolean), names).map((parts) => parts.join('/'));
}

function remainders(parts: string[], names: string[]): string[][] {
  const [[part, ...laterParts], [name, ...laterNames]] = [parts, names];
  // A pattern for a folder covers all that is in it.
  if (part === undefined || name === undefined) return [parts];
  if (part !== '**') return matches(part, name) ? remainders(laterParts, laterNames) : [];
  return [...remainders(parts, laterNames), ...(laterParts.length > 0 ? remainders(laterParts, names) : [])];
}

/** A Mac's disk ignores case. */
function matches(part: string, name: string): boolean {
  const source = part.replace(/\\.|\[!?[\w.-]+\]|[\s\S]/g, (token) => {
    if (token === '*') return '.*';
    if (token === '?') return '.';
    return /^\[.+/.test(token) ? token.replace('[!', '[^') : asRegExp(token.slice(-1));
  });
  return new RegExp(`^${source}$`, 'i').test(name);
}
