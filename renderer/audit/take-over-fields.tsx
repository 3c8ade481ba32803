import './audit.css';
import type { ReactNode } from 'react';
import type { Form, Review } from '../../src/contracts/app/index.ts';
import type { TakeOverDraft, TakeOverForm, TakeOverReview } from '../../src/contracts/app/take-over.ts';
import { conversationLabel, GO_ON } from '../../src/core/model/take-over.ts';
import { oneLine } from '../../src/core/words/format.ts';
import { focusOnMount } from '../shared/hooks.ts';
import type { ProjectEditor } from '../start/box-fields.tsx';
import { type Editor, Field } from '../start/field.tsx';
import { NightFields } from '../start/fields.tsx';
import { MoreFields } from '../start/more-fields.tsx';
import { DoneWhen, Network } from '../start/work-fields.tsx';

const FLAGS_GIVE_WAY = 'Your choice of autonomy replaces any permission mode or sandbox in them.';

interface Props {
  editor: Editor;
  draft: TakeOverDraft;
  asked: TakeOverForm;
  ask(changes: Partial<TakeOverForm>): void;
  review: Review;
  ending: TakeOverReview['ending'];
  project: ProjectEditor;
}

export function TakeOverFields(props: Props): ReactNode {
  const { editor, draft, asked, ask, review, project } = props;
  const { form, keepsPermissions } = asked;
  const conversation = draft.conversations.find(({ id }) => id === form.conversation);
  const autonomies = draft.installed.find(({ name }) => name === form.agent)?.autonomy ?? [];
  const chooseAutonomy = (chosen: string): void => {
    if (chosen === '') ask({ keepsPermissions: true, form: { ...form, autonomy: draft.form.autonomy } });
    else editor.edit({ autonomy: chosen as Form['autonomy'] });
  };
  return (
    <section className="fields" aria-label="The run">
      <Predecessor {...props} />
      {!draft.isCertain && <ConversationChoice editor={editor} draft={draft} />}
      <Field editor={editor} name="task" label="Task">
        {(control) => <textarea {...control} ref={focusOnMount} className="prose" placeholder={GO_ON} />}
      </Field>
      <DoneWhen editor={editor} />
      <Field editor={editor} name="autonomy" label="Autonomy">
        {(control) => (
          <select
            {...control}
            value={keepsPermissions ? '' : form.autonomy}
            onChange={({ target }) => chooseAutonomy(target.value)}
          >
            <option value="">As it is in the terminal</option>
            {autonomies.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </select>
        )}
      </Field>
      {form.autonomy === 'sandboxed' && <Network editor={editor} />}
      <Field editor={editor} name="command" label="Its flags" hint={keepsPermissions ? undefined : FLAGS_GIVE_WAY}>
        {(control) => (
          <input
            {...control}
            className="line"
            placeholder="None"
            value={asked.flags ?? conversation?.flags ?? ''}
            onChange={({ target }) => ask({ flags: target.value })}
          />
        )}
      </Field>
      <hr />
      <NightFields editor={editor} hasLidMode={draft.hasLidMode} review={review} project={project} />
      <MoreFields
        editor={{ ...editor, agent: null, installed: keepsPermissions ? null : editor.installed }}
        defaultRestart={review.defaultRestart}
      />
    </section>
  );
}

function Predecessor({ draft, asked, ending }: Props): ReactNode {
  const { form } = asked;
  const lastMessage = draft.conversations.find(({ id }) => id === form.conversation)?.lastMessage;
  const background = ending?.background ?? [];
  return (
    <header className="predecessor">
      <h1>
        {draft.title} in {oneLine(form.folder, 80)}
      </h1>
      {lastMessage && <blockquote>{oneLine(lastMessage, 500)}</blockquote>}
      <p className="muted">
        Nightcap ends it in its terminal{ending?.isBusy && ' once its turn is over'}, and goes on with the conversation.
        {ending?.isAsking && ' The question that is open there gets no answer.'}
        {background.length > 0 && ' This work ends with it:'}
      </p>
      {background.length > 0 && <code>{background.map((work) => oneLine(work, 200)).join('\n')}</code>}
    </header>
  );
}

function ConversationChoice({ editor, draft }: Pick<Props, 'editor' | 'draft'>): ReactNode {
  const choose = (conversation: string): void =>
    editor.edit({ conversation, folder: draft.conversations.find(({ id }) => id === conversation)?.folder });
  return (
    <Field editor={editor} name="conversation" label="Conversation">
      {(control) => (
        <select {...control} onChange={({ target }) => choose(target.value)}>
          <option value="" disabled>
            Choose…
          </option>
          {draft.conversations.map((found) => (
            <option key={found.id} value={found.id}>
              {conversationLabel(found, Date.now())}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
