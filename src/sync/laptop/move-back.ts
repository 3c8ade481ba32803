import { join } from 'node:path';
import { slugOf } from '../../core/text/slug.ts';
import type { WorkspaceChannel } from './channel.ts';
import { type FetchOptions, withFetch } from './fetch.ts';
import { land } from './land.ts';

export interface MovedBack {
  root: string;
  cwd: string;
  /** False when the run continues in a folder beside the original. */
  inPlace: boolean;
  /** Where local files went that were in the way. */
  displaced: string[];
}

function pass(channel: WorkspaceChannel, options: FetchOptions, rehearsal: boolean): Promise<MovedBack> {
  return channel.run(options, (context, wire) =>
    withFetch(context, wire, options, 'move', async (fetch) => {
      const beside = `${fetch.root}-${slugOf(options.name)}`;
      const { root, displaced } = await land(fetch, { inPlace: true, beside, busy: options.busy, rehearsal });
      return { root, cwd: join(root, fetch.subfolder), inPlace: root === fetch.root, displaced };
    }),
  );
}

/** The pass before the stop: downloads the content and changes no file, so the user may go on editing. */
export function prepareMoveBack(channel: WorkspaceChannel, options: FetchOptions): Promise<MovedBack> {
  return pass(channel, options, true);
}

/** The pass after the stop: downloads the difference, chooses the folder and writes it. */
export function moveBack(channel: WorkspaceChannel, options: FetchOptions): Promise<MovedBack> {
  return pass(channel, options, false);
}
