import { historyBytes, type Pack, withPack } from '../git/packs.ts';
import { isPartialClone, readRefs, unfinishedOperation } from '../git/read.ts';
import type { Repo } from '../git/repo.ts';
import { readSettings } from '../git/settings.ts';
import { sendPack } from '../transfer/source.ts';
import { hear, type MessageOf, say } from '../wire/messages.ts';
import { isRefName, OBJECT_ID } from '../wire/validate.ts';
import type { Wire } from '../wire/wire.ts';

const FIRST_VERSION_WITH_HEAD_START = 2;

type Offer = Omit<MessageOf<'head-start'>, 'type'>;

export interface HeadStart {
  /** The history is on its way at this moment. */
  isSending: boolean;
  ended: Promise<void>;
}

/**
 * Reading a project's files takes about as long as sending its history. So a box that has no copy yet gets the history
 * meanwhile, and checks out its last commit. The `send` that follows makes that into what the user really has.
 * Resolves once that has begun, or with null for a repository that it would not help.
 */
export async function beginHeadStart(wire: Wire, repo: Repo, names: Omit<Offer, 'commit'>): Promise<HeadStart | null> {
  const [settings, refs, commit, bytes] = await Promise.all([
    readSettings(repo),
    readRefs(repo),
    repo.head(),
    historyBytes(repo),
  ]);
  const willBeRefused = isPartialClone(settings) || unfinishedOperation(repo) !== undefined;
  const isSparse = settings.get('core.sparsecheckout')?.at(-1) === 'true';
  if (!commit || willBeRefused || isSparse) return null;

  const tips = [...refs].filter(([name, value]) => isRefName(name) && OBJECT_ID.test(value)).map(([, id]) => id);
  const request = { repo: '', wants: [commit, ...tips], haves: [], shallow: [], indexed: true };
  const isWanted = offerHistory(wire, { ...names, commit });
  // Packing begins while the box's end is still starting.
  const needless = new AbortController();
  const signal = AbortSignal.any([wire.signal, needless.signal]);
  const send = async (pack: Pack): Promise<void> => {
    if (!(await isWanted)) return;
    headStart.isSending = true;
    await sendPack(repo.context, wire, request, pack);
    await wire.flush();
    headStart.isSending = false;
  };
  const packing = withPack(repo.with({ context: { ...repo.context, signal } }), request, send, bytes);
  const packingEnded = packing.catch(() => {});
  const ended = isWanted.then((wanted) => {
    if (wanted) return packing;
    needless.abort();
    return packingEnded;
  });
  const headStart = { isSending: false, ended };
  return headStart;
}

async function offerHistory(wire: Wire, offer: Offer): Promise<boolean> {
  if ((await wire.otherVersion()) < FIRST_VERSION_WITH_HEAD_START) return false;
  await say(wire, { type: 'head-start', ...offer });
  return (await hear(wire, 'wanting')).history;
}
