import { allowsLine } from '../../core/model/assignment.ts';
import type { Spec } from '../../core/model/spec.ts';
import type { Verify } from '../../core/model/verdict.ts';
import { confined, tidyAfterConfinement, withPathInSight } from '../../platform/confine/index.ts';
import type { Machine } from '../../platform/machine.ts';
import { PROJECT_PATH, withProjectPath } from '../../platform/project-path.ts';
import { type CheckLaunch, type CheckOutcome, runCheck, shellCommandFor } from '../../work/check-process.ts';
import { confinementOf } from './scratch.ts';

/** Runs a check once, with no more rights than the run's agent has. */
export async function runCheckOf(
  spec: Pick<Spec, 'id' | 'cwd' | 'assignment'>,
  { line, timeoutMs }: Verify,
  machine: Machine,
  { env, ...controls }: Pick<CheckLaunch, 'env' | 'signal' | 'onStart'>,
): Promise<CheckOutcome> {
  const { cwd, assignment } = spec;
  const bounds = allowsLine(assignment, line) ? null : confinementOf(spec, machine);
  // The project's folders come onto the PATH only inside the sandbox, so that none of their programs builds it.
  const { PATH } = withProjectPath(bounds ? withPathInSight(env) : env, cwd);
  const withPath = env[PROJECT_PATH] ? ['/usr/bin/env', `PATH=${PATH}`] : [];
  const shell = [...withPath, ...shellCommandFor(line)];
  const outcome = await runCheck({
    command: bounds ? confined({ ...bounds, project: cwd }, shell) : shell,
    cwd,
    env: { ...env, ...(bounds && { ...withPathInSight(env), ...bounds.env, TMPDIR: bounds.scratch }), PWD: cwd },
    timeoutMs,
    ...controls,
  });
  if (bounds) tidyAfterConfinement(cwd);
  return outcome;
}
