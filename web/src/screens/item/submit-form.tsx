import { useRef, useState } from 'react';
import { useForm } from 'react-hook-form';
import { useLocation } from 'wouter';
import { isObject, type JsonObject } from '../../../../src/model/json.ts';
import { MAX_SUBJECT } from '../../../../src/model/limits.ts';
import { ApiError, call, type ResponseOf } from '../../api/call.ts';
import { useMe } from '../../api/session.ts';
import { schemaOf } from '../../items/schema.ts';
import { Form, Input, TextArea } from '../../ui/form.tsx';
import { toast } from '../../ui/toast.tsx';
import { useUnsaved } from '../../ui/unsaved.ts';
import { Controls } from './form/controls.tsx';
import { controlAt, draftOf, fieldsOf, jsonIn, type Draft } from './form/draft.ts';
import { formOf } from './form/shape.ts';
import { uploadOf, Uploads } from './form/uploads.tsx';

export type FolderForm = ResponseOf<'GET /forms'>['forms'][number];

type Values = Record<'subject' | 'text' | 'others' | 'onBehalfOf', string> & { fields: object };

function objectIn(text: string): JsonObject | undefined {
  const value = jsonIn(text.trim() || '{}');
  return isObject(value) ? value : undefined;
}

/** `randomUUID` is missing from a page that is served over plain HTTP. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

export function SubmitForm({ folder, fields: schema, protected: protectedNames }: FolderForm) {
  // The shape is fixed on opening, so that a newly published table cannot shift typed values into other fields.
  const [shape] = useState(() => formOf(schemaOf(schema as JsonObject), {}, null, protectedNames));
  const form = useForm<Values>({
    defaultValues: {
      subject: '',
      text: '',
      fields: draftOf(shape, undefined, true) as object,
      others: '',
      onBehalfOf: '',
    },
  });
  const [files, setFiles] = useState<File[]>([]);
  const [, navigate] = useLocation();
  const isAgent = useMe().roles.includes('agent');
  const key = useRef<string>(undefined);
  useUnsaved(form.formState.isDirty || files.length > 0);

  /**
   * The idempotency key is kept unless the server certainly created nothing, so a retry cannot create a second item.
   */
  function handleSubmitError(error: Error): never {
    if (!(error instanceof ApiError)) throw error;
    if (error.problem.code === 'key_reused') {
      throw new Error(
        'An earlier try did arrive, without your latest changes. Look among your own items before you send it again.',
      );
    }
    if ([400, 403, 404, 409, 422].includes(error.status)) key.current = undefined;
    throw error;
  }

  async function submit({ subject, text, fields, others, onBehalfOf }: Values): Promise<void> {
    const idempotencyKey = (key.current ??= newKey());
    const attachments = await Promise.all(files.map(uploadOf));
    const all = { ...objectIn(others), ...fieldsOf(shape, fields as Draft) };
    const body = { subject, text, fields: all, attachments, onBehalfOf: onBehalfOf.trim() || undefined };
    const { id } = await call('POST /folders/:name/items', { params: { name: folder }, body, idempotencyKey }).catch(
      handleSubmitError,
    );
    // A table may hide an item from whoever submitted it.
    const address = await call('GET /items/:id', { params: { id } }).then(
      () => `/items/${id}`,
      () => '/mine',
    );
    toast('It was submitted.');
    navigate(address, { replace: true });
  }

  return (
    <Form form={form} onSubmit={submit} submit="Submit" fieldAt={(pointer) => controlAt(shape, pointer)}>
      {!protectedNames.includes('subject') && (
        <Input name="subject" label="Subject" maxLength={MAX_SUBJECT} autoComplete="off" />
      )}
      <Controls form={shape} />
      {!protectedNames.includes('text') && <TextArea name="text" label="Message" rows={4} />}
      {!protectedNames.includes('attachments') && <Uploads files={files} onChange={setFiles} />}
      {isAgent && (
        <Input name="onBehalfOf" type="email" label="On behalf of" hint="Leave it empty if it is your own." />
      )}
      {!schema.properties && (
        <details open={form.formState.isSubmitted}>
          <summary className="muted">Add fields</summary>
          <div className="disclosed">
            <TextArea
              name="others"
              label="Fields"
              className="json"
              spellCheck={false}
              hint='Written as JSON, such as { "amount": 12.5 }.'
              rules={{ validate: (text: string) => Boolean(objectIn(text)) || 'This is not a JSON object.' }}
            />
          </div>
        </details>
      )}
    </Form>
  );
}
