import { stopIfConfirmed } from '../../client/questions/confirmations.ts';
import { answerRun } from '../../client/runs/answer.ts';
import { ageOf, isSignIn, offersFor } from '../../contracts/app/offers.ts';
import { MINUTE } from '../../core/limits.ts';
import { LOCAL } from '../../core/model/move.ts';
import type { AgentRequest, Answer } from '../../core/model/request.ts';
import { elapsedMs, hasEnded, needsAttention, type Run, stateLabel, titleOf } from '../../core/model/run.ts';
import { agentFacts, lostWorkNote, obstacleNote } from '../../core/words/agent-facts.ts';
import { formatDuration } from '../../core/words/format.ts';
import { confirmIn } from '../confirm.ts';
import type { Nightcap } from '../nightcap.ts';
import { action, type Item, line, note, submenu } from './items.ts';
import { fit, fitTitle, requestInMenu } from './labels.ts';

/** The text form of the sign, which a Mac would otherwise draw as an emoji. */
export const ATTENTION = '⚠\ufe0e ';
const HOST_COLUMNS = 14;

/** A run's one row. Its submenu has what there is to know and to do. */
export function runItem(nightcap: Nightcap, run: Run, now: number): Item[] {
  const { windows } = nightcap;
  const { id } = run;
  const host = run.host === LOCAL ? '' : ` on ${fit(run.host, HOST_COLUMNS)}`;
  const text = fitTitle(needsAttention(run) ? ATTENTION : '', titleOf(run), `${host} — ${stateLabel(run)}`);
  const request = run.reachable && !hasEnded(run) ? run.agent?.request : null;
  const views = [
    action('Open terminal', () => windows.open({ view: 'run', id })),
    action('Open report', () => windows.open({ view: 'report', id })),
  ];
  const again = isSignIn(run) ? [] : [action('Run again…', () => windows.open({ view: 'start', again: id }))];
  const items = submenu(
    text,
    request ? requestItems(nightcap, run, request) : note(hasEnded(run) ? run.endMessage : obstacleNote(run, now)),
    ...(hasEnded(run) ? [] : run.warnings.map(({ message }) => note(message))),
    views,
    [...moveItems(nightcap, run), ...again],
    hasEnded(run) ? [] : [action(run.stopping ? 'Kill now…' : 'Stop…', () => stop(nightcap, id))],
    factItems(run, now),
  );
  // The ids make the menu anew when only what a click acts on has changed.
  return items.map((item) => ({ ...item, id: `${id} ${request?.id ?? ''}` }));
}

function requestItems({ client, windows }: Nightcap, run: Run, request: AgentRequest): Item[] {
  const { lines, isWhole } = requestInMenu(request);
  const answer = (decision: Answer['decision']): Promise<Run> =>
    answerRun(client.hosts, run, { request: request.id, decision }, { via: 'app' });
  // The keyboard enters a submenu at its first action, which should not be Allow.
  const buttons = isWhole
    ? [action('Deny', () => answer('deny')), action('Allow', () => answer('allow'))]
    : [action('Read and answer…', () => windows.open({ view: 'run', id: run.id }))];
  return [...lines.map(line), ...buttons];
}

function factItems(run: Run, now: number): Item[] {
  const facts = [...(run.task ? [run.name] : []), timeOf(run, now), ...agentFacts(run)];
  return [...note(facts.join(' · ')), ...note(lostWorkNote(run))];
}

function timeOf(run: Run, now: number): string {
  if (run.lastSeenAt && !hasEnded(run)) return `Last seen ${ageOf(run.lastSeenAt, now)}`;
  const ms = elapsedMs(run, now);
  if (hasEnded(run)) return `Ran for ${formatDuration(ms)}`;
  // A menu cannot count seconds while it is open.
  return ms < MINUTE ? 'Just started' : `Started ${formatDuration(ms)} ago`;
}

function moveItems({ boxes, jobs, windows }: Nightcap, run: Run): Item[] {
  const to = jobs.destinationOf(run.id);
  const offers = to
    ? [{ label: `Moving to ${to === LOCAL ? 'this Mac' : to}…`, route: { view: 'move', id: run.id, to } as const }]
    : offersFor(run, boxes.names);
  return offers.map(({ label, route }) => action(label, () => windows.open(route)));
}

function stop({ client, runs }: Nightcap, id: string): Promise<unknown> {
  const run = runs.get(id);
  return stopIfConfirmed(client, run, run.stopping, confirmIn());
}
