import { Plus, Trash2 } from 'lucide-react';
import { useId, useState, type ComponentProps, type ReactNode } from 'react';
import { useController, useFieldArray, useWatch } from 'react-hook-form';
import { HIDDEN } from '../../../src/model/configuration.ts';
import { useRead } from '../api/hooks.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Field, Input, Select, type Labelling } from '../ui/form.tsx';
import { Suggestions } from '../ui/list-input.tsx';
import { useDebounced } from '../ui/use-debounced.ts';
import './settings.css';

type InputProps = ComponentProps<typeof Input>;
type SelectProps = ComponentProps<typeof Select>;

export const useText = (name: string) => (useWatch({ name }) as string | undefined) ?? '';

export const useFolderNames = (): string[] => useRead('GET /folders').data?.folders.map(({ name }) => name) ?? [];

export const addressError = (entry: string) =>
  /^[^\s@]+@[^\s@]+$/.test(entry) ? undefined : `“${entry}” is not a mail address.`;

export function principalError(entry: string): string | undefined {
  if (/^(anyone|creator|(role|folder):.+)$/.test(entry) || !addressError(entry)) return undefined;
  return `“${entry}” is no address. For a role, write role:${entry}.`;
}

export const errorUnlessIn = (names: string[], noun: string) => (entry: string) =>
  names.includes(entry) ? undefined : `There is no ${noun} “${entry}”.`;

export function Section({ title, about, children }: { title: string; about?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <div className="card settings-section" role="group" aria-labelledby={id}>
      <div>
        <h2 id={id}>{title}</h2>
        {about && <p className="muted small">{about}</p>}
      </div>
      <div className="stack">{children}</div>
    </div>
  );
}

/** An input for hosts, addresses and the like. It has no autocorrection, and trims pasted spaces. */
export function ExactInput({ rules, ...rest }: InputProps) {
  const trimmed = { ...rules, setValueAs: (text?: string | null) => text?.trim() ?? '' } as InputProps['rules'];
  return <Input autoComplete="off" autoCapitalize="none" spellCheck={false} rules={trimmed} {...rest} />;
}

export function NameInput({ hint = 'It cannot be changed later.' }: { hint?: string }) {
  const pattern = {
    value: /^[a-z0-9][a-z0-9_-]{0,36}$/,
    message: 'Use up to 37 lower-case letters, digits, “-” and “_”.',
  };
  return <ExactInput name="name" label="Name" hint={hint} required rules={{ pattern }} />;
}

export function IntegerInput(props: InputProps) {
  const setValueAs = (text?: string | number | null) => (String(text ?? '').trim() === '' ? '' : Number(text));
  const validate = (value: unknown) =>
    value === '' || Number.isInteger(value) || 'Give a whole number, in digits only.';
  return <Input inputMode="numeric" autoComplete="off" rules={{ setValueAs, validate }} {...props} />;
}

export function Choice({ of, ...rest }: SelectProps & { of: Record<string, string> }) {
  return (
    <Select {...rest}>
      {Object.entries(of).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </Select>
  );
}

/** The current value is always an option, so that it is not lost while the other names load. */
export function NameSelect({ names, none = 'Choose…', ...rest }: SelectProps & { names: string[]; none?: string }) {
  const offered = [...new Set([useText(rest.name), ...names])].filter(Boolean).sort();
  return (
    <Select {...rest}>
      <option value="">{none}</option>
      {offered.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
}

export function FolderSelect(props: SelectProps & { none?: string }) {
  return <NameSelect names={useFolderNames()} {...props} />;
}

/** An address input that suggests matching users. */
export function PersonInput(props: InputProps) {
  const [id, q] = [useId(), useDebounced(useText(props.name).slice(0, 100))];
  const query = { q, active: 'true', limit: '8' } as const;
  const { data } = useRead('GET /users', { query }, { enabled: q.length > 1 && !q.includes('@') });
  return (
    <>
      <ExactInput inputMode="email" list={id} placeholder="A name or an address" {...props} />
      <Suggestions id={id} of={data?.users.map(({ email }) => email) ?? []} />
    </>
  );
}

/** A stored secret is kept until another is typed. */
export function SecretInput({ name, label, hint, required }: Labelling & { name: string; required?: boolean }) {
  const { field, fieldState } = useController({ name, rules: { required: required && 'This is needed.' } });
  const value = (field.value ?? '') as string;
  const [whenEmpty, setWhenEmpty] = useState(value === HIDDEN ? HIDDEN : '');
  function forget(): void {
    setWhenEmpty('');
    field.onChange('');
  }
  return (
    <Field {...{ label, hint }} error={fieldState.error?.message}>
      {(control) => (
        <div className="row">
          <input
            {...control}
            {...field}
            className="grow"
            type="password"
            autoComplete="new-password"
            value={value === HIDDEN ? '' : value}
            placeholder={value === HIDDEN ? 'Stored. Type to replace it.' : undefined}
            onChange={({ target }) => field.onChange(target.value || whenEmpty)}
          />
          {value === HIDDEN && !required && <IconButton icon={Trash2} label="Remove this secret" onClick={forget} />}
        </div>
      )}
    </Field>
  );
}

interface RowsProps {
  name: string;
  noun: string;
  blank: object;
  /** The fields of the row at this path. */
  children(this: void, at: string): ReactNode;
}

/** Any number of rows of the same few fields. */
export function Rows({ name, noun, blank, children }: RowsProps) {
  const { fields, append, remove } = useFieldArray({ name });
  return (
    <>
      {fields.map(({ id }, index) => (
        <div key={id} className="settings-row" role="group" aria-label={`${noun} ${index + 1}`}>
          <div className="columns">{children(`${name}.${index}`)}</div>
          <IconButton icon={Trash2} label={`Remove ${noun} ${index + 1}`} onClick={() => remove(index)} />
        </div>
      ))}
      <div>
        <Button icon={Plus} onClick={() => append(blank)}>
          Add a {noun}
        </Button>
      </div>
    </>
  );
}

/** Validates that a field of `Rows` is unique, for values that become keys and would overwrite each other. */
export const distinctIn = (rows: (values: never) => string[]): InputProps['rules'] => ({
  validate: (value: string, values) =>
    rows(values as never).filter((one) => one.trim() === value).length < 2 || 'This is given twice.',
});

export const DateOrder = ({ rules }: Pick<SelectProps, 'rules'>) => (
  <Choice
    name="dates"
    rules={rules}
    label="A date such as 01/02/2027"
    of={{ '': 'Refuse it', dmy: 'It is 1 February', mdy: 'It is January 2' }}
  />
);
