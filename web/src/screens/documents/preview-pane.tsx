import { Download, Mail, Maximize2 } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { useRead } from '../../api/hooks.ts';
import { ItemFields } from '../../items/fields.tsx';
import { ItemText } from '../../items/item-text.tsx';
import type { Attachment, Item } from '../../items/item.ts';
import { PlainText, subjectOf, revealInvisible } from '../../items/plain-text.tsx';
import { StateBadge } from '../../items/state-badge.tsx';
import { FilePreview, FilePreviewDialog } from '../../preview/file-preview.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Loaded, Note } from '../../ui/feedback.tsx';
import { formatBytes, Time } from '../../ui/format.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { MessageDialog } from '../item/message-dialog.tsx';

const INDEXING_NOTES = {
  pending: 'It has yet to be read for search',
  partial: 'Only a part of it can be searched',
  unsupported: 'It has no text that can be searched',
  unreadable: 'It could not be read for search',
};

function IndexingNote({ item: { id }, file }: { item: Item; file?: Attachment }) {
  const { data } = useRead('GET /items/:id/indexing', { params: { id } });
  const read = file ? data?.attachments.find(({ hash }) => hash === file.hash) : data?.text;
  if (!read || read.status === 'indexed') return null;
  const words = INDEXING_NOTES[read.status];
  if (read.status === 'pending' || read.status === 'unsupported') return <p className="muted small">{words}.</p>;
  return (
    <Note tone="warn">
      {words}. {read.reason}
    </Note>
  );
}

/** A file may have come with a later mail than the item did, or with none. */
function OriginalMail({ item, file }: { item: Item; file?: Attachment }) {
  const [isOpen, setOpen] = useState(false);
  const { data } = useRead('GET /items/:id/messages', { params: { id: item.id } }, { enabled: Boolean(file) });
  const received = data?.messages.filter(({ direction }) => direction === 'in');
  const carrier = received?.find(({ attachments }) => attachments.some(({ hash }) => hash === file?.hash));
  // A copy has the origin of the item that it was made from, and none of its thread.
  const isOrigin = item.rawUrl && (!file || (item.routedFrom && data));
  const message = carrier?.id ?? (isOrigin ? 'origin' : undefined);
  if (!message) return null;
  return (
    <>
      <Button icon={Mail} onClick={() => setOpen(true)}>
        Original mail
      </Button>
      {isOpen && (
        <MessageDialog
          title={subjectOf(carrier ?? item)}
          params={{ id: item.id, message }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

function EnlargeButton({ item, file }: { item: Item; file: Attachment }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Maximize2} label="Show larger" onClick={() => setOpen(true)} />
      {isOpen && <FilePreviewDialog itemId={item.id} file={file} onClose={() => setOpen(false)} />}
    </>
  );
}

function Content({ item }: { item: Item }) {
  const isEmpty = !item.text?.trim() && !item.htmlUrl && Object.keys(item.fields).length === 0;
  return (
    <div className="stack preview-content" tabIndex={0} role="group" aria-label="Text and fields">
      <ItemFields item={item} />
      <ItemText item={item} />
      {isEmpty && <p className="muted">It has no text and no fields.</p>}
    </div>
  );
}

function Document({ item }: { item: Item }) {
  const { id, attachments, folder, from, date } = item;
  const [place, setPlace] = useUrlState('file', '');
  const file = attachments[Number(place) - 1];
  const tabs = Object.fromEntries([
    ['file-', 'Text'],
    ...attachments.map(({ filename }, index) => [
      `file-${index + 1}`,
      <span key={index} className="truncate">
        {revealInvisible(filename)}
      </span>,
    ]),
  ]) as Record<string, string>;
  const shown = (
    <>
      <IndexingNote item={item} file={file} />
      {file ? <FilePreview itemId={id} file={file} /> : <Content item={item} />}
    </>
  );
  return (
    <>
      <div className="stack tight">
        <div className="preview-title">
          <h2 className="grow">
            <PlainText>{subjectOf(item)}</PlainText>
          </h2>
          {file && <EnlargeButton item={item} file={file} />}
        </div>
        <div className="row small muted">
          <StateBadge item={item} />
          <span>
            {folder} ·{' '}
            {from && (
              <>
                <PlainText>{from}</PlainText> ·{' '}
              </>
            )}
            <Time at={date} exact />
          </span>
        </div>
      </div>
      {attachments.length === 0 ? (
        shown
      ) : (
        <Tabs<string>
          label="Text and files"
          tabs={tabs}
          value={`file-${file ? place : ''}`}
          onChange={(key) => setPlace(key.slice('file-'.length))}
        >
          {shown}
        </Tabs>
      )}
      <div className="row">
        <Link className="button" data-variant="primary" href={`/items/${id}`}>
          Open the item
        </Link>
        {file && (
          <a className="button" href={file.url} download title={`The original, ${formatBytes(file.size)}`}>
            <Download size={16} aria-hidden />
            Download
          </a>
        )}
        <OriginalMail item={item} file={file} />
      </div>
    </>
  );
}

export function Preview({ id }: { id: string }) {
  return <Loaded query={useRead('GET /items/:id', { params: { id } })}>{(item) => <Document item={item} />}</Loaded>;
}
