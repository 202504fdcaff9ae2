import { useId, type ComponentProps, type ReactNode } from 'react';
import {
  FormProvider,
  get,
  useFormContext,
  type FieldError,
  type FieldValues,
  type Path,
  type RegisterOptions,
  type UseFormReturn,
} from 'react-hook-form';
import { ApiError } from '../api/call.ts';
import { refresh } from '../api/hooks.ts';
import { Button } from './button.tsx';
import { ErrorNote } from './feedback.tsx';

interface FormProps<Values extends FieldValues> {
  form: UseFormReturn<Values>;
  /** If it throws, each problem is shown beside the field that its path names, and the rest above the buttons. */
  onSubmit(this: void, values: Values): Promise<unknown>;
  /** The words on the button. */
  submit: string;
  onCancel?(this: void): void;
  /** The name of the field for a problem's JSON Pointer. Default: `/a/b` is `a.b`. */
  fieldAt?(this: void, pointer: string): string;
  children: ReactNode;
}

const dotted = (pointer: string) => pointer.slice(1).replaceAll('/', '.');

/** Shows each of the server's problems beside its control within `frame`, and says whether that tells the whole error. */
export function placeProblems<Values extends FieldValues>(
  form: UseFormReturn<Values>,
  frame: Element | null,
  error: Error,
  fieldAt: (pointer: string) => string,
): boolean {
  const names = Array.from(frame?.querySelectorAll('[name]') ?? [], (field) => field.getAttribute('name'));
  const problems = (error instanceof ApiError && error.problem.problems) || [];
  const placed = problems.filter(({ path, message }, index) => {
    const name = names.find((one) => `${fieldAt(path)}.`.startsWith(`${one}.`));
    if (name) form.setError(name as Path<Values>, { message }, { shouldFocus: index === 0 });
    return name;
  });
  return placed.length > 0 && placed.length === problems.length;
}

export function Form<Values extends FieldValues>(props: FormProps<Values>) {
  const { form, onSubmit, submit, onCancel, fieldAt = dotted, children } = props;
  const id = useId();

  function show(error: Error): void {
    if (!placeProblems(form, document.getElementById(id), error, fieldAt))
      form.setError('root', { message: error.message });
  }

  const handle = form.handleSubmit((values) => onSubmit(values).then(() => void refresh(), show));
  const { errors, isSubmitting } = form.formState;
  return (
    <FormProvider {...form}>
      <form id={id} className="stack" noValidate onSubmit={(event) => void handle(event)}>
        {children}
        <ErrorNote error={errors.root} />
        <div className="row end">
          {onCancel && <Button onClick={onCancel}>Cancel</Button>}
          <Button type="submit" variant="primary" busy={isSubmitting}>
            {submit}
          </Button>
        </div>
      </form>
    </FormProvider>
  );
}

interface ControlProps {
  id: string;
  'aria-invalid': boolean;
  'aria-describedby': string;
}

export interface Labelling {
  label: string;
  hint?: ReactNode;
}

/** A label, a hint and an error for any control. */
export function Field(props: Labelling & { error?: string; children(this: void, control: ControlProps): ReactNode }) {
  const { label, hint, error, children } = props;
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': `${id}-error ${id}-hint` })}
      {error && (
        <span id={`${id}-error`} className="field-error" role="alert">
          {error.charAt(0).toUpperCase() + error.slice(1)}
        </span>
      )}
      {hint && (
        <span id={`${id}-hint`} className="muted small">
          {hint}
        </span>
      )}
    </div>
  );
}

type Registered<Tag extends 'input' | 'textarea' | 'select'> = Labelling &
  ComponentProps<Tag> & { name: string; rules?: RegisterOptions };

function useRegistered(name: string, required: boolean | undefined, rules: RegisterOptions | undefined) {
  const { register, formState } = useFormContext();
  const error = (get(formState.errors, name) as FieldError | undefined)?.message;
  return [{ required, ...register(name, { required: required && 'This is needed.', ...rules }) }, error] as const;
}

export function Input({ name, label, hint, rules, required, ...rest }: Registered<'input'>) {
  const [field, error] = useRegistered(name, required, rules);
  return <Field {...{ label, hint, error }}>{(control) => <input {...control} {...field} {...rest} />}</Field>;
}

export function TextArea({ name, label, hint, rules, required, ...rest }: Registered<'textarea'>) {
  const [field, error] = useRegistered(name, required, rules);
  return (
    <Field {...{ label, hint, error }}>{(control) => <textarea rows={3} {...control} {...field} {...rest} />}</Field>
  );
}

export function Select({ name, label, hint, rules, required, ...rest }: Registered<'select'>) {
  const [field, error] = useRegistered(name, required, rules);
  return <Field {...{ label, hint, error }}>{(control) => <select {...control} {...field} {...rest} />}</Field>;
}

export function Checkbox({ name, label, hint, rules, required, ...rest }: Registered<'input'>) {
  const [field, error] = useRegistered(name, required, rules);
  return (
    <div className="field">
      <label className="check">
        <input type="checkbox" {...field} {...rest} />
        {label}
      </label>
      {error && <span className="field-error">{error}</span>}
      {hint && <span className="muted small">{hint}</span>}
    </div>
  );
}
