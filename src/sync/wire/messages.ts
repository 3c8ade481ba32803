import * as z from 'zod';
import { messageOf, NightcapError } from '../../core/errors.ts';
import { boxFolderSchema, remainsSchema } from '../../core/model/leftovers.ts';
import { repoFiltersSchema } from '../git/filters.ts';
import { packRequestSchema } from '../git/packs.ts';
import { deltaSchema } from '../state/inventory.ts';
import { OBJECT_ID } from './validate.ts';
import { garbled, type Wire } from './wire.ts';

// The two ends take turns. The laptop starts an operation; then whichever end receives asks for what it lacks.
const strings = z.array(z.string());
/** Folders on the box that runs are working in, and the runs that are on their way to one. */
const inUse = { busy: strings.default([]), expected: strings.default([]) };
const filters = z.array(repoFiltersSchema).default([]);
const project = z.string().regex(/^[\p{L}\p{N}_-]{1,100}$/u);
const messageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('head-start'), project, run: z.string().optional(), commit: z.string().regex(OBJECT_ID) }),
  z.object({ type: z.literal('wanting'), history: z.boolean() }),
  z.object({
    type: z.literal('send'),
    project,
    subfolder: z.string(),
    include: strings.default([]),
    run: z.string().optional(),
    /** The git filters without which the user lets the box commit. */
    unfiltered: strings.default([]),
    preparing: z.boolean().default(false),
    after: z.object({ root: z.string(), move: z.string() }).optional(),
  }),
  z.object({
    type: z.literal('fetch'),
    folder: z.string(),
    run: z.string().optional(),
    commitUnfiltered: z.boolean().default(false),
  }),
  z.object({
    type: z.literal('holding'),
    root: z.string(),
    id: z.string().optional(),
    guardsFilters: z.boolean().default(false),
    /** After a head start: the digest of the index that the box has guessed. */
    index: z.string().optional(),
    /** For a task's worktree: the root of the copy that it was made from. */
    copy: z.string().optional(),
  }),
  z.object({ type: z.literal('knowing'), purpose: z.enum(['branch', 'copy', 'move']), id: z.string().optional() }),
  z.object({
    type: z.literal('snapshot'),
    /** The delta is against the last inventory sent, which both ends hold, and not against nothing. */
    relative: z.boolean(),
    delta: deltaSchema,
    /** The top repository's index is the one that the box has guessed, and is not in the delta. */
    omitsIndex: z.boolean().default(false),
    /** For a first copy: all tracked files but these have the very bytes of their staged blob. */
    unlikeStaged: strings.optional(),
    ...inUse,
    filters,
    /** The paths that are in no commit, and those of them that are so because of a filter. */
    ignored: strings.default([]),
    filtered: strings.default([]),
    /** The changed files that the box has committed through a filter, which may have left something out. */
    throughFilter: strings.default([]),
    work: z.array(z.tuple([z.string(), z.string().regex(OBJECT_ID)])).default([]),
  }),
  z.object({ type: z.literal('files'), keys: strings }),
  packRequestSchema.extend({ type: z.literal('pack') }),
  /** `corrections` are the entries whose files changed between the inventory and their reading. */
  z.object({
    type: z.literal('written'),
    root: z.string(),
    id: z.string(),
    move: z.string(),
    corrections: deltaSchema,
    displaced: strings,
  }),
  z.object({
    type: z.literal('fetched'),
    kept: z.boolean(),
    corrections: deltaSchema,
    /** The keys of the changes that no commit of the box's holds, and that the laptop has all the same. */
    home: strings.default([]),
  }),
  /** Such changes, once an apply has written them. `id` names the state that was sent. */
  z.object({ type: z.literal('applied'), folder: z.string(), id: z.string(), delta: deltaSchema }),
  z.object({ type: z.literal('noted') }),
  z.object({ type: z.literal('leftovers'), folder: z.string(), run: z.string() }),
  /** Each path in all the ways that it may be meant. */
  z.object({ type: z.literal('take'), paths: z.array(strings) }),
  /** Loose files, or a whole checkout under its name. */
  z.object({ type: z.literal('parcel'), delta: deltaSchema, checkout: z.string().optional(), filters }),
  remainsSchema.extend({ type: z.literal('remains'), hasFolder: z.boolean() }),
  z.object({ type: z.literal('folders'), ...inUse }),
  z.object({ type: z.literal('folder-list'), folders: z.array(boxFolderSchema) }),
  z.object({ type: z.literal('remove-folder'), name: z.string(), version: z.string(), force: z.boolean(), ...inUse }),
  z.object({ type: z.literal('error'), message: z.string(), kind: z.enum(['failed', 'usage', 'refused']) }),
]);

export type Message = z.infer<typeof messageSchema>;
export type MessageOf<Type extends Message['type']> = Extract<Message, { type: Type }>;

const FRAME = { message: 1, data: 2, lastData: 3, end: 4 };
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const MAX_DATA_BYTES = 1024 * 1024;

async function writeFrame(wire: Wire, type: number, body: Buffer, compress = true): Promise<void> {
  const header = Buffer.of(type, 0, 0, 0, 0);
  header.writeUInt32BE(body.length, 1);
  await wire.write(header, compress);
  await wire.write(body, compress);
}

async function readFrame(wire: Wire): Promise<{ type: number; body: Buffer; message?: Message }> {
  const header = await wire.read(5);
  const [type, length] = [header.readUInt8(0), header.readUInt32BE(1)];
  if (length > (type === FRAME.message ? MAX_MESSAGE_BYTES : MAX_DATA_BYTES)) throw garbled();
  const body = await wire.read(length);
  if (type !== FRAME.message) return { type, body };
  let message: Message;
  try {
    message = messageSchema.parse(JSON.parse(body.toString()));
  } catch {
    throw garbled();
  }
  if (message.type !== 'error') return { type, body, message };
  throw new NightcapError(
    `On the box: ${message.message.replace(/[\0-\x1f\x7f-\x9f]+/g, ' ').slice(0, 2500)}`,
    message.kind,
  );
}

export async function say(wire: Wire, message: z.input<typeof messageSchema>): Promise<void> {
  const body = Buffer.from(JSON.stringify(message));
  if (body.length > MAX_MESSAGE_BYTES) throw new NightcapError('The project has too many files to move.', 'refused');
  await writeFrame(wire, FRAME.message, body);
  await wire.flush();
}

export function sayError(wire: Wire, error: unknown): Promise<void> {
  return say(wire, {
    type: 'error',
    message: messageOf(error),
    kind: error instanceof NightcapError ? error.kind : 'failed',
  });
}

export async function hear<Type extends Message['type']>(wire: Wire, ...types: Type[]): Promise<MessageOf<Type>> {
  const { message } = await readFrame(wire);
  if (!message || !types.includes(message.type as Type)) throw garbled();
  return message as MessageOf<Type>;
}

export async function writeStream(
  wire: Wire,
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  compress: boolean,
): Promise<void> {
  let held: Buffer | undefined;
  for await (const chunk of chunks) {
    if (held) await writeFrame(wire, FRAME.data, held, compress);
    held = chunk;
  }
  await writeFrame(wire, held ? FRAME.lastData : FRAME.end, held ?? Buffer.alloc(0), compress);
}

export async function* readStream(wire: Wire): AsyncGenerator<Buffer> {
  for (;;) {
    const { type, body } = await readFrame(wire);
    if (type === FRAME.end) return;
    if (type !== FRAME.data && type !== FRAME.lastData) throw garbled();
    yield body;
    if (type === FRAME.lastData) return;
  }
}
