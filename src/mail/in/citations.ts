import { asBuffer } from '../../runtime/bytes.ts';
import type { ThreadIds } from '../../store/inbox/threads.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import { idsInText, idsOfKind } from '../addresses.ts';
import type { ParsedMessage } from '../mime/parse.ts';
import type { ReplyTokens } from '../tokens.ts';

/** No honest message cites more of our mail than this. */
const MAX_CITED = 100;
/** A bounce quotes the headers of the returned mail near its start, so only that much is searched. */
const MAX_SEARCHED_BYTES = 256 * 1024;
/** Of a long thread, only this many of the latest messages are looked up. */
export const MAX_REFERENCES = 50;

/** Outgoing mail that a message names: by a token, or by the Message-ID of a notice, which holds its id openly. */
export interface Citation {
  id: string;
  byToken: boolean;
}

/** The citations in a message, grouped by where they occur. */
export interface Cited {
  /** In To, Cc or In-Reply-To, or as the subject of a report. */
  directly: Citation[];
  /** In References, the nearest first. */
  earlier: Citation[];
  inText: Citation[];
  inAttachments: Citation[];
}

export const citing = (ids: string[], byToken: boolean): Citation[] =>
  [...new Set(ids)].slice(0, MAX_CITED).map((id) => ({ id, byToken }));

/** The outgoing mail that these addresses or Message-IDs name. */
export const citationsIn = (texts: string[], tokens: ReplyTokens): Citation[] => [
  ...citing(tokens.idsIn(texts.join(' ')), true),
  ...citing(idsOfKind('notice', texts), false),
];

export function citedIn(parsed: ParsedMessage, tokens: ReplyTokens): Cited {
  const { to, cc, inReplyTo, references, report, subject, text, html, attachments } = parsed;
  const inHeaders = (values: string[]) => values.flatMap((one) => citationsIn([one], tokens)).slice(0, MAX_CITED);
  const enclosed = attachments.flatMap(({ content }) => tokens.idsInBytes(content));
  return {
    directly: inHeaders([...(report?.messageIds ?? []), ...to, ...cc, ...inReplyTo]),
    earlier: inHeaders(references.toReversed()),
    inText: citing(tokens.idsIn([subject, text, html].join(' ')), true),
    inAttachments: citing(enclosed, true),
  };
}

/**
 * The ids of the outgoing mail, or of its items, that a bounce or an automatic reply may quote. Servers return mail in
 * many forms, so these are looked for anywhere in it. The mail of a program or a list is a submission like any other.
 */
export function returnedIn(raw: Buffer, { automatic, text, attachments }: ParsedMessage, cited: Cited): string[] {
  if (!automatic || automatic.kind === 'robot' || automatic.kind === 'list') return [];
  const starts = [raw, ...attachments.map(({ content }) => asBuffer(content))].map((bytes) =>
    bytes.toString('latin1', 0, MAX_SEARCHED_BYTES),
  );
  const citations = Object.values(cited).flat() as Citation[];
  const ids = [...citations.map(({ id }) => id), ...[text ?? '', ...starts].flatMap(idsInText)];
  return [...new Set(ids)].slice(0, MAX_CITED);
}

/**
 * The outgoing mail that these citations name. A request counts only if it is cited by its token, since anyone who may
 * read an item can see the ids of its mail.
 */
export const mailCited = (outgoing: Map<string, OutboxMessage>, citations: Citation[]): OutboxMessage[] =>
  citations.flatMap(({ id, byToken }) => {
    const sent = outgoing.get(id);
    return sent && byToken === (sent.letter.kind === 'request') ? sent : [];
  });

export const threadIdsIn = (references: string[]): ThreadIds => ({
  itemIds: idsOfKind('item', references).slice(0, MAX_REFERENCES),
  messageIds: references.slice(-MAX_REFERENCES),
});
