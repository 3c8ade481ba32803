import { readFile } from 'node:fs/promises';
import { NightcapError } from '../core/errors.ts';
import { quoteWord } from '../core/text/shell.ts';
import { STUCK_ADVICE } from '../platform/login-shell.ts';
import type { Runtime } from '../platform/runtime.ts';
import { BOX_BIN, FIND_NODE, LOGIN_STUCK, OLDEST_NODE } from './box-shell.ts';
import type { Connection } from './ssh/index.ts';

const NO_NODE = 90;
const UPLOAD_TIMEOUT_MS = 300_000;

/** A version manager's shim would need the login environment. The real binary does not. */
const LOCATE_NODE = `${FIND_NODE}
[ -n "$node" ] || exit ${NO_NODE}
PATH=$login_path "$node" -p process.execPath`;

const LAUNCHER = `#!/bin/sh
case $1 in __workspace) program=workspace ;; *) program=nightcap ;; esac
exec "$HOME/${BOX_BIN}/runtime" "$HOME/${BOX_BIN}/$program.cjs" "$@"`;

/**
 * Its input is the two bundles, and its arguments are their sizes and Node's path. Each file is renamed into place, so
 * a cut harms nothing.
 */
const INSTALL = `set -e
umask 077
mkdir -p "$HOME/${BOX_BIN}"
cd "$HOME/${BOX_BIN}"
trap 'rm -f "new.$$" "both.$$"' EXIT
cat >"both.$$"
[ "$(wc -c <"both.$$" | tr -d ' ')" = "$(($1 + $2))" ]
tail -c "$2" "both.$$" >"new.$$"
mv -f "new.$$" workspace.cjs
head -c "$1" "both.$$" >"new.$$"
mv -f "new.$$" nightcap.cjs
ln -s "$3" "new.$$"
mv -f "new.$$" runtime
printf '%s\\n' ${LAUNCHER.split('\n').map(quoteWord).join(' ')} >"new.$$"
chmod 700 "new.$$"
mv -f "new.$$" nightcap
`;

/** Puts this build on the box. It needs no root and touches no run: a running process has its code in memory. */
export async function installOnBox(connection: Connection, runtime: Runtime, boxName: string): Promise<void> {
  const reading = Promise.all([readFile(runtime.boxBundle), readFile(runtime.workspaceBundle)]);
  const [bundles, node] = await Promise.all([reading, locateNode(connection, boxName)]);
  const sizes = bundles.map(({ length }) => String(length));
  const argv = ['/bin/sh', '-c', INSTALL, 'nightcap-install', ...sizes, node];
  const input = Buffer.concat(bundles);
  const { code, stderr } = await connection.run(argv, { input, timeoutMs: UPLOAD_TIMEOUT_MS });
  if (code !== 0) throw notUploaded(boxName, stderr);
}

async function locateNode(connection: Connection, boxName: string): Promise<string> {
  const { code, stdout, stderr } = await connection.run(['/bin/sh', '-c', LOCATE_NODE], {
    timeoutMs: UPLOAD_TIMEOUT_MS,
  });
  if (code === NO_NODE) {
    throw new NightcapError(
      `${boxName} has no Node ${OLDEST_NODE} or later, so it has to be set up first: nightcap box setup ${quoteWord(boxName)}`,
    );
  }
  if (code === LOGIN_STUCK) throw notUploaded(boxName, `Its login shell did not finish starting. ${STUCK_ADVICE}`);
  if (code !== 0) throw notUploaded(boxName, stderr);
  return stdout.trimEnd().split('\n').at(-1) ?? '';
}

function notUploaded(boxName: string, cause: string): Error {
  return new NightcapError(`Nightcap could not be uploaded to ${boxName}. ${cause.trim()}`.trim());
}
