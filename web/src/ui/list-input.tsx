import { X } from 'lucide-react';
import { useState, type KeyboardEvent } from 'react';
import { useController } from 'react-hook-form';
import { Field, type Labelling } from './form.tsx';
import './list-input.css';

interface ListInputProps extends Labelling {
  name: string;
  required?: boolean;
  placeholder?: string;
  suggestions?: string[];
  /** An entry may hold commas and semicolons, which otherwise come between entries. */
  phrases?: boolean;
  /** What is wrong with an entry, if anything. */
  errorOf?(this: void, entry: string): string | undefined;
}

/** A list of short texts. Text still being typed is already in the form's value, so forgetting Enter loses nothing. */
export function ListInput({ name, label, hint, required, placeholder, suggestions, phrases, errorOf }: ListInputProps) {
  const validate = (entries: string[] = []) => errorOf && entries.map(errorOf).find(Boolean);
  const { field, fieldState } = useController({ name, rules: { required: required && 'This is needed.', validate } });
  const [typed, setTyped] = useState('');
  const entriesIn = (text: string) => (phrases ? [text] : text.split(/[,;]/)).map((one) => one.trim()).filter(Boolean);
  const all = (field.value ?? []) as string[];
  const settled = all.slice(0, all.length - entriesIn(typed).length);

  function change(entries: string[], text: string): void {
    setTyped(text);
    field.onChange([...entries, ...entriesIn(text)]);
  }
  function press(event: KeyboardEvent): void {
    if (event.key === 'Backspace' && !typed && !event.repeat) change(settled.slice(0, -1), '');
    if (!(event.key === 'Enter' && typed) && !(event.key === ',' && !phrases)) return;
    event.preventDefault();
    change([...new Set(all)], '');
  }
  function remove(index: number, inputId: string): void {
    change(
      settled.filter((_, at) => at !== index),
      typed,
    );
    document.getElementById(inputId)?.focus();
  }

  return (
    <Field {...{ label, hint }} error={fieldState.error?.message}>
      {(control) => (
        <div className="list-input">
          {settled.map((entry, index) => (
            <span key={index} className="chip">
              {entry}
              <button type="button" aria-label={`Remove ${entry}`} onClick={() => remove(index, control.id)}>
                <X size={13} aria-hidden />
              </button>
            </span>
          ))}
          <input
            {...control}
            ref={field.ref}
            name={name}
            value={typed}
            list={suggestions && `${control.id}-list`}
            placeholder={settled.length === 0 ? placeholder : undefined}
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            onChange={({ target }) => change(settled, target.value)}
            onKeyDown={press}
          />
          {suggestions && (
            <Suggestions id={`${control.id}-list`} of={suggestions.filter((one) => !settled.includes(one))} />
          )}
        </div>
      )}
    </Field>
  );
}

export function Suggestions({ id, of }: { id: string; of: string[] }) {
  return (
    <datalist id={id}>
      {of.map((one) => (
        <option key={one} value={one} />
      ))}
    </datalist>
  );
}
