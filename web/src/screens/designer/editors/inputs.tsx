import type { JSONPath } from 'jsonc-parser';
import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { sameJson, type Json } from '../../../../../src/model/json.ts';
import { Field } from '../../../ui/form.tsx';
import { scriptCompletion } from '../code/completions.ts';
import { Editor } from '../code/editor.tsx';
import { useDesigner } from '../context.ts';
import { setAt } from '../draft/json-edits.ts';
import { ANY_STATE, scriptOf, textOf, textsOf } from '../draft/outline.ts';
import { problemsAt, sentence } from '../draft/problems.ts';
import { scriptValue } from '../draft/table-edits.ts';

/** The props of an input that edits one key of the draft as the author types, and shows that key's problems. */
interface KeyProps {
  path: JSONPath;
  value: Json | undefined;
  label: string;
  hint?: string;
}

type Control = Parameters<Parameters<typeof Field>[0]['children']>[0];
type Setter = (value: Json | undefined) => void;

function KeyField({
  path,
  label,
  hint,
  children,
}: KeyProps & { children(this: void, control: Control, set: Setter): ReactNode }) {
  const { problems, edit } = useDesigner();
  const pointer = `/${path.join('/')}`;
  const messagesOf = (severity: string) =>
    problemsAt(problems, pointer)
      .flatMap((one) => (one.severity === severity ? sentence(one.message) : []))
      .join(' ');
  const warning = messagesOf('warning');
  return (
    <div data-pointer={pointer}>
      <Field
        label={label}
        error={messagesOf('error')}
        hint={warning ? <span className="warning">{warning}</span> : hint}
      >
        {(control) => children(control, (value) => edit((text) => setAt(text, path, value), pointer))}
      </Field>
    </div>
  );
}

export const TextKey = ({ long, ...props }: KeyProps & { long?: boolean }) => (
  <KeyField {...props}>
    {(control, set) => {
      const Tag = long ? 'textarea' : 'input';
      return (
        <Tag
          {...control}
          autoComplete="off"
          value={textOf(props.value) ?? ''}
          onChange={({ target }) => set(target.value || undefined)}
        />
      );
    }}
  </KeyField>
);

export const SwitchKey = (props: KeyProps & { on: string; off: string }) => (
  <KeyField {...props}>
    {(control, set) => (
      <select
        {...control}
        value={String(props.value === true)}
        onChange={({ target }) => set(target.value === 'true' || undefined)}
      >
        <option value="false">{props.off}</option>
        <option value="true">{props.on}</option>
      </select>
    )}
  </KeyField>
);

const listIn = (text: string) => text.split(',').flatMap((one) => one.trim() || []);

export function ListKey(props: KeyProps) {
  const list = textsOf(props.value);
  // The typed text is kept, because a trailing comma would be lost on its way through the list.
  const [typed, setTyped] = useState('');
  return (
    <KeyField {...props}>
      {(control, set) => (
        <input
          {...control}
          autoComplete="off"
          placeholder={sameJson(props.value, []) ? 'An empty list: none' : undefined}
          value={sameJson(listIn(typed), list) ? typed : list.join(', ')}
          onChange={({ target: { value } }) => {
            setTyped(value);
            set(listIn(value).length ? listIn(value) : undefined);
          }}
        />
      )}
    </KeyField>
  );
}

export function ScriptKey(props: KeyProps) {
  const { outline } = useDesigner();
  return (
    <KeyField {...props}>
      {(control, set) => (
        <Editor
          label={props.label}
          describedBy={control['aria-describedby']}
          language="script"
          value={scriptOf(props.value) ?? ''}
          onChange={(script) => set(scriptValue(script, props.value))}
          complete={scriptCompletion(outline)}
        />
      )}
    </KeyField>
  );
}

export const stateLabel = (state: string): string => (state === ANY_STATE ? 'Any state' : state);

const stateOptions = (states: string[]) =>
  states.map((state) => (
    <option key={state} value={state}>
      {stateLabel(state)}
    </option>
  ));

export function StateKey(props: KeyProps & { none: string }) {
  const { outline } = useDesigner();
  return (
    <KeyField {...props}>
      {(control, set) => (
        <select
          {...control}
          value={textOf(props.value) ?? ''}
          onChange={({ target }) => set(target.value || undefined)}
        >
          <option value="">{props.none}</option>
          {stateOptions(outline.states)}
        </select>
      )}
    </KeyField>
  );
}

export function StatesKey(props: KeyProps) {
  const { outline } = useDesigner();
  const chosen = [...new Set(textsOf(props.value))];
  const valueOf = (states: string[]) => (states.length > 1 ? states : states[0]);
  return (
    <KeyField {...props}>
      {(control, set) => (
        <div className="row">
          {chosen.map((state) => (
            <button
              key={state}
              type="button"
              className="button state-chip"
              aria-label={`Remove ${stateLabel(state)}`}
              onClick={() => set(valueOf(chosen.filter((one) => one !== state)))}
            >
              <span className="truncate">{stateLabel(state)}</span>
              <X size={13} aria-hidden />
            </button>
          ))}
          <select
            {...control}
            className="grow chip-adder"
            value=""
            onChange={({ target }) => set(valueOf([...chosen, target.value]))}
          >
            <option value="">Add…</option>
            {stateOptions([...outline.states, ANY_STATE].filter((state) => !chosen.includes(state)))}
          </select>
        </div>
      )}
    </KeyField>
  );
}
