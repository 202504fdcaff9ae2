import { Link } from 'wouter';
import { urlOf, type ResponseOf } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { Attachments } from '../../../items/attachments.tsx';
import { FieldValue } from '../../../items/fields.tsx';
import { ItemText } from '../../../items/item-text.tsx';
import { subjectOf } from '../../../items/plain-text.tsx';
import { useFocusNewPage } from '../../../settings/selection.ts';
import { Loaded, Note } from '../../../ui/feedback.tsx';
import { Time } from '../../../ui/format.tsx';
import { Card, Facts, Page } from '../../../ui/page.tsx';
import { Attempts } from './attempts.tsx';
import { RecipientBadge, isInDoubt, KINDS, StatusBadge } from './message-status.tsx';
import { MessageActions } from './steer-one.tsx';

type FullMessage = ResponseOf<'GET /outbox/:id'>;

const PDF = { none: '', replace: 'Sent as PDF', add: 'Sent with a PDF of each' };

function Envelope({ message }: { message: FullMessage }) {
  const { kind, from, to, cc, bcc, status, createdAt, dueAt, queuedBy, folder, itemId, set, pdf, fileIn } = message;
  const statuses = new Map(message.recipients.map((one) => [one.address, one.status]));
  const people = (addresses: string[]) =>
    addresses.length > 0 && (
      <div className="stack tight">
        {addresses.map((address) => (
          <div key={address}>
            {address} <RecipientBadge status={statuses.get(address) ?? 'pending'} />
          </div>
        ))}
      </div>
    );
  return (
    <Card>
      <Facts
        of={[
          ['From', kind !== 'webhook' && from],
          ['To', people(to)],
          ['Cc', people(cc)],
          ['Bcc', people(bcc)],
          [
            'Queued',
            <>
              <Time at={createdAt} exact />
              {queuedBy && ` by ${queuedBy}`}
            </>,
          ],
          ['Next attempt', status === 'queued' && dueAt && <Time at={dueAt} exact />],
          ['Folder', folder],
          ['Filed in', fileIn],
          ['Documents', PDF[pdf]],
          ['Item', itemId && <Link href={`/items/${itemId}`}>Open the item</Link>],
          ['Set', set && <Link href={`/outbox?set=${set}`}>See all that was queued with it</Link>],
        ]}
      />
    </Card>
  );
}

function Content({ message: { id, text, html, attachments, data } }: { message: FullMessage }) {
  const files = attachments.map((file) => ({ ...file, hash: '', version: 1, fields: {} }));
  return (
    <Card title="Content">
      <ItemText item={{ text: text ?? '', htmlUrl: html && urlOf('GET /outbox/:id', { params: { id } }) }} />
      {data !== undefined && <FieldValue value={data} />}
      <Attachments item={{ id, attachments: files }} />
      {!text && !html && data === undefined && files.length === 0 && (
        <p className="muted">There is none, or it has been erased.</p>
      )}
    </Card>
  );
}

export function MessagePage({ id, back }: { id: string; back: string }) {
  const query = useRead('GET /outbox/:id', { params: { id } }, { refetchInterval: 5000 });
  const { data } = query;
  useFocusNewPage();
  return (
    <Page
      title={data ? subjectOf(data) : 'Message'}
      subtitle={
        data && (
          <>
            <StatusBadge message={data} /> {KINDS[data.kind]}
          </>
        )
      }
      back={{ href: back, label: 'Outbox' }}
      actions={data && <MessageActions message={data} />}
    >
      <Loaded query={query}>
        {(message) => (
          <>
            {isInDoubt(message) && (
              <Note tone="warn">
                Nobody knows whether this arrived: it was handed over, and no answer came. Sending it again may deliver
                it twice.
              </Note>
            )}
            {message.digest && (
              <Note>
                <p>
                  It goes as part of <Link href={`/outbox?message=${message.digest}`}>a digest</Link>, and shares its
                  fate.
                </p>
              </Note>
            )}
            {message.kind === 'request' && message.status === 'failed' && (
              <Note>A request is for one person. To ask someone else, open the item and reassign the seat.</Note>
            )}
            <Envelope message={message} />
            <Attempts message={message} />
            <Content message={message} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
