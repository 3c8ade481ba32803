import type { PreparedRun } from '../client/start/plan.ts';
import { messageOf } from '../core/errors.ts';
import { type CheckResult, readinessOf, refuseOnFailure } from '../core/model/checks.ts';
import { type Forecast, forecastOf } from '../core/model/forecast.ts';
import { oneLine } from '../core/words/format.ts';
import type { Cli } from './command.ts';
import { checkLines } from './text.ts';

export interface Checked {
  /** Null when only the essential checks ran, since they say nothing about the night. */
  forecast: Forecast | null;
  checks: CheckResult[];
}

export async function runChecks({ client }: Cli, prepared: PreparedRun, inFull: boolean): Promise<Checked> {
  if (!inFull)
    return { forecast: null, checks: await client.check(prepared, { only: ({ essential }) => !!essential }) };
  // The forecast comes first and needs every row, so there is nothing else to show meanwhile.
  const { stderr } = process;
  if (stderr.isTTY) stderr.write('Checking…');
  const checks = await client.check(prepared).finally(() => stderr.isTTY && stderr.write('\r\x1b[K'));
  return { forecast: forecastOf(checks, prepared, Date.now()), checks };
}

export function checklistText({ forecast, checks }: Checked): string {
  const rows = checks.map(checkLines).join('\n');
  const lead = forecast && `${oneLine(forecast.message)}.`;
  return [lead, rows].filter(Boolean).join('\n\n');
}

const NOT_DONE = { Start: 'Not started', Add: 'Not added' } as const;

/** Returns once the user has accepted the warnings. Throws on a failure, or without a yes. */
export async function getAcknowledgement(
  { out }: Cli,
  { forecast, checks }: Checked,
  options: { yes?: boolean },
  verb: keyof typeof NOT_DONE = 'Start',
): Promise<void> {
  const verdict = readinessOf(checks);
  try {
    refuseOnFailure(checks, `${NOT_DONE[verb]}.`);
    if (verdict.status === 'pass' || options.yes) return;
    await out.confirm(`${verdict.message} ${verb} anyway?`, `${NOT_DONE[verb]}, because of the risks above.`, '--yes');
  } catch (error) {
    out.result({ error: { kind: 'refused', message: messageOf(error) }, forecast, checks }, '');
    throw error;
  }
}
