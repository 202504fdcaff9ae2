import { useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useForm, type DefaultValues, type FieldValues } from 'react-hook-form';
import { ApiError } from '../api/call.ts';
import { Form } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { useUnsaved } from '../ui/unsaved.ts';
import { withChanges } from './changes.ts';

/** Converts between a form and a document that is saved whole under its name. */
export interface Editable<Doc, Values> {
  /** The field that holds the name. Default: `name`. */
  nameField?: string;
  /** Without a document, returns the values for a new one. */
  valuesOf(this: void, doc?: Doc): Values;
  bodyOf(this: void, values: Values): object;
  read(this: void, name: string): Promise<Doc>;
  put(this: void, name: string, body: never): Promise<Doc>;
  fieldAt?(this: void, pointer: string, values: Values): string;
}

export const POLL_MS = 10_000;

/** Nothing is cached after the page closes, so a form never opens with outdated settings. */
export const useStored = <Doc,>(kind: string, name: string, read: (name: string) => Promise<Doc>) =>
  useQuery({ queryKey: ['api', 'stored', kind, name], queryFn: () => read(name), refetchInterval: POLL_MS, gcTime: 0 });

interface EditorProps<Doc, Values> {
  of: Editable<Doc, Values>;
  /** If it is left out, the form adds a new one. */
  doc?: Doc;
  submit?: string;
  onSaved?(this: void, doc: Doc): void;
  onCancel?(this: void): void;
  children: ReactNode;
}

function ignoreNotFound(error: Error): undefined {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

function Draft<Doc extends object, Values extends FieldValues>(props: EditorProps<Doc, Values>) {
  const { of, doc, submit = 'Save changes', onSaved, onCancel, children } = props;
  const { nameField = 'name', valuesOf, bodyOf, read, put, fieldAt } = of;
  const [opened] = useState(doc);
  const form = useForm<Values>({ defaultValues: valuesOf(opened) as DefaultValues<Values> });
  const { isDirty, errors } = form.formState;
  const frame = useRef<HTMLDivElement>(null);
  useUnsaved(isDirty);

  // The error may be far from the button, so it is scrolled into view.
  useEffect(() => {
    if (errors.root) frame.current?.querySelector('form > [role=alert]')?.scrollIntoView({ block: 'center' });
  }, [errors.root]);

  async function bodyFor(name: string, after: object): Promise<object> {
    if (opened) return withChanges({ opened, latest: await read(name), before: bodyOf(valuesOf(opened)), after });
    if (!(await read(name).catch(ignoreNotFound))) return after;
    const problem = { path: `/${nameField}`, message: 'This is in use already.' };
    throw new ApiError(409, { code: 'conflict', detail: problem.message, problems: [problem] });
  }

  async function save(values: Values): Promise<void> {
    const name = (values[nameField] as string | undefined) ?? '';
    const saved = await put(name, (await bodyFor(name, bodyOf(values))) as never);
    toast(opened ? 'Saved.' : `Added ${name}.`);
    onSaved?.(saved);
  }

  return (
    <div ref={frame} className="editor" data-unsaved={isDirty}>
      <Form
        {...{ form, submit, onCancel }}
        onSubmit={save}
        fieldAt={fieldAt && ((at) => fieldAt(at, form.getValues()))}
      >
        {children}
      </Form>
    </div>
  );
}

/** A background refetch never changes what was typed. Only saving resets the form. */
export function Editor<Doc extends object, Values extends FieldValues>(props: EditorProps<Doc, Values>) {
  const [{ saved, saves }, setSaved] = useState<{ saved?: Doc; saves: number }>({ saves: 0 });
  function onSaved(doc: Doc): void {
    if (props.doc) setSaved({ saved: doc, saves: saves + 1 });
    props.onSaved?.(doc);
  }
  return <Draft key={saves} {...props} doc={saved ?? props.doc} onSaved={onSaved} />;
}
