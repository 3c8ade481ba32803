import type { Env } from '../../platform/exec.ts';
import { loginEnvironment } from '../../platform/login-env.ts';
import { pathsFor } from '../../platform/paths.ts';
import { serveWorkspace } from './serve.ts';

/** Serves the laptop at the other end of this process's pipes. Git is found as in the user's own shell. */
export async function workspaceMain(env: Env): Promise<void> {
  const options = { env: await loginEnvironment(env), stateFolder: pathsFor(env).home };
  await serveWorkspace(process.stdin, process.stdout, options);
}
