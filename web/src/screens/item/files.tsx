import { History, Paperclip, Pencil, Trash2, Upload, type LucideIcon } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { nameInPath } from '../../../../src/model/attachment.ts';
import type { JsonObject } from '../../../../src/model/json.ts';
import { call } from '../../api/call.ts';
import { usePages } from '../../api/hooks.ts';
import { Attachments } from '../../items/attachments.tsx';
import type { Attachment, Item } from '../../items/item.ts';
import { revealInvisible } from '../../items/plain-text.tsx';
import { schemaOf } from '../../items/schema.ts';
import { ViewButton } from '../../preview/view-button.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Input } from '../../ui/form.tsx';
import { Time } from '../../ui/format.tsx';
import { ShowMore } from '../../ui/show-more.tsx';
import { maySet } from './change-dialog.tsx';
import { Controls } from '../../items/form/controls.tsx';
import { draftOf, fieldsOf, patchBetween, type Draft } from '../../items/form/draft.ts';
import { formOf } from '../../items/form/shape.ts';
import { uploadOf } from '../../api/upload.ts';
import { Uploads } from '../../items/form/uploads.tsx';
import { WriteDialog, type ItemDialogProps } from './write-dialog.tsx';

type FileDialogProps = ItemDialogProps & { file: Attachment };

const paramsOf = ({ id }: Item, { hash, filename }: Attachment) => ({
  id,
  hash,
  filename: nameInPath(filename),
});

/** Adds files, or with `file` puts a new version in its place. */
function UploadDialog({ file, ...props }: ItemDialogProps & { file?: Attachment }) {
  const [files, setFiles] = useState<File[]>([]);
  return (
    <WriteDialog
      {...props}
      form={useForm({ defaultValues: { comment: '' } })}
      title={file ? `New version of ${revealInvisible(file.filename)}` : 'Add files'}
      submit="Upload"
      done="It was uploaded."
      write={async ({ comment }, seen) => {
        if (files.length === 0) throw new Error('Choose a file first.');
        const body = { attachments: await Promise.all(files.map(uploadOf)), comment: comment || undefined };
        if (!file) return call('POST /items/:id/attachments', { ...seen, body });
        return call('POST /items/:id/attachments/:hash/:filename/versions', {
          ...seen,
          body,
          params: paramsOf(props.item, file),
        });
      }}
    >
      <Uploads files={files} onChange={setFiles} single={Boolean(file)} />
      <Input name="comment" label="Comment" placeholder="Optional" />
    </WriteDialog>
  );
}

function DetailsDialog({ file, ...props }: FileDialogProps) {
  const shape = formOf(schemaOf(), file.fields as JsonObject, null, []);
  const first = draftOf(shape, file.fields as JsonObject, false);
  const form = useForm({ defaultValues: { filename: file.filename, fields: first as object, name: '', value: '' } });
  return (
    <WriteDialog
      {...props}
      form={form}
      title="Details of the file"
      submit="Save"
      done="Your changes were saved."
      write={({ filename, fields, name, value }, seen) => {
        const patch = patchBetween(fieldsOf(shape, first), fieldsOf(shape, fields as Draft));
        const body = { filename, fields: name.trim() ? { ...patch, [name.trim()]: value } : patch };
        return call('PATCH /items/:id/attachments/:hash/:filename', {
          ...seen,
          body,
          params: paramsOf(props.item, file),
        });
      }}
    >
      <Input name="filename" label="File name" required />
      <Controls form={shape} />
      <div className="form-grid">
        <Input
          name="name"
          label="New detail"
          placeholder="Its name"
          rules={{ validate: (name: string, { value }) => Boolean(name.trim() || !value) || 'Give it a name.' }}
        />
        <Input name="value" label="Its value" />
      </div>
    </WriteDialog>
  );
}

function RemoveDialog({ file, ...props }: FileDialogProps) {
  return (
    <WriteDialog
      {...props}
      form={useForm()}
      title="Remove this file?"
      submit="Remove"
      done="It was removed."
      write={(_values, seen) =>
        call('DELETE /items/:id/attachments/:hash/:filename', { ...seen, params: paramsOf(props.item, file) })
      }
    >
      <p>
        <strong>{revealInvisible(file.filename)}</strong> is taken off the item. The audit trail keeps it.
      </p>
    </WriteDialog>
  );
}

function VersionsDialog({ item, file, onClose }: FileDialogProps) {
  const versions = usePages('GET /items/:id/attachments/:hash/:filename/versions', 'versions', {
    params: paramsOf(item, file),
  });
  return (
    <Dialog title={`Versions of ${revealInvisible(file.filename)}`} onClose={onClose}>
      <Loaded query={versions}>
        {(all) =>
          all.map((one) => (
            <div key={one.version} className="stack tight">
              <span className="muted small">
                Version {one.version}, from {one.by ?? 'an unverified sender'}, <Time at={one.at} exact />
              </span>
              <Attachments item={item} files={[one]} />
            </div>
          ))
        }
      </Loaded>
      <ShowMore pages={versions} />
    </Dialog>
  );
}

const DIALOGS = {
  versions: VersionsDialog,
  replace: UploadDialog,
  details: DetailsDialog,
  remove: RemoveDialog,
};

const mayAttach = (item: Item): boolean => item.may.edit && maySet(item, 'attachments');

/** The item's attachments, with all that this person may do to them. */
export function Files({ item }: { item: Item }) {
  const [open, setOpen] = useState<'add' | { kind: keyof typeof DIALOGS; file: Attachment }>();
  const dialog = { item, onClose: () => setOpen(undefined) };
  const Chosen = typeof open === 'object' && DIALOGS[open.kind];

  function actions(file: Attachment) {
    const button = (kind: keyof typeof DIALOGS, icon: LucideIcon, verb: string) => (
      <IconButton
        icon={icon}
        label={`${verb} ${revealInvisible(file.filename)}`}
        onClick={() => setOpen({ kind, file })}
      />
    );
    return (
      <div className="file-actions">
        <ViewButton itemId={item.id} file={file} />
        {file.version > 1 && button('versions', History, 'Versions of')}
        {mayAttach(item) && (
          <>
            {button('replace', Upload, 'Upload a new version of')}
            {button('details', Pencil, 'Edit the details of')}
            {button('remove', Trash2, 'Remove')}
          </>
        )}
      </div>
    );
  }

  return (
    <>
      <Attachments item={item} actions={actions} />
      {mayAttach(item) && (
        <div>
          <Button icon={Paperclip} onClick={() => setOpen('add')}>
            Add files
          </Button>
        </div>
      )}
      {open === 'add' && <UploadDialog {...dialog} />}
      {Chosen && <Chosen {...dialog} file={open.file} />}
    </>
  );
}
