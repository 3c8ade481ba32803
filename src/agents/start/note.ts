import type { Handover } from '../../core/model/agent.ts';
import type { Outcome } from '../../core/model/events.ts';
import { oneLine } from '../../core/words/format.ts';

/** How the last attempt ended, or where the conversation comes from. */
export type Why = Outcome['kind'] | Handover['why'];

const WHAT_HAPPENED: Record<Why, string> = {
  exit: 'Your process ended and has been started again.',
  'not-started': 'Your process ended and has been started again.',
  'owner-died': 'Your terminal was killed, and you have been started again.',
  reboot: 'The machine restarted, and you have been started again.',
  moved: 'This conversation and its files have moved to another machine. Earlier absolute paths no longer apply.',
  adopted: 'This conversation now goes on unattended.',
};

const MOST_NAMED = 8;

/** What the agent had before, and has no longer. */
export interface Missing {
  background: readonly string[];
  stayedBehind: readonly string[];
}

export function sentencesOn({ background, stayedBehind }: Missing): string[] {
  const tasks = background.map((task) => oneLine(task, 200)).join('; ');
  const named = stayedBehind.slice(0, MOST_NAMED).map((phrase) => oneLine(phrase, 400));
  const left = [...named, ...(stayedBehind.length > MOST_NAMED ? ['and more'] : [])].join('; ');
  return [
    ...(tasks ? [`This background work is no longer running, so start it again if needed: ${tasks}.`] : []),
    ...(left ? [`This did not come along from the other machine: ${left}.`] : []),
  ];
}

/** The first message of an adopted conversation that has been given something new to do. */
export function instructionNote(instruction: string, cwd: string, missing: Missing): string {
  const note = [
    `Note from Nightcap: ${WHAT_HAPPENED.adopted}`,
    `The working folder is ${cwd}.`,
    ...sentencesOn(missing),
  ];
  return `${note.join(' ')}\n\n${instruction}`;
}

/** The first message of a resumed conversation. */
export function resumeNote(why: Why, cwd: string, missing: Missing): string {
  return [
    `Note from Nightcap: ${WHAT_HAPPENED[why]}`,
    // Where it has not moved, it may be in a worktree of its own.
    ...(why === 'moved' || why === 'adopted' ? [`The working folder is ${cwd}.`] : []),
    ...sentencesOn(missing),
    'Check whether your last step took effect, then continue where you left off. Do not start the task over.',
  ].join(' ');
}
