import { Type, type Static } from 'typebox';
import { allParts, inlineParts } from '../../mail/in/stored-message.ts';
import type { Outline, PartOutline } from '../../mail/mime/outline.ts';
import type { Delivery } from '../../model/message.ts';
import { Nullable } from '../../model/schema.ts';

const Text = Type.String();
const Texts = Type.Array(Text);
const People = Type.Array(Type.Object({ name: Text, address: Text }));
const Headers = Type.Array(Type.Object({ name: Text, value: Text }), { description: 'In order, and decoded.' });

const EnvelopeView = Type.Object({
  via: Type.Enum(['smtp', 'api', 'imap', 'import']),
  from: Nullable(Type.String({ description: 'MAIL FROM. Empty for the null sender, and null except by SMTP.' })),
  recipients: Type.Array(Text, { description: 'Without the addresses of other folders.' }),
  ip: Type.Optional(Text),
  helo: Type.Optional(Text),
  source: Type.Optional(Type.String({ description: 'The mailbox that it was fetched from.' })),
  importedBy: Type.Optional(Text),
  receivedAt: Text,
});

const PartView = Type.Object({
  number: Type.String({ description: 'As in IMAP: 2.1.5 is the fifth part of part 2.1.' }),
  contentType: Text,
  charset: Nullable(Text),
  disposition: Nullable(Text),
  filename: Text,
  contentId: Nullable(Text),
  size: Type.Integer({ description: 'Decoded, in bytes.' }),
  headers: Headers,
  enclosedHeaders: Type.Optional(Headers),
  url: Text,
});

export const WholeMessageView = Type.Object({
  id: Nullable(Type.String({ description: 'As in the thread. Null for an origin that is not in it.' })),
  direction: Type.Enum(['in', 'out']),
  envelope: Nullable(EnvelopeView),
  flaws: Type.Array(Text, { description: 'Why it could not be read whole.' }),
  from: People,
  sender: People,
  replyTo: People,
  to: People,
  cc: People,
  bcc: People,
  subject: Text,
  date: Nullable(Text),
  messageId: Nullable(Text),
  inReplyTo: Texts,
  references: Texts,
  headers: Headers,
  contentType: Text,
  parts: Type.Array(PartView, { description: 'The tree of parts, each followed by those within it.' }),
  inline: Type.Array(Type.Object({ contentId: Text, number: Text, url: Text })),
  rawUrl: Text,
});

export interface MessageFacts {
  id: string | null;
  direction: 'in' | 'out';
  delivery?: Delivery;
  flaws?: string[];
}

function envelopeView({ arrival, recipients, at }: Delivery): Static<typeof EnvelopeView> {
  const view = { via: arrival.via, from: null, recipients, receivedAt: at };
  if (arrival.via === 'smtp') return { ...view, from: arrival.envelopeFrom, ip: arrival.ip, helo: arrival.helo };
  if (arrival.via === 'imap') return { ...view, source: arrival.source };
  return arrival.via === 'import' ? { ...view, importedBy: arrival.by } : view;
}

/** `path` is the message's path in the API, which the URLs of its parts begin with. */
export function wholeMessageView(facts: MessageFacts, outline: Outline, path: string): Static<typeof WholeMessageView> {
  const { id, direction, delivery, flaws = [] } = facts;
  const urlOf = ({ number }: Pick<PartOutline, 'number'>) => `${path}/parts/${number}`;
  return {
    id,
    direction,
    envelope: delivery ? envelopeView(delivery) : null,
    flaws,
    ...outline,
    parts: allParts(outline).map(({ ranges: _way, parts: _parts, ...part }) => ({ ...part, url: urlOf(part) })),
    inline: inlineParts(outline).map(({ contentId, number }) => ({ contentId, number, url: urlOf({ number }) })),
    rawUrl: `${path}/raw`,
  };
}
