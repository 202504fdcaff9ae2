import type { ReactNode } from 'react';
import { isObject, type JsonObject } from '../../../src/model/json.ts';
import { describeReading } from '../../../src/replies/describe.ts';
import { Badge, type Tone } from '../ui/feedback.tsx';
import { Time } from '../ui/format.tsx';
import { ChangeList } from './changes.tsx';
import { EntryLinks } from './entry-links.tsx';
import { EntryValue } from './entry-value.tsx';
import { FieldValue } from './fields.tsx';
import type { Entry } from './item.ts';
import { PlainText, revealInvisible } from './plain-text.tsx';

const NOUNS: Record<string, string> = { user: 'the person', settings: 'the settings of the' };

function administration({ event, subject = '', value }: Entry): string {
  const { version, removed, revoked, held, status, action } = isObject(value) ? value : ({} as Record<string, never>);
  const what = `${NOUNS[event] ?? `the ${event}`} ${subject}`;
  const phrases: Record<string, string> = {
    'sign-in': 'signed in',
    'sign-in-link': `made a sign-in link for ${subject}`,
    'trial-reply': `replied as ${subject} from the trial mailbox`,
    'sign-out': `ended a session of ${subject}`,
    token: `${revoked ? 'revoked a token of' : 'issued a token for'} ${subject}`,
    password: `${removed ? 'removed' : 'set'} the password of ${subject}`,
    identity: `changed how ${subject} signs in`,
    recovery: `restored the access of ${subject}`,
    hold: held ? 'put an item under a legal hold' : 'lifted a legal hold',
    retention: `changed how long ${subject} keeps its items`,
    incident: `marked an incident as ${typeof status === 'string' ? status : 'settled'}`,
    suppression: `${removed ? 'allowed' : 'stopped'} mail to ${subject}`,
    'site-mode': "made a confirmed change to the site's mail settings",
    upgrade: 'began a new release',
    routing: 'changed the routing rules',
    outbox: `chose to ${typeof action === 'string' ? action : 'change'} outgoing mail`,
  };
  if (event === 'list' && !removed && typeof version === 'number') return `saved version ${version} of ${what}`;
  if (!removed && typeof version === 'number') return `published version ${version} of ${what}`;
  return phrases[event] ?? `${removed ? 'removed' : 'saved'} ${what}`;
}

/** What an item was told of its parent, of a child, or of a call. */
function newsOf({ event, relative, callResult }: Entry): string | undefined {
  if (event === 'onResult') {
    if (!callResult) return 'the result of a call';
    const { connection, ok, status } = callResult;
    return `that the call to ${connection} ${ok ? 'succeeded' : 'failed'}${status === null ? '' : `, with status ${status}`}`;
  }
  if (event !== 'onChild' && event !== 'onParent') return undefined;
  const who = event === 'onChild' ? 'a child' : 'its parent';
  if (!relative) return `that ${who} changed state`;
  return `that ${who} in ${relative.folder} ${relative.state === null ? 'is gone' : `is now in ${relative.state}`}`;
}

/** Describes the action in two forms: one to follow the actor's name, and one to follow "tried to". */
function actionOf(entry: Entry): [done: string, tried: string] {
  const { event, answer, mail, transition, reassigned, migrated, routedFrom, onBehalfOf, row } = entry;
  const news = newsOf(entry);
  if (news) return [`noted ${news}`, `note ${news}`];
  if (event === 'onCreate') {
    if (entry.credential?.kind === 'schedule') return ['submitted it by a schedule', 'submit it by a schedule'];
    if (routedFrom?.how === 'spawn') {
      const child = `it as a child of an item in ${routedFrom.folder}`;
      return [`made ${child}`, `make ${child}`];
    }
    if (routedFrom) return [`passed it on from ${routedFrom.folder}`, `pass it on from ${routedFrom.folder}`];
    if (mail) return ['sent it by mail', 'send it by mail'];
    return [onBehalfOf ? `submitted it for ${onBehalfOf}` : 'submitted it', 'submit it'];
  }
  if (event === 'onChange') {
    const name = transition && (transition.name ?? row ?? transition.state);
    return name ? [`chose “${name}”`, `choose “${name}”`] : ['edited it', 'change it'];
  }
  if (answer) {
    const how = `“${answer.choice}”${answer.for === answer.from ? '' : ` for ${answer.for}`}${mail ? ' by mail' : ''}`;
    return [`answered ${how}`, `answer ${how}`];
  }
  if (event === 'onReceive') return mail ? ['sent a mail', 'reply by mail'] : ['answered', 'answer'];
  if (event === 'onDelete') return ['deleted it', 'delete it'];
  if (event === 'erase') return ['erased its content for good', 'erase it'];
  if (event === 'onTimer') return [row ? `ran the timer “${row}”` : 'checked a timer', 'run a timer'];
  if (event === 'delivery') return ['noted a problem with its mail', 'note a problem with its mail'];
  if (event === 'reassign') {
    return [
      reassigned ? `asked ${reassigned.to} in place of ${reassigned.from}` : 'asked someone else',
      'ask someone else',
    ];
  }
  const target = `${migrated ? `version ${migrated.to}` : 'another version'} of its workflow`;
  if (event === 'migrate') return [`moved it to ${target}`, `move it to ${target}`];
  return [administration(entry), `change the ${event}`];
}

/** An entry as a sentence in two parts: who, and what they did. */
function entryWords(entry: Entry): { who: string; did: string } {
  const { actor, mail, result, event } = entry;
  const unverified = mail && event !== 'delivery' && `${mail.from ?? 'An unknown sender'} (not verified)`;
  const [done, tried] = actionOf(entry);
  return {
    who: actor ?? (unverified || 'Buckslip'),
    did: result === 'refused' || result === 'failed' ? `tried to ${tried}` : done,
  };
}

const RESULTS: Partial<Record<Entry['result'], [Tone, string]>> = {
  refused: ['warn', 'Refused'],
  failed: ['bad', 'Failed'],
  ignored: ['neutral', 'Ignored'],
};
const ASKED = { reminder: 'Reminded', escalated: 'Escalated to', first: 'Asked' };

function remarksOf(entry: Entry): string[] {
  const {
    actor,
    asked = [],
    webhooks = [],
    calls = [],
    callResult,
    withheld = [],
    credential,
    importedBy,
    erased,
    mail,
  } = entry;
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
    ...calls.map((made) => `Called the connection ${made.replace(' ', ': ')}`),
    ...(callResult?.error ? [callResult.error] : []),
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
  /** Leaves out what was changed, and the notes of scripts. */
  isBrief?: boolean;
  children?: ReactNode;
}

/** One entry of the audit trail, in plain words. */
export function AuditEntry({ entry, schema, isBrief, children }: AuditEntryProps) {
  const { at, from, to, result, reason, itemId, event } = entry;
  const { changes = {}, notes = [], value }: Partial<Entry> = isBrief ? {} : entry;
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
          <EntryValue {...{ event, value }} />
        </div>
      )}
      {notes.map(({ text, data }, index) => (
        <div key={index} className="muted small">
          <PlainText>{text}</PlainText> {data !== undefined && <FieldValue value={data} />}
        </div>
      ))}
      <EntryLinks entry={entry} />
      {remarksOf(entry).map((remark, index) => (
        <p key={index} className="muted small">
          {revealInvisible(remark)}
        </p>
      ))}
      {children}
    </div>
  );
}
