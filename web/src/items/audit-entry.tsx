import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { JsonObject } from '../../../src/model/json.ts';
import { describeReading } from '../../../src/replies/describe.ts';
import { Badge, type Tone } from '../ui/feedback.tsx';
import { Time } from '../ui/format.tsx';
import { ChangeList } from './changes.tsx';
import { entryWords } from './entry-words.ts';
import { FieldValue } from './fields.tsx';
import type { Entry } from './item.ts';
import { PlainText, revealInvisible } from './plain-text.tsx';

const RESULTS: Partial<Record<Entry['result'], [Tone, string]>> = {
  refused: ['warn', 'Refused'],
  failed: ['bad', 'Failed'],
  ignored: ['neutral', 'Ignored'],
};
const ASKED = { reminder: 'Reminded', escalated: 'Escalated to', first: 'Asked' };

function remarksOf(entry: Entry): string[] {
  const { actor, asked = [], webhooks = [], withheld = [], credential, importedBy, erased, mail } = entry;
  const verbOf = (reason: string) => ASKED[reason as keyof typeof ASKED] ?? 'Asked again:';
  const askedWith = (verb: string) => asked.filter(({ reason }) => verbOf(reason) === verb).map(({ person }) => person);
  const issuer = credential && 'issuedBy' in credential && credential.issuedBy !== actor && credential.issuedBy;
  return [
    ...describeReading(entry),
    ...Array.from(
      new Set(asked.map(({ reason }) => verbOf(reason))),
      (verb) => `${verb} ${askedWith(verb).join(', ')}`,
    ),
    ...webhooks.map((name) => `Called the webhook ${name}`),
    ...withheld.map(({ to }) => `Sent no mail to ${to.join(', ')}`),
    ...(mail?.sender ? [`Sent on their behalf by ${mail.sender}`] : []),
    ...(importedBy ? [`Imported by ${importedBy}`] : []),
    ...(issuer ? [`Signed in with access that ${issuer === 'operator' ? 'the operator' : issuer} issued`] : []),
    ...(erased ? ['The details were erased'] : []),
  ];
}

interface AuditEntryProps {
  entry: Entry;
  /** The table's `fields`, for labels. */
  schema?: JsonObject;
  children?: ReactNode;
}

/** One entry of the audit trail, in plain words. */
export function AuditEntry({ entry, schema, children }: AuditEntryProps) {
  const { at, from, to, result, reason, changes = {}, notes, routedTo = [], itemId, value } = entry;
  const { who, did } = entryWords(entry);
  const [tone, word] = RESULTS[result] ?? [];
  const comment = entry.answer?.comment || entry.comment;
  const { typed } = entry;
  return (
    <div className="entry">
      <div className="entry-head">
        <p className="grow">
          <strong>
            <PlainText>{who}</PlainText>
          </strong>{' '}
          {revealInvisible(did)} {word && <Badge tone={tone}>{word}</Badge>}
        </p>
        <span className="muted small">
          <Time at={at} exact />
        </span>
      </div>
      {to !== null && to !== from && (
        <p className="muted">
          {from === null ? 'It began in ' : `It went from ${from} to `}
          <strong className="entry-state">{to}</strong>
        </p>
      )}
      {reason && <p className="muted prose">{revealInvisible(reason)}</p>}
      {typed && (
        <blockquote className="quote" aria-label="All that they wrote">
          <PlainText>{typed}</PlainText>
        </blockquote>
      )}
      {comment && !typed?.includes(comment) && (
        <blockquote className="quote">
          <PlainText>{comment}</PlainText>
        </blockquote>
      )}
      {Object.keys(changes).length > 0 && (
        <div className="entry-box">
          <ChangeList {...{ changes, schema, itemId }} />
        </div>
      )}
      {value && (
        <div className="entry-box">
          <FieldValue value={value} />
        </div>
      )}
      {notes.map(({ text, data }, index) => (
        <div key={index} className="muted small">
          <PlainText>{text}</PlainText> {data !== undefined && <FieldValue value={data} />}
        </div>
      ))}
      {routedTo.map(({ itemId: id, folder, how }) => (
        <p key={id} className="muted small">
          {how === 'move' ? 'Moved' : 'Copied'} to <Link href={`/items/${id}`}>{folder}</Link>
        </p>
      ))}
      {remarksOf(entry).map((remark, index) => (
        <p key={index} className="muted small">
          {revealInvisible(remark)}
        </p>
      ))}
      {children}
    </div>
  );
}
