import { Time } from '../../../ui/format.tsx';
import { Card } from '../../../ui/page.tsx';
import { RecipientBadge, type Message } from './message-status.tsx';

const UNTRIED = {
  fault: 'The transport was down, so this does not count.',
  busy: 'The transport was busy, so this does not count.',
};

export function Attempts({ message: { attempts } }: { message: Message }) {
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
