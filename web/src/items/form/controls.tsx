import { Plus, X } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { get, useFieldArray, useFormContext, type FieldError } from 'react-hook-form';
import { capitalised } from '../../../../src/runtime/characters.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Checkbox, Input, Select, TextArea } from '../../ui/form.tsx';
import { draftOf, inputError } from './draft.ts';
import './form.css';
import type { Group, Shape } from './shape.ts';

const TYPES: Record<string, string> = { email: 'email', url: 'url', date: 'date', moment: 'datetime-local' };

interface ControlProps<Kind = Shape> {
  name: string;
  label: string;
  hint?: string;
  required: boolean;
  shape: Kind;
}

/** A half-typed date has an empty value, and would otherwise pass as left blank. */
const isHalfTyped = (id: string) =>
  document.querySelector<HTMLInputElement>(`[data-control="${id}"]`)?.validity.badInput;

/** The hidden input receives errors about the section as a whole, such as too few entries. */
function Section({ name, label, hint, children }: ControlProps & { children: ReactNode }) {
  const { register, formState } = useFormContext();
  const error = (get(formState.errors, `${name}.whole`) as FieldError | undefined)?.message;
  return (
    <fieldset className="form-section">
      <legend>{label}</legend>
      <input type="hidden" {...register(`${name}.whole`)} />
      <div className="stack">
        {hint && <span className="muted small">{hint}</span>}
        {children}
        {error && (
          <span className="field-error" role="alert">
            {capitalised(error)}
          </span>
        )}
      </div>
    </fieldset>
  );
}

function List(props: ControlProps<Shape & { kind: 'list' }>) {
  const { name, label, shape } = props;
  const { fields, append, remove } = useFieldArray({ name: `${name}.entries` });
  const add = () => append({ value: draftOf(shape.entry, undefined, true) });
  return (
    <Section {...props}>
      {fields.map(({ id }, index) => (
        <div key={id} className="form-entry">
          <Control
            name={`${name}.entries.${index}.value`}
            label={`${label} ${index + 1}`}
            required
            shape={shape.entry}
          />
          <IconButton icon={X} label={`Remove ${label} ${index + 1}`} onClick={() => remove(index)} />
        </div>
      ))}
      {fields.length < shape.maxItems && (
        <div>
          <Button icon={Plus} aria-label={`Add to ${label}`} onClick={add}>
            Add
          </Button>
        </div>
      )}
    </Section>
  );
}

function Control(props: ControlProps) {
  const { shape, ...common } = props;
  const { name, required, hint } = common;
  // The inbox may show several forms, so a name does not identify a control.
  const id = useId();
  if (shape.kind === 'list') return <List {...common} shape={shape} />;
  if (shape.kind === 'boolean') return <Checkbox {...common} required={false} />;
  if (shape.kind === 'group') {
    return (
      <Section {...props}>
        <Controls name={name} form={shape} required={required} />
      </Section>
    );
  }
  if (shape.kind === 'choice') {
    return (
      <Select {...common}>
        <option value="">{required ? 'Choose…' : 'None'}</option>
        {shape.options.map(({ value, title }, index) => (
          <option key={index} value={index}>
            {title ?? (typeof value === 'string' ? value : JSON.stringify(value))}
          </option>
        ))}
      </Select>
    );
  }
  const rules = { validate: (text: string) => (isHalfTyped(id) ? 'This is not complete.' : inputError(shape, text)) };
  if (shape.kind === 'long') return <TextArea {...common} />;
  if (shape.kind === 'json') {
    return (
      <TextArea {...common} rules={rules} className="json" spellCheck={false} hint={`${hint ?? ''} Written as JSON.`} />
    );
  }
  return <Input {...common} rules={rules} type={TYPES[shape.kind]} data-control={id} autoComplete="off" />;
}

/** The controls for a group of fields. Required fields of an optional group are checked only by the server. */
export function Controls({
  name = 'fields',
  form,
  required = true,
}: {
  name?: string;
  form: Group;
  required?: boolean;
}) {
  if (form.parts.length === 0) return null;
  return (
    <div className="form-grid">
      {form.parts.map(({ label, hint, shape, isRequired }, place) => (
        <Control
          key={place}
          name={`${name}.parts.${place}`}
          required={required && isRequired}
          {...{ label, hint, shape }}
        />
      ))}
    </div>
  );
}
