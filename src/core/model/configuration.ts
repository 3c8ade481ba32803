import * as z from 'zod';

export const tableSchema = z.record(z.string(), z.unknown());
/** A JSON object or a TOML table, as an agent's settings hold them. */
export type Table = z.infer<typeof tableSchema>;

const relativePathSchema = z
  .string()
  .refine((path) => path.split('/').every((part) => !/^\.{0,2}$/.test(part)), 'It leads out of its folder.');

/** A hook, an MCP server or a plugin. It can go along only to a box that has the programs that it runs. */
const extensionSchema = z.object({
  kind: z.string(),
  /** A hook's event, or the name of a server or a plugin. */
  name: z.string(),
  /** How a message names it. */
  label: z.string(),
  /** It can refuse what the agent does, so the agent may not go without it. */
  isGuard: z.boolean(),
  /** Programs by name, and files by path. */
  needs: z.array(z.string()),
  /** As the agent's settings spell it. Null for one that the project's own files bring along. */
  definition: tableSchema.nullable(),
});
export type Extension = z.infer<typeof extensionSchema>;

/** What is wrong with an agent's configuration on a box. Each entry is a phrase, with its reason in brackets. */
export const shortfallSchema = z.object({
  staysBehind: z.array(z.string()),
  /** Restrictions that would not hold. With one, the agent is not moved. */
  unkept: z.array(z.string()),
});
export type Shortfall = z.infer<typeof shortfallSchema>;

/** How an agent is set up for one run, on its way to a box. Its paths are the laptop's. It holds no login or secret. */
export const configurationSchema = shortfallSchema.extend({
  /** The laptop's home, the project's root, and the run's folder below that. */
  origin: z.object({
    platform: z.string(),
    home: z.string(),
    root: z.string(),
    subfolder: z.string(),
    isRepository: z.boolean(),
  }),
  /** Every level's, merged into one. */
  settings: tableSchema,
  /** What an administrator demands, and only an administrator of the box can demand there. */
  policy: tableSchema,
  extensions: z.array(extensionSchema),
  /** Each is named from the configuration's folder on the box, with its content in base64. */
  files: z.array(z.object({ name: relativePathSchema, data: z.string(), isExecutable: z.boolean() })),
  /** What the project's copy lacks, as phrases for the agent. */
  leftOfProject: z.array(z.string()).default([]),
  /** Where those files and their folders came from. */
  sources: z.array(z.object({ name: relativePathSchema, path: z.string() })),
});
export type Configuration = z.infer<typeof configurationSchema>;
