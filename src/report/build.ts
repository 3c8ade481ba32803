import { MINUTE, SECOND } from '../core/limits.ts';
import { LOCAL } from '../core/model/move.ts';
import { type Loss, type Report, SEGMENT_KINDS, type SegmentKind } from '../core/model/report.ts';
import { hasEnded, isOver, type Run } from '../core/model/run.ts';
import { needsUser, obstacleOf } from '../core/words/agent.ts';
import { formatClock, formatDuration, iso } from '../core/words/format.ts';
import { outcomeOf } from '../core/words/verdict.ts';
import { answersIn } from './answers.ts';
import { crashesIn } from './crashes.ts';
import { fallbackNews } from './fallback-news.ts';
import { lossesOf, type Told } from './losses.ts';
import { type HostRecord, stepsOf } from './states.ts';
import { type Segment, timelineOf } from './timeline.ts';

const ENDINGS = { finished: 'Finished', failed: 'Failed', stopped: 'Stopped', lost: 'Lost' } as const;

/** What a report needs beyond the run and its journals. */
export interface Findings {
  hasAlertChannel: boolean;
  /** Its box is known to have none of its work that this machine lacks. */
  isBroughtBack: boolean;
}

/** Its `changes` are left unknown, since only the run's host can work them out. */
export function buildReport(run: Run, records: readonly HostRecord[], findings: Findings, now: number): Report {
  const { hasAlertChannel, isBroughtBack } = findings;
  const from = Date.parse(run.createdAt);
  const to = Math.max(from, run.endedAt ? Date.parse(run.endedAt) : now);
  const steps = stepsOf(records);
  const segments = timelineOf(records, from, to, steps);
  const totals = Object.fromEntries(Object.keys(SEGMENT_KINDS).map((kind) => [kind, 0])) as Record<SegmentKind, number>;
  for (const segment of segments) totals[segment.kind] += segment.to - segment.from;
  const told = withShownForms(segments);
  const losses = lossesOf(told, records, { run, hasAlertChannel, end: to });
  return {
    from: iso(from),
    to: iso(to),
    ms: to - from,
    run,
    headline: [
      leadOf(run, segments, now),
      balanceOf(totals, losses),
      ...fallbackNews(records, now),
      ...memoryNews(records, now),
    ].join(' '),
    segments: told.map(([, shown]) => shown),
    totals,
    battery: batteryOf(records),
    losses,
    crashes: crashesIn(steps),
    answers: answersIn(records),
    changes: null,
    lastMessage: run.agent?.lastMessage ?? null,
    costUsd: run.agent?.costUsd ?? null,
    nextStep: nextStepFor(run, isBroughtBack, now),
  };
}

/** Writing out a time is slow enough to count, and each segment begins where the last one ended. */
function withShownForms(segments: readonly Segment[]): Told[] {
  let reached: string | undefined;
  return segments.map((segment) => {
    const from = reached ?? iso(segment.from);
    reached = iso(segment.to);
    return [segment, { from, to: reached, ms: segment.to - segment.from, kind: segment.kind, host: segment.host }];
  });
}

function leadOf(run: Run, segments: readonly Segment[], now: number): string {
  const clock = (at: number): string => formatClock(at, now);
  const since = segments.at(-1)?.from ?? now;
  // The outcome of the work leads, whatever happened to the terminal afterwards.
  const outcome = outcomeOf(run);
  if (outcome && run.verdict) return outcome.text;
  if (outcome) {
    const idleSince = segments.findLast(({ kind }) => kind === 'idle')?.from ?? since;
    const stoppedAt = run.agent?.done || !run.endedAt ? idleSince : Date.parse(run.endedAt);
    return `The agent stopped at ${clock(stoppedAt)}, and nothing verified its work.`;
  }
  if (run.endedAt) return `${ENDINGS[run.state as keyof typeof ENDINGS]} at ${clock(Date.parse(run.endedAt))}.`;
  if (run.lastSeenAt) return `Last seen on ${run.host} at ${clock(Date.parse(run.lastSeenAt))}.`;
  const obstacle = obstacleOf(run, now);
  return obstacle ? `It ${obstacle}, since ${clock(since)}.` : `Still ${run.state}.`;
}

function balanceOf(totals: Record<SegmentKind, number>, losses: readonly Loss[]): string {
  const lostMs = losses.reduce((sum, { ms }) => sum + ms, 0);
  const lost = lostMs >= MINUTE ? `, lost ${formatDuration(lostMs)}${mainCauseOf(losses)}` : '';
  const unknown = totals.unknown >= MINUTE ? ` There is no record of ${formatDuration(totals.unknown)}.` : '';
  const worked = totals.working < SECOND ? 'under 1 s' : formatDuration(totals.working);
  return `Worked ${worked}${lost}.${unknown}`;
}

/** Worded to follow "lost 2 h". Causes that took under a minute are left out. */
function mainCauseOf(losses: readonly Loss[]): string {
  const byCause = new Map<string, number>();
  for (const { cause, ms } of losses) byCause.set(cause, (byCause.get(cause) ?? 0) + ms);
  const [main, ...others] = [...byCause].filter(([, ms]) => ms >= MINUTE).sort((a, b) => b[1] - a[1]);
  if (!main) return '';
  const [cause, ms] = main;
  return others.length === 0 ? ` to ${cause}` : `, ${formatDuration(ms)} of it to ${cause}`;
}

/** A killed child costs no time that could be measured, but may explain a poor night. */
function memoryNews(records: readonly HostRecord[], now: number): string[] {
  const times = records
    .flatMap(({ events }) => events.filter(({ type }) => type === 'memory-kill'))
    .map(({ at }) => at)
    .sort((a, b) => a - b);
  const [first] = times;
  if (first === undefined) return [];
  const again = times.length > 1 ? ', and again later' : '';
  return [`Memory ran out at ${formatClock(first, now)}${again}.`];
}

function batteryOf(records: readonly HostRecord[]): Report['battery'] {
  return records
    .flatMap(({ events }) => events.filter((event) => event.type === 'power'))
    .sort((a, b) => a.at - b.at)
    .flatMap(({ at, power }) =>
      power.percent === null ? [] : { at: iso(at), percent: power.percent, pluggedIn: power.source === 'ac' },
    );
}

function nextStepFor(run: Run, isBroughtBack: boolean, now: number): Report['nextStep'] {
  if (!hasEnded(run) && needsUser(run, now)) return 'answer';
  if (run.host !== LOCAL && isOver(run) && !isBroughtBack) return 'bring-back';
  return hasEnded(run) ? 'run-again' : 'open';
}
