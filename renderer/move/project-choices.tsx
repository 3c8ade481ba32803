import './project.css';
import { type ReactNode, useId } from 'react';
import type { ProjectForm, ProjectView } from '../../src/contracts/app/project.ts';
import type { ProjectFilter } from '../../src/core/model/project.ts';
import { noteOnFilter } from '../../src/core/words/filters.ts';
import { listOf, oneLine } from '../../src/core/words/format.ts';
import { Choice } from '../shared/controls.tsx';

interface Props {
  project: ProjectView;
  form: ProjectForm;
  /** False for a worktree on this machine. */
  isForBox?: boolean;
  onChange(next: ProjectForm): void;
}

/** What a box or a worktree gets beside the project's own files. */
export function ProjectChoices({ isSandboxed, ...props }: Props & { isSandboxed: boolean }): ReactNode {
  const { project, form, onChange, isForBox = true } = props;
  const setupNote = useId();
  const isSuggested = form.setup === form.suggested.setup;
  const source = isSuggested ? `From ${oneLine(listOf(project.setupSources), 120)}. ` : '';
  return (
    <div className="project-choices">
      <IgnoredFiles {...props} />
      {isForBox && project.filters.map((filter) => <GitFilter key={filter.name} filter={filter} {...props} />)}
      <div className="stacked">
        <label htmlFor={`${setupNote}-field`}>Set-up command</label>
        <textarea
          id={`${setupNote}-field`}
          rows={1}
          placeholder="Optional, such as npm ci"
          aria-describedby={setupNote}
          value={form.setup}
          onChange={({ target }) => onChange({ ...form, setup: target.value })}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <small id={setupNote}>
          {source}Runs in {form.setupAtRoot ? 'the project’s root' : 'the run’s folder'}{' '}
          {isForBox ? 'on the box' : 'in that copy'}.
        </small>
      </div>
      {isSandboxed && form.setup.trim() !== '' && <SetupSandbox {...props} />}
      {isForBox && <Variables {...props} />}
    </div>
  );
}

function Variables({ form, onChange }: Props): ReactNode {
  const variablesNote = useId();
  return (
    <div className="stacked">
      <label className="stacked">
        Variables
        <input
          placeholder="Optional, such as API_KEY DEBUG=1"
          aria-describedby={variablesNote}
          value={form.variables}
          onChange={({ target }) => onChange({ ...form, variables: target.value })}
        />
      </label>
      <small id={variablesNote}>A name alone gets your shell’s value. Values are not kept.</small>
    </div>
  );
}

function SetupSandbox({ form, onChange, isForBox = true }: Props): ReactNode {
  const note = useId();
  const line = form.setup.trim();
  const isOutside = form.unsandboxedSetup === line;
  return (
    <div className="stacked">
      <Choice
        checked={isOutside}
        aria-describedby={note}
        onChange={({ target }) => onChange({ ...form, unsandboxedSetup: target.checked ? line : null })}
      >
        Run the set-up outside the sandbox
      </Choice>
      <small id={note}>
        {isOutside
          ? `Install scripts that the agent adds will have all your rights${isForBox ? ' on the box' : ''}.`
          : 'In the sandbox it has the network, and can write only in the project.'}
      </small>
    </div>
  );
}

function IgnoredFiles({ project, form, onChange, isForBox = true }: Props): ReactNode {
  const offered = [...new Set([...form.suggested.files, ...project.form.include, ...form.include])];
  const others = project.others.filter((path) => !offered.includes(path));
  const include = (path: string, isWanted: boolean): void => {
    const rest = form.include.filter((other) => other !== path);
    onChange({ ...form, include: isWanted ? [...rest, path] : rest });
  };
  if (offered.length + others.length === 0) return null;
  return (
    <fieldset>
      <legend>
        {isForBox
          ? 'Ignored files to send, with any secrets in them'
          : 'Ignored files to copy, which a box would get too'}
      </legend>
      <div className="files">
        {offered.map((path) => (
          <div key={path} className="file">
            <Choice checked={form.include.includes(path)} onChange={({ target }) => include(path, target.checked)}>
              {oneLine(path)}
            </Choice>
            {!project.isFirst && project.newFiles.includes(path) && <small className="new">New</small>}
          </div>
        ))}
      </div>
      {others.length > 0 && (
        <select aria-label="Add an ignored file" value="" onChange={({ target }) => include(target.value, true)}>
          <option value="" disabled>
            Add an ignored file…
          </option>
          {others.map((path) => (
            <option key={path} value={path}>
              {oneLine(path, 60)}
            </option>
          ))}
        </select>
      )}
    </fieldset>
  );
}

function GitFilter({ filter, form, onChange }: Props & { filter: ProjectFilter }): ReactNode {
  const note = useId();
  const isUnfiltered = form.unfiltered.includes(filter.name);
  const allow = (isAllowed: boolean): void => {
    const rest = form.unfiltered.filter((name) => name !== filter.name);
    onChange({ ...form, unfiltered: isAllowed ? [...rest, filter.name] : rest });
  };
  return (
    <div className="stacked">
      <Choice checked={isUnfiltered} aria-describedby={note} onChange={({ target }) => allow(target.checked)}>
        Let the box commit without {oneLine(filter.name, 60)}
      </Choice>
      <small id={note}>{noteOnFilter(filter, isUnfiltered)}</small>
    </div>
  );
}
