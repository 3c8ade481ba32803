import { carriesConversation } from '../../agents/conversation.ts';
import { NightcapError } from '../../core/errors.ts';
import { copyIdOf, LOCAL, type MoveProgress } from '../../core/model/move.ts';
import { NO_OLD_RUNS } from '../../core/model/old-runs.ts';
import { hasEnded, type Run } from '../../core/model/run.ts';
import type { Environment } from '../../core/model/spec.ts';
import type { Work } from '../../core/model/verdict.ts';
import { formatBytes } from '../../core/words/format.ts';
import type { Progress, Sent, SyncContext, WorkspaceChannel } from '../../sync/index.ts';
import type { ProjectChoices } from '../boxes/box-book.ts';
import type { BoxHost } from '../hosts/box-host.ts';
import type { BoxLink } from '../hosts/box-link.ts';
import type { Host } from '../hosts/host.ts';
import { foldersOfTasks, idsWithFallback } from '../queue/kept-folders.ts';
import { AgentLuggage, type Belongings, phraseOnIgnored } from './configuration.ts';
import type { Controls } from './controls.ts';
import { problemAtHome, type Returner, type Traveller } from './proof.ts';
import { Readiness } from './readiness.ts';

export type { Controls };

export const workspaceCode = (): Promise<typeof import('../../sync/index.ts')> => import('../../sync/index.ts');

/** What a copy needs of this machine. */
export interface LocalSide extends Controls {
  env: Environment;
  stateFolder: string;
}

/** Takes a project's files across in two passes: one while the run still works, and one after it has stopped. */
export interface Carrier {
  /** Also sets the project up, and throws if the run could not work at the other end. */
  firstPass(): Promise<void>;
  /** For after a long wait, in which the link may have been replaced. */
  reopen(): Promise<void>;
  /** After a pass to a box: the run's folder there. */
  folderOnBox?(): string | undefined;
  lastPass(): Promise<Landing>;
  /** For once the run has arrived, or will not: until then its folder is kept for it. */
  close(): void;
}

export interface Landing {
  cwd: string;
  /** Where files went that were in the way. */
  displaced: string[];
  belongings?: Belongings;
  /** Makes the record of the run's work true at the other end. */
  revise?(work: Work): Work;
}

const PHASES: Record<Progress['phase'], string> = {
  scanning: 'Looking through the project',
  history: 'Git history',
  files: 'Files',
  writing: 'Putting the files in place',
};

export function syncContext(
  { env, stateFolder, signal, onProgress }: LocalSide,
  step: MoveProgress['step'],
): SyncContext {
  const report = ({ phase, bytes, totalBytes }: Progress): void =>
    onProgress?.({
      step,
      fraction: totalBytes ? bytes / totalBytes : null,
      detail: bytes ? `${PHASES[phase]}: ${formatBytes(bytes)}` : PHASES[phase],
    });
  return { env, stateFolder, signal, onProgress: report };
}

/** The folders that runs other than `id` are working in. Hours can lie between two passes, so each asks anew. */
export async function busyFolders(host: Host, id: string | null): Promise<string[]> {
  const [runs, ofTasks] = await Promise.all([
    host.keeper.call('list', NO_OLD_RUNS),
    host.name === LOCAL ? [] : foldersOfTasks(host),
  ]);
  const live = runs.filter((run) => run.id !== id && !hasEnded(run));
  return [...live.flatMap(foldersOf), ...ofTasks];
}

/** A task leaves the user's checkout alone, while a copy on a box holds its history. */
function foldersOf({ cwd, worktree, ownWorktree }: Run): string[] {
  if (!worktree) return [cwd];
  return ownWorktree?.project === cwd ? [worktree] : [cwd, worktree];
}

async function lineTo(link: BoxLink): Promise<Pick<Carrier, 'reopen' | 'close'> & { channel(): WorkspaceChannel }> {
  let open = await link.openWorkspace();
  return {
    channel: () => open.channel,
    async reopen() {
      open.close();
      open = await link.openWorkspace();
    },
    close: () => open.close(),
  };
}

/** With `shared`, that copy has the files already, and none is sent. */
export async function carrierToBox(
  box: BoxHost,
  traveller: Traveller,
  choices: ProjectChoices,
  side: LocalSide,
  shared?: Pick<Sent, 'root' | 'cwd'>,
): Promise<Carrier> {
  const run = { id: traveller.id, cwd: traveller.plan.cwd };
  const luggage = new AgentLuggage(traveller, side);
  const readiness = new Readiness(box, traveller, choices, side);
  const { runsOnTheirWay, sendWorkspace } = await workspaceCode();
  side.onProgress?.({ step: 'copying', fraction: null, detail: null });
  const { channel, reopen, close } = await lineTo(await box.link());
  const notes = runsOnTheirWay(syncContext(side, 'copying'));
  const expected = new Set([run.id, ...(await idsWithFallback(traveller.here.host, box.name))]);
  const withdrawals = await Promise.all([...expected].map((id) => notes.leave(id)));
  let sent: Sent | undefined;
  const send = async (step: MoveProgress['step']): Promise<Pick<Sent, 'root' | 'cwd' | 'displaced'>> => {
    if (shared) return { ...shared, displaced: [] };
    sent = await sendWorkspace(channel(), {
      ...syncContext(side, step),
      folder: run.cwd,
      run: run.id,
      include: [...choices.include, ...luggage.projectFiles],
      unfiltered: choices.unfiltered,
      busy: () => busyFolders(box, null),
      preparing: step === 'copying',
      after: sent,
    });
    return sent;
  };
  return {
    async firstPass() {
      await luggage.prove(box);
      await readiness.prepare(await send('copying'));
    },
    reopen,
    folderOnBox: () => (shared ?? sent)?.cwd,
    async lastPass() {
      const belongings = await luggage.pack(choices);
      const landing = await send('copying-changes');
      await readiness.catchUp(landing);
      return { ...landing, belongings };
    },
    close() {
      for (const withdraw of withdrawals) withdraw();
      close();
    },
  };
}

export async function carrierFromBox(
  link: BoxLink,
  returner: Returner,
  local: Host,
  side: LocalSide,
): Promise<Carrier> {
  const { run, folder } = returner;
  const { askLeftovers, prepareMoveBack, moveBack } = await workspaceCode();
  const { channel, ...line } = await lineTo(link);
  const place = { folder, remoteFolder: run.cwd, run: copyIdOf(run), name: run.name };
  const pass = async (step: MoveProgress['step']): Promise<Parameters<typeof moveBack>[1]> => ({
    ...syncContext(side, step),
    ...place,
    busy: await busyFolders(local, run.id),
  });
  let leftovers: string[] = [];
  return {
    async firstPass() {
      const options = await pass('copying');
      const landing = await prepareMoveBack(channel(), options);
      if (carriesConversation(run.command)) {
        leftovers = (await askLeftovers(channel(), options)).leftovers.map(({ path }) => path);
      }
      if (returner.skipsProof) return;
      side.onProgress?.({ step: 'proving', fraction: null, detail: null });
      const problem = await problemAtHome(returner, landing);
      if (problem) throw new NightcapError(problem, 'refused');
    },
    async lastPass() {
      const landing = await moveBack(channel(), await pass('copying-changes'));
      return { ...landing, belongings: { stayedBehind: phraseOnIgnored(leftovers) } };
    },
    ...line,
  };
}
