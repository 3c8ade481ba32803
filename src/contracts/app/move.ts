import * as z from 'zod';
import { checkSchema } from '../../core/model/checks.ts';
import { moveProgressSchema, moveTimingSchema } from '../../core/model/move.ts';
import { type Contract, nothing } from '../../rpc/contract.ts';
import { leftBehindSchema } from './leftovers.ts';
import { projectFormSchema, projectViewSchema } from './project.ts';
import { byId, texts } from './shared.ts';

/** What a window shows of a move or a start, up to the moment when the run has been seen to work. */
const jobViewSchema = z.object({
  kind: z.enum(['move', 'start']),
  to: z.string(),
  steps: z.array(moveProgressSchema),
  displaced: texts,
  /** `warn`: the run needs the user. */
  outcome: z
    .object({ status: z.enum(['pass', 'warn', 'fail']), message: z.string(), outdated: z.boolean() })
    .nullable(),
});
export type JobView = z.infer<typeof jobViewSchema>;

const broughtBranchSchema = z.object({
  branch: z.string(),
  conflictFree: z.boolean(),
  reason: z.string().optional(),
  inCheckout: z.object({ filesOnly: z.boolean(), changedSince: texts }).optional(),
  ignoredChanged: texts,
  filteredChanged: texts,
  strippedChanged: texts,
  worktreeBranches: z.array(z.object({ path: z.string(), branch: z.string() })),
  otherRefs: z.array(z.object({ name: z.string(), ref: z.string() })),
  newRepositories: z.array(z.object({ path: z.string(), folder: z.string() })),
});

const moveReviewSchema = z.object({
  consequence: z.string(),
  resumes: z.boolean(),
  checks: z.array(checkSchema),
  children: texts,
  project: projectViewSchema.nullable(),
  /** Why the form has to be shown. Null when the user has said yes to all of this before. */
  reasonToAsk: z.string().nullable(),
});
export type MoveReview = z.infer<typeof moveReviewSchema>;

const project = projectFormSchema.optional();
const into = z.string().optional();

export const moveRequests = {
  previewMove: { params: byId.extend({ to: z.string(), project }), result: moveReviewSchema },
  /** Carries out this window's last preview. `job` tells how it goes, and only `cancelJob` cancels it. */
  move: {
    params: z.object({ when: moveTimingSchema, project, into, skipsProof: z.boolean().optional() }),
    result: nothing,
  },
  job: { params: byId, item: jobViewSchema.nullable(), result: nothing },
  goNow: { params: byId, result: nothing },
  cancelJob: { params: byId, result: nothing },
  /** Null on a machine that did not send the run. */
  homeFolder: { params: byId, result: z.string().nullable() },
  pull: {
    params: byId.extend({ into, commitUnfiltered: z.boolean().optional() }),
    item: moveProgressSchema,
    result: z.union([
      leftBehindSchema.extend(broughtBranchSchema.shape),
      leftBehindSchema.extend({ folder: z.string() }),
      leftBehindSchema.extend({ pulledBefore: z.string() }),
    ]),
  },
  applyPulled: {
    params: byId.extend({ into }),
    result: z.object({ filesOnly: z.boolean(), displaced: texts, changedSince: texts }),
  },
} satisfies Contract;
