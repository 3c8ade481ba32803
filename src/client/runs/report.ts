import { setImmediate } from 'node:timers/promises';
import { eventSchema, type RunEvent } from '../../core/model/events.ts';
import { LOCAL } from '../../core/model/move.ts';
import { currentRuns } from '../../core/model/records.ts';
import type { Report } from '../../core/model/report.ts';
import { isOver, type Run } from '../../core/model/run.ts';
import { forMany } from '../../core/parse-many.ts';
import { describeRemains } from '../../core/words/leftovers.ts';
import { parseJson } from '../../platform/json-lines.ts';
import { buildReport } from '../../report/build.ts';
import type { HostRecord } from '../../report/states.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { withWorkspace } from '../moves/workspace.ts';
import type { ClientParts } from '../parts.ts';
import { Alerts } from '../settings/alerts.ts';
import { findRecords } from './run-finder.ts';
import { contextOn } from './work-on-boxes.ts';

/** As a host has sent it. The first release sends events, and later ones text. */
type Journal = Omit<HostRecord, 'events'> & { events: unknown[]; text?: string };

/** A newer box may have events that this release does not know. */
function parsed({ host, pulses, events, text }: Journal): HostRecord {
  const lines = text?.split('\n');
  const parser = forMany(eventSchema, (lines ?? events).length);
  const eventIn = (value: unknown): RunEvent | undefined => parser.safeParse(value).data;
  const all = lines?.map((line) => eventIn(parseJson(line.trim()))) ?? events.map(eventIn);
  return { host, pulses, events: all.filter((event) => event !== undefined) };
}

/** A host that cannot be reached leaves its part of the night unknown. */
async function journalsOf(hosts: Hosts, run: Run, records: readonly Run[]): Promise<Journal[]> {
  const read = async (record: Run): Promise<Journal[]> => {
    const host = await hosts.get(record.host);
    if (!(record === run && record.reachable) && !(await host.isAtHand())) return [];
    return [{ host: host.name, ...(await host.keeper.call('record', { id: run.id, asText: true })) }];
  };
  return (await Promise.all(records.map(read))).flat();
}

async function changesOf(hosts: Hosts, run: Run): Promise<Report['changes']> {
  if (!run.reachable) return null;
  return hosts
    .get(run.host)
    .then(({ keeper }) => keeper.call('changes', { id: run.id }))
    .catch(() => null);
}

async function hasComeHome({ hosts, machine }: ClientParts, run: Run): Promise<boolean> {
  if (run.host === LOCAL || !run.reachable || !isOver(run)) return false;
  const options = { ...contextOn(machine), remoteFolder: run.cwd, run: run.id };
  const left = await withWorkspace(await hosts.box(run.host), (channel, { askLeftovers }) =>
    askLeftovers(channel, options),
  ).catch(() => null);
  return left?.hasFolder === true && describeRemains(left) === null;
}

async function hasChannel(hosts: Hosts): Promise<boolean> {
  return Object.keys((await new Alerts(hosts).view()).channels).length > 0;
}

/** Only from the journals: its changes are unknown, and its next step may have been taken. */
export async function quickReport(hosts: Hosts, run: Run, records: readonly Run[]): Promise<Report> {
  const [journals, hasAlertChannel] = await Promise.all([journalsOf(hosts, run, records), hasChannel(hosts)]);
  return buildReport(run, journals.map(parsed), { isBroughtBack: false, hasAlertChannel }, Date.now());
}

export async function reportOn(client: ClientParts, id: string): Promise<Report> {
  const { hosts } = client;
  const { run, records } = await findRecords(hosts, id);
  const [journals, isBroughtBack, hasAlertChannel] = await Promise.all([
    journalsOf(hosts, run, records),
    hasComeHome(client, run),
    hasChannel(hosts),
  ]);
  // The keeper works these out while a long journal is being read here.
  const changes = changesOf(hosts, run);
  await setImmediate();
  const report = buildReport(run, journals.map(parsed), { isBroughtBack, hasAlertChannel }, Date.now());
  return { ...report, changes: await changes };
}

/** The report of the newest run that began in `folder`, for the checklist to learn from. */
export async function lastReportIn(hosts: Hosts, folder: string): Promise<Report | null> {
  const all = await hosts.recordsAtHand();
  const run = currentRuns(all).find(({ host, cwd, origin }) => (host === LOCAL ? cwd : origin?.cwd) === folder);
  const records = all.filter(({ id }) => id === run?.id);
  return run ? quickReport(hosts, run, records) : null;
}

/** The last lines that the run had printed by about `at`, on the host where it was then. */
export async function outputAt(
  hosts: Hosts,
  { run, segments }: Pick<Report, 'run' | 'segments'>,
  at: number,
): Promise<string> {
  const host = segments.findLast(({ from }) => Date.parse(from) <= at)?.host ?? run.host;
  return (await hosts.get(host)).keeper.call('outputAt', { id: run.id, at });
}
