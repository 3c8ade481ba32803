import { split } from 'shlex';
import { installedAgents } from '../../agents/start/compose.ts';
import type { Review } from '../../contracts/app/index.ts';
import type { TakeOverDraft, TakeOverForm, TakeOverReview } from '../../contracts/app/take-over.ts';
import { NightcapError } from '../../core/errors.ts';
import type { RunJob } from '../../core/model/job.ts';
import type { Predecessor } from '../../core/model/take-over.ts';
import { quoteCommand } from '../../core/text/shell.ts';
import { BLANK_FORM, folderText } from '../forms/form.ts';
import { choicesIn } from '../forms/read-form.ts';
import { type DialogParts, type Planner, StartDialog } from '../forms/start-dialog.ts';
import { findOpenAgent, type OpenAgent } from './open-agents.ts';
import { requestTakeOver } from './request.ts';
import { checkFor, ownFlags, reviewTakeOver, type TakeOver, type TakeOverChoices, UnreadableFlags } from './review.ts';

/** One take-over dialog, from the agent's pid to the job, for any viewer that draws one. */
export class TakeOverDialog {
  /** A take-over is a start, with the same form, checklist and project choices. */
  private readonly start: StartDialog;
  private open: OpenAgent | undefined;
  private predecessor: Predecessor | undefined;

  constructor(private readonly parts: DialogParts) {
    this.start = new StartDialog(parts);
  }

  async draft(pid: number, on: string): Promise<TakeOverDraft> {
    const { client, environment, lastChoices } = this.parts;
    const open = await findOpenAgent(client, pid, await environment());
    this.open = open;
    const { name, title } = open.agent.adapter;
    const { settings } = await client.settings.read();
    const conversations = open.conversations.map((conversation) => ({
      ...conversation,
      folder: folderText(conversation.cwd, this.start.context.userHome),
      flags: quoteCommand(ownFlags(open, conversation).args),
    }));
    const installed = installedAgents(open.scene.env.PATH);
    const night = await lastChoices.form(async () => installed);
    const { verify, fallback } = (await this.start.folderFacts(conversations[0]?.folder ?? '')).remembered;
    // The agent keeps its own model and permissions, whatever the last night's were.
    const own = { agent: name, model: '', autonomy: BLANK_FORM.autonomy };
    return {
      form: { ...night, ...own, on, verify, fallback, sleepWhenDone: settings.sleepWhenDone },
      title,
      conversations,
      isCertain: open.isCertain,
      installed,
      hasLidMode: client.lidGuard !== null,
    };
  }

  /** Checks the form, and goes on doing so until `signal` fires. */
  async review(asked: TakeOverForm, onReview: (review: TakeOverReview) => void, signal: AbortSignal): Promise<void> {
    const { open } = this;
    const conversation = open?.conversations.find(({ id }) => id === asked.form.conversation);
    if (!open || !conversation) throw new NightcapError('Choose the conversation that the agent has open.', 'usage');
    let takeOver: TakeOver | undefined;
    let last: Review | undefined;
    const report = (review: Review): void => {
      last = review;
      const ending = takeOver && {
        isBusy: takeOver.isBusy,
        isAsking: takeOver.isAsking,
        background: takeOver.background,
      };
      onReview({ ...review, ending: ending ?? null });
    };
    const planner: Planner = {
      prepare: async (named) => {
        takeOver = await reviewTakeOver(this.parts.client, open, conversation, {
          ...(await this.choicesIn(asked)),
          named,
        });
        this.predecessor = takeOver.predecessor;
        return takeOver.prepared;
      },
      revise: (check) => (takeOver ? checkFor(takeOver, check) : check),
    };
    try {
      await this.start.review(asked.form, report, signal, asked.project, planner);
    } catch (error) {
      if (!(error instanceof UnreadableFlags) || !last) throw error;
      report({ ...last, problems: { command: error.message } });
    }
  }

  async request(ticket: number, skipsProof = false): Promise<RunJob> {
    const { prepared, checks, saveProject } = this.start.redeem(ticket);
    const { predecessor } = this;
    if (!predecessor) throw new NightcapError('Look at what will happen first.', 'refused');
    await saveProject();
    return requestTakeOver(this.parts.client, { predecessor, prepared: { ...prepared, skipsProof } }, checks);
  }

  private async choicesIn({ form, keepsPermissions, flags }: TakeOverForm): Promise<TakeOverChoices> {
    const { agent, autonomy, hosts, commands, ...choices } = await choicesIn(form, this.start.context);
    return {
      ...choices,
      ...(!keepsPermissions && { autonomy, hosts, commands }),
      flags: flags === null ? undefined : wordsIn(flags),
    };
  }
}

function wordsIn(flags: string): string[] {
  try {
    return split(flags);
  } catch {
    throw new UnreadableFlags('A quote is never closed.', 'usage');
  }
}
