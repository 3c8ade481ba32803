import * as z from 'zod';
import { runningAgentSchema } from '../../core/model/audit.ts';
import { moveProgressSchema } from '../../core/model/move.ts';
import { conversationSchema } from '../../core/model/take-over.ts';
import { type Contract, nothing } from '../../rpc/contract.ts';
import { projectFormSchema } from './project.ts';
import { texts } from './shared.ts';
import { agentChoiceSchema, formSchema, reviewSchema } from './start.ts';

const draftSchema = z.object({
  form: formSchema,
  /** The agent's. */
  title: z.string(),
  /** Those that it may have open, each with its folder and the agent's flags as they are shown. */
  conversations: z.array(conversationSchema.extend({ folder: z.string(), flags: z.string() })),
  /** It has the first of them open. */
  isCertain: z.boolean(),
  installed: z.array(agentChoiceSchema),
  hasLidMode: z.boolean(),
});
export type TakeOverDraft = z.infer<typeof draftSchema>;

const takeOverFormSchema = z.object({
  form: formSchema,
  /** The form's autonomy counts only without this. */
  keepsPermissions: z.boolean(),
  /** As typed, in place of the agent's own. */
  flags: z.string().nullable(),
  project: projectFormSchema.optional(),
});
export type TakeOverForm = z.infer<typeof takeOverFormSchema>;

const takeOverReviewSchema = reviewSchema.extend({
  /** What ending the agent would mean now. Null until that has been looked at. */
  ending: z.object({ isBusy: z.boolean(), isAsking: z.boolean(), background: texts }).nullable(),
});
export type TakeOverReview = z.infer<typeof takeOverReviewSchema>;

export const takeOverRequests = {
  audit: { params: nothing, result: z.array(runningAgentSchema) },
  conversations: { params: z.object({ folder: z.string() }), result: z.array(conversationSchema) },
  takeOverDraft: { params: z.object({ pid: z.number().int().positive(), on: z.string() }), result: draftSchema },
  /** Checks a form, and goes on doing so until cancelled. */
  reviewTakeOver: { params: takeOverFormSchema, item: takeOverReviewSchema, result: nothing },
  /** Opens the run's window. Only `cancelTakeOver` cancels it. */
  takeOver: {
    params: z.object({ ticket: z.number(), skipsProof: z.boolean() }),
    item: moveProgressSchema,
    result: nothing,
  },
  cancelTakeOver: { params: nothing, result: nothing },
} satisfies Contract;
