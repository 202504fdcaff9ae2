import { useState } from 'react';
import { useForm } from 'react-hook-form';
import type { JsonObject } from '../../../../src/model/json.ts';
import { MAX_COMMENT, MAX_SUBJECT } from '../../../../src/model/limits.ts';
import { call } from '../../api/call.ts';
import type { Item } from '../../items/item.ts';
import { schemaOf } from '../../items/schema.ts';
import { Input, TextArea } from '../../ui/form.tsx';
import { Controls } from '../../items/form/controls.tsx';
import { controlAt, draftOf, fieldsOf, patchBetween, type Draft } from '../../items/form/draft.ts';
import { formOf } from '../../items/form/shape.ts';
import { uploadOf } from '../../api/upload.ts';
import { Uploads } from '../../items/form/uploads.tsx';
import { WriteDialog, type ItemDialogProps } from './write-dialog.tsx';

export type Transition = Item['may']['transitions'][number];

/** Whether the user may set a field. `settable` lists what a plain edit or a transition allows, and is null for all. */
export const maySet = ({ may }: Item, name: string, settable = may.editFields): boolean =>
  (settable?.includes(name) ?? true) && !may.protected.includes(name);

/** Only what the user changed is sent, so that it cannot undo what someone else has changed meanwhile. */
function useChanges(item: Item, schema: JsonObject, settable: string[] | null) {
  const [{ shape, first }] = useState(() => {
    const made = formOf(schemaOf(schema), item.fields as JsonObject, settable, item.may.protected);
    const fields = draftOf(made, item.fields as JsonObject, false) as object;
    return { shape: made, first: { subject: item.subject, text: item.text ?? '', fields, comment: '' } };
  });
  const form = useForm({ defaultValues: first });
  const read = (values: typeof first) => fieldsOf(shape, values.fields as Draft);
  const changesIn = (values: typeof first) => ({
    fields: patchBetween(read(first), read(values)),
    comment: values.comment || undefined,
  });
  return { shape, first, changesIn, dialog: { form, fieldAt: (pointer: string) => controlAt(shape, pointer) } };
}

const Comment = () => (
  <TextArea name="comment" label="Comment" rows={2} maxLength={MAX_COMMENT} placeholder="Optional" />
);

/** Ignores differences in line endings, which a text area turns into LF. */
const ifChanged = (before: string, after: string) =>
  before.replaceAll('\r', '') === after.replaceAll('\r', '') ? undefined : after;

export function EditDialog({ schema, ...props }: ItemDialogProps & { schema: JsonObject }) {
  const { item } = props;
  const { shape, first, changesIn, dialog } = useChanges(item, schema, item.may.editFields);
  return (
    <WriteDialog
      {...props}
      {...dialog}
      title="Edit"
      submit="Save"
      done="Your changes were saved."
      write={(values, seen) => {
        const texts = { subject: ifChanged(first.subject, values.subject), text: ifChanged(first.text, values.text) };
        return call('PATCH /items/:id', { ...seen, body: { ...texts, ...changesIn(values) } });
      }}
    >
      {item.request?.status === 'open' && (
        <p className="muted">
          If you change what was asked about, it is asked afresh, and earlier answers no longer count.
        </p>
      )}
      {maySet(item, 'subject') && <Input name="subject" label="Subject" maxLength={MAX_SUBJECT} />}
      <Controls form={shape} />
      {maySet(item, 'text') && (
        <TextArea name="text" label="Message" hint={item.htmlUrl && 'Changing it drops its formatting.'} />
      )}
      <Comment />
    </WriteDialog>
  );
}

export function TransitionDialog({
  schema,
  transition,
  ...props
}: ItemDialogProps & { schema: JsonObject; transition: Transition }) {
  const { item } = props;
  const { name, newState, fields: settable } = transition;
  const { shape, changesIn, dialog } = useChanges(item, schema, settable);
  const [files, setFiles] = useState<File[]>([]);
  const controls = (
    <>
      <Controls form={shape} required={settable !== null} />
      {maySet(item, 'attachments', settable) && <Uploads files={files} onChange={setFiles} />}
    </>
  );
  return (
    <WriteDialog
      {...props}
      {...dialog}
      title={name}
      submit={name}
      done={`Done: ${name}.`}
      write={async (values, seen) => {
        const added = await Promise.all(files.map(uploadOf));
        const attachments = added.length > 0 ? [...item.attachments, ...added] : undefined;
        return call('POST /items/:id/transitions', { ...seen, body: { name, attachments, ...changesIn(values) } });
      }}
    >
      {newState && (
        <p className="muted">
          This moves the item to <strong>{newState}</strong>.
        </p>
      )}
      {settable !== null && controls}
      <Comment />
      {settable === null && (
        <details open={dialog.form.formState.isSubmitted}>
          <summary className="muted">Change fields or add files as well</summary>
          <div className="stack disclosed">{controls}</div>
        </details>
      )}
    </WriteDialog>
  );
}
