import { type ReactNode, useState } from 'react';
import type { AppContract } from '../../src/contracts/app/index.ts';
import type { LeftBehindView } from '../../src/contracts/app/leftovers.ts';
import { LOCAL, type MoveProgress } from '../../src/core/model/move.ts';
import { titleOf } from '../../src/core/model/run.ts';
import { oneLine } from '../../src/core/words/format.ts';
import { isUnfilteredRefusal, noteOnChangedSince, notesOnPull } from '../../src/core/words/pull-notes.ts';
import type { Result } from '../../src/rpc/contract.ts';
import { app, closeWindow } from '../shared/bridge.ts';
import { Button, CopyButton, Footer } from '../shared/controls.tsx';
import { useAction, useAnswer, useEscapeToClose, useRuns } from '../shared/hooks.ts';
import { Notice, Outcome } from '../shared/status.tsx';
import { Steps } from '../shared/steps.tsx';
import { Displaced } from './displaced.tsx';
import { HomeFolder, useHomeFolder } from './home-folder.tsx';
import { Leftovers } from './leftovers.tsx';

type Work = Result<AppContract['pull']>;

export function PullView({ id }: { id: string }): ReactNode {
  const run = useRuns(id).runs?.find((candidate) => candidate.id === id);
  const home = useHomeFolder(id, true);
  const { into, isKnown } = home;
  const [steps, setSteps] = useState<MoveProgress[]>([]);
  const [commitUnfiltered, setCommitUnfiltered] = useState(false);
  const request = { id, into, commitUnfiltered };
  const pull = useAnswer(
    async (signal) => (isKnown ? app.call('pull', request, { signal, onItem: (step) => setSteps([step]) }) : null),
    [isKnown, into, commitUnfiltered],
  );
  useEscapeToClose();
  const box = run?.host === LOCAL ? 'its box' : run?.host;
  const title = run ? `Bring back “${titleOf(run, 40)}” from ${box}` : 'Bring back';
  return (
    <main>
      <title>{title}</title>
      {pull.answer ? (
        <>
          <h1 className="unseen">{title}</h1>
          <Brought id={id} into={into} work={pull.answer} onAgain={pull.again} />
        </>
      ) : (
        <>
          <div className="page">
            <div>
              <h1>{title}</h1>
              <p>Your files and the run stay as they are.</p>
            </div>
            <HomeFolder home={home} />
            {isKnown && !pull.problem && <Steps steps={steps} />}
          </div>
          <Notice status="fail" text={home.problem ?? pull.problem} />
          <Footer>
            {pull.problem && isUnfilteredRefusal(pull.problem) && (
              <Button onClick={() => setCommitUnfiltered(true)}>Bring back unfiltered</Button>
            )}
            {pull.problem && <Button onClick={pull.again}>Try again</Button>}
            <Button onClick={closeWindow}>Cancel</Button>
          </Footer>
        </>
      )}
    </main>
  );
}

function headline(work: Work, isApplied: boolean, left: LeftBehindView): string {
  const hasLeftovers = left.leftovers.length > 0;
  if ('pulledBefore' in work)
    return hasLeftovers ? `Some results are still on ${left.box}.` : 'All its work has come home.';
  if ('folder' in work) return 'The work is in this folder.';
  if (isApplied) return 'The work is in your checkout, and on this branch.';
  if (work.inCheckout) return 'The work is in your checkout already, and on this branch.';
  return work.conflictFree
    ? 'The work is on this branch.'
    : 'The work is on this branch, but cannot be applied for you.';
}

function Brought({ id, into, work, onAgain }: { id: string; into?: string; work: Work; onAgain(): void }): ReactNode {
  const [applied, setApplied] = useState<Result<AppContract['applyPulled']> | null>(null);
  const applying = useAction();
  const branch = 'branch' in work ? work : null;
  const folder = 'folder' in work ? work.folder : undefined;
  const place = branch?.branch ?? folder;
  const [left, setLeft] = useState<LeftBehindView>(work);
  const inCheckout = applied ?? branch?.inCheckout;
  const canApply = branch?.conflictFree && !inCheckout;
  const apply = (): void => applying.perform(async () => setApplied(await app.call('applyPulled', { id, into })));
  const needsThought = branch?.conflictFree === false || (!place && left.leftovers.length > 0);
  return (
    <>
      <Outcome status={needsThought ? 'warn' : 'pass'} text={headline(work, applied !== null, left)}>
        {place && (
          <div className="buttons">
            <code className="whole">{place}</code>
            <CopyButton text={place} />
          </div>
        )}
        {'pulledBefore' in work && <p className="muted">{work.pulledBefore}</p>}
        {branch && !inCheckout && (
          <p className="muted">{branch.reason ?? 'It applies without conflicts. Your files have not been touched.'}</p>
        )}
        {inCheckout?.filesOnly && (
          <p className="muted">Both sides had committed, so the box’s commits stay on the branch.</p>
        )}
        {inCheckout && inCheckout.changedSince.length > 0 && (
          <p className="muted">{oneLine(noteOnChangedSince(inCheckout.changedSince))}</p>
        )}
        {branch && !applied && notesOnPull(branch).map((note) => <small key={note}>{oneLine(note)}</small>)}
        <Displaced paths={applied?.displaced ?? []} />
        <Leftovers id={id} into={folder ?? into} left={left} onChange={setLeft} />
      </Outcome>
      <Notice status="fail" text={applying.problem} />
      <Footer>
        <Button disabled={applying.busy} onClick={onAgain}>
          Bring back again
        </Button>
        <Button className={canApply ? '' : 'primary'} onClick={closeWindow}>
          Done
        </Button>
        {canApply && (
          <Button className="primary" disabled={applying.busy} onClick={apply}>
            {applying.busy ? 'Applying…' : 'Apply'}
          </Button>
        )}
      </Footer>
    </>
  );
}
