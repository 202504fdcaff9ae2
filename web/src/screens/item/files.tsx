import { History, Paperclip, Pencil, Trash2, Upload, type LucideIcon } from 'lucide-react';
import { useState } from 'react';
import { Attachments } from '../../items/attachments.tsx';
import type { Attachment, Item } from '../../items/item.ts';
import { revealInvisible } from '../../items/plain-text.tsx';
import { ViewButton } from '../../preview/view-button.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { maySet } from './change-dialog.tsx';
import { DetailsDialog, RemoveDialog, UploadDialog } from './file-dialogs.tsx';
import { VersionsDialog } from './versions-dialog.tsx';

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
