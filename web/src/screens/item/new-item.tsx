import { ChevronRight, FolderOpen, FolderX } from 'lucide-react';
import { useRef, useState } from 'react';
import { useForm } from 'react-hook-form';
import { Link, useLocation, useParams } from 'wouter';
import { labelled } from '../../../../src/mail/out/compose/labels.ts';
import { isObject, type JsonObject } from '../../../../src/model/json.ts';
import { MAX_SUBJECT } from '../../../../src/model/limits.ts';
import { ApiError, call, type ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import { schemaOf } from '../../items/schema.ts';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Form, Input, TextArea } from '../../ui/form.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { toast } from '../../ui/toast.tsx';
import { useUnsaved } from '../../ui/unsaved.ts';
import { Controls } from '../../items/form/controls.tsx';
import { controlAt, draftOf, fieldsOf, jsonIn, type Draft } from '../../items/form/draft.ts';
import { formOf } from '../../items/form/shape.ts';
import { uploadOf } from '../../api/upload.ts';
import { Uploads } from '../../items/form/uploads.tsx';
import './item.css';

type FolderForm = ResponseOf<'GET /forms'>['forms'][number];

type Values = Record<'subject' | 'text' | 'others' | 'onBehalfOf', string> & { fields: object };

function objectIn(text: string): JsonObject | undefined {
  const value = jsonIn(text.trim() || '{}');
  return isObject(value) ? value : undefined;
}

/** `randomUUID` is missing from a page that is served over plain HTTP. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

function SubmitForm({ folder, fields: schema, protected: protectedNames }: FolderForm) {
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

const titleOf = (name: string) => labelled([{ name, label: name }])[0]?.label ?? name;
const descriptionOf = ({ fields: { description } }: FolderForm) =>
  typeof description === 'string' ? description : undefined;

function Choice({ form }: { form: FolderForm }) {
  const { parts } = formOf(schemaOf(form.fields as JsonObject), {}, null, form.protected);
  return (
    <Link className="card folder-choice" href={`/new/${form.folder}`}>
      <FolderOpen size={18} aria-hidden />
      <span className="grow">
        <strong>{titleOf(form.folder)}</strong>
        <span className="muted small truncate">
          {descriptionOf(form) ?? (parts.map(({ label }) => label).join(', ') || 'A message, with any files')}
        </span>
      </span>
      <ChevronRight size={16} aria-hidden />
    </Link>
  );
}

export default function NewItem() {
  const { folder } = useParams<{ folder?: string }>();
  const forms = useRead('GET /forms');
  const isAdmin = useMe().roles.includes('admin');
  const chosen = forms.data?.forms.find((form) => form.folder === folder);
  if (folder) {
    return (
      <Page
        title={`New in ${titleOf(folder)}`}
        subtitle={chosen && (descriptionOf(chosen) ?? `It also takes mail, at ${chosen.address}.`)}
        back={{ href: '/new', label: 'All folders' }}
        width="narrow"
      >
        <Loaded query={forms}>
          {() => (
            <Card>
              {chosen ? (
                <SubmitForm key={folder} {...chosen} />
              ) : (
                <Empty icon={FolderX} title="There is no such folder, or you may not submit to it" />
              )}
            </Card>
          )}
        </Loaded>
      </Page>
    );
  }
  // The postmaster folder is hidden. Every site has one, because mail servers must accept mail for it.
  const offered = forms.data?.forms.filter((form) => form.folder !== 'postmaster') ?? [];
  return (
    <Page title="New item" subtitle="Choose where it should go." width="narrow">
      <Loaded query={forms}>
        {() =>
          offered.length > 0 ? (
            <div className="folder-choices">
              {offered.map((form) => (
                <Choice key={form.folder} form={form} />
              ))}
            </div>
          ) : (
            <Card>
              <Empty icon={FolderX} title="No folder takes items from you yet">
                {isAdmin ? (
                  <Link href="/folders?folder=">Add a folder</Link>
                ) : (
                  'An administrator can add you to those who may submit to one.'
                )}
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
