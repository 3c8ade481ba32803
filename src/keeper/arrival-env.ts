import { isSandboxed } from '../core/model/assignment.ts';
import type { Arrival } from '../core/model/move.ts';
import type { Environment, Plan } from '../core/model/spec.ts';
import { withProjectPath } from '../platform/project-path.ts';

/** A sandboxed agent gets no folder of the project on its PATH: it could put a program there that builds its sandbox. */
export function environmentOnArrival(env: Environment, { assignment }: Plan, arrival: Arrival | null): Environment {
  return arrival && !isSandboxed(assignment) ? withProjectPath(env, arrival.cwd) : env;
}
