import './plain-schemas.ts';
import { messageOf } from '../core/errors.ts';
import { renameProcess } from '../platform/process-name.ts';
import { workspaceMain } from '../sync/box/main.ts';

// A box's end of a copy, apart from all else that a box runs: reading through that would double its time to start.
renameProcess();
workspaceMain(process.env).catch((error) => {
  console.error(messageOf(error));
  process.exit(1);
});
