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
import { MessageActions } from './actions.tsx';
import { isCall, isInDoubt, KINDS, RecipientBadge, StatusBadge, type Message } from './message-status.tsx';

const UNTRIED = {
  fault: 'The transport was down, so this does not count.',
  busy: 'The transport was busy, so this does not count.',
};

function Attempts({ message: { attempts } }: { message: Message }) {
  const rows = attempts.map(({ at, transport, recipients }, index) => (
    <li key={index} className="stack tight">
      <h3>
        <Time at={at} exact /> {transport && <span className="muted">by {transport}</span>}
      </h3>
      {recipients.length === 0 && <p className="muted">Under way.</p>}
      {recipients.map((recipient, place) => (
        <div key={place} className="fate">
          {recipient.address} <RecipientBadge status={recipient.status} />{' '}
          <span className="muted small">
            {recipient.transport && recipient.transport !== transport && `By ${recipient.transport}. `}
            {recipient.untried && UNTRIED[recipient.untried]}
          </span>
          <code>{recipient.reply}</code>
        </div>
      ))}
    </li>
  ));
  return (
    <Card title="Attempts">
      {rows.length > 0 ? (
        <ol className="attempts stack" reversed>
          {rows.toReversed()}
        </ol>
      ) : (
        <p className="muted">It has not been tried.</p>
      )}
    </Card>
  );
}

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
          ['From', !isCall(kind) && from],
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
