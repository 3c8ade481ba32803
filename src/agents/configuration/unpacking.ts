import { isUtf8 } from 'node:buffer';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { Configuration, Extension, Shortfall, Table } from '../../core/model/configuration.ts';
import type { Environment } from '../../core/model/spec.ts';
import { listOf } from '../../core/words/format.ts';
import { makePrivateFolder, saveFile } from '../../platform/files.ts';
import { findProgram } from '../../platform/find-program.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import type { Recognised } from '../commands/in-words.ts';
import { sentencesOn } from '../start/note.ts';
import type { System } from './parcel.ts';
import { itemsOf, mapped, merged, tableOf, withStrings } from './tables.ts';
import { type Places, Translation } from './translation.ts';

/** An agent as it would start on the box without its configuration, and where that is to go. */
export interface Destination extends Recognised {
  places: Places;
  system: System;
  /** Nothing will be started, so there is time for slower proofs. */
  isTrial: boolean;
  /** Its conversation begins here, so it gets no note on the move. */
  begins: boolean;
}

/** How the agent has to be started for the configuration to apply. */
export interface Unpacked {
  args: string[];
  env: Environment;
}

/** Lays a configuration out in its folder on the box, and finds what of it cannot work there. */
export class Unpacking implements Shortfall {
  readonly translation: Translation;
  readonly staysBehind: string[];
  readonly unkept: string[];
  private readonly extensions: Extension[];

  constructor(
    readonly configuration: Configuration,
    readonly destination: Destination,
  ) {
    this.translation = new Translation(configuration, destination.places);
    this.staysBehind = [...configuration.staysBehind];
    this.unkept = [...configuration.unkept];
    this.extensions = configuration.extensions.filter((extension) => this.admits(extension));
  }

  path(name: string): string {
    return join(this.destination.places.folder, name);
  }

  /** For what restricts the agent, which has to outlast a power cut. */
  save(name: string, content: string): string {
    saveFile(this.path(name), content);
    return this.path(name);
  }

  writeFiles(): void {
    for (const { name, data, isExecutable } of this.configuration.files) {
      const content = this.translated(name, Buffer.from(data, 'base64'));
      makePrivateFolder(dirname(this.path(name)));
      writeFileSync(this.path(name), content, { mode: isExecutable ? 0o700 : 0o600 });
    }
  }

  /** Tells an agent that gets no note what it lacks, at the end of the first of these instruction files that it has. */
  tellWhatStayed(names: readonly string[]): void {
    const stayedBehind = [...this.configuration.leftOfProject, ...this.staysBehind];
    if (!this.destination.begins || stayedBehind.length === 0) return;
    const name = names.find((each) => existsSync(this.path(each))) ?? names.at(-1) ?? '';
    const note = [
      "Note from Nightcap: You work in a copy of the user's project, which was sent from another machine.",
      ...sentencesOn({ background: [], stayedBehind }),
    ];
    appendFileSync(this.path(name), `\n\n${note.join(' ')}\n`, { mode: 0o600 });
  }

  /** Those of a kind that can run here. */
  usable(kind: string): Extension[] {
    return this.extensions.filter((extension) => extension.kind === kind && extension.definition);
  }

  leave({ label, isGuard }: Extension, why: string): void {
    (isGuard ? this.unkept : this.staysBehind).push(`${label} (${why})`);
  }

  /** The `hooks` table. */
  hooks(): Table {
    const byEvent = this.usable('hook').map(({ name, definition }) => {
      const hooks = itemsOf(definition?.hooks).map((handler) => this.translatedHandler(tableOf(handler)));
      return { [name]: [{ ...definition, hooks }] };
    });
    return merged(byEvent, 'add up');
  }

  /** The MCP servers by name. */
  servers(): Table {
    const servers = Object.fromEntries(this.usable('server').map(({ name, definition }) => [name, definition]));
    return withStrings(servers, (text) => this.translation.text(text));
  }

  private translatedHandler(handler: Table): Table {
    const { translation } = this;
    return mapped(handler, (value, key) => {
      const isShellLine = key === 'command' && handler.args === undefined;
      return withStrings(value, (text) => (isShellLine ? translation.shell(text) : translation.text(text)));
    });
  }

  private translated(name: string, data: Buffer): string | Buffer {
    if (!isUtf8(data)) return data;
    const text = data.toString();
    const isShell = name.endsWith('.sh') || /^#!.*sh\b/.test(text);
    return isShell ? this.translation.shell(text) : this.translation.text(text);
  }

  private admits(extension: Extension): boolean {
    const { env, places } = this.destination;
    const isHere = (need: string): boolean =>
      isAbsolute(need) ? existsSync(need) : findProgram(need, env.PATH) !== null;
    const missing = extension.needs.map((need) => this.translation.path(need)).filter((need) => !isHere(need));
    if (missing.length === 0) return true;
    const names = missing.map((need) => abbreviateHome(need, places.home));
    this.leave(extension, `the box has no ${listOf(names, 'or')}`);
    return false;
  }
}
