import { storableText } from '../../model/json.ts';
import { HOPS_HEADER } from '../../model/letter.ts';
import { MAX_SUBJECT } from '../../model/limits.ts';
import type { Arrival, SenderEvidence } from '../../model/message.ts';
import { typedIn, type Typed } from '../../replies/typed.ts';
import { htmlToPlain } from '../../replies/visible.ts';
import { Head, mainHeadersOf } from '../mime/head.ts';
import { FLAWS, parseMessage, type ParsedMessage } from '../mime/parse.ts';
import type { ReplyTokens } from '../tokens.ts';
import { citedIn, returnedIn, type Cited } from './citations.ts';
import type { SenderPolicy } from './senders/policy.ts';
import { verifySender } from './senders/verify.ts';

/** A parsed and checked message. Every token in it is masked, except within the bytes of attachments. */
export interface ReadMail extends Omit<ParsedMessage, 'text'> {
  text: string;
  typed: Typed;
  evidence: SenderEvidence;
  cited: Cited;
  /** For a bounce or an automatic reply, the ids of the outgoing mail and the items that it may quote. */
  returns: string[];
  receivedCount: number;
  hops: number;
}

export interface Reader {
  tokens: ReplyTokens;
  policy: SenderPolicy;
}

export interface ReadContext {
  arrival: Arrival;
  /** Something outside the message, such as a token in its envelope, may tie it to an item. */
  joinsItem: boolean;
}

const withFlaw = (typed: Typed, flaw: string): Typed => ({ ...typed, doubt: flaw, flaw });

/** Mail that cites nothing can only start an item. Finding its own words would be most of the work of reading it. */
const NO_REPLY = withFlaw({ passages: [], hasQuote: false, doubt: null }, 'The message replies to nothing.');

/** Masks every string, however deep, so that a field which is added later cannot be forgotten. */
export function masked<T>(value: T, tokens: ReplyTokens): T {
  if (typeof value === 'string') return storableText(tokens.mask(value)) as T;
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map((one: unknown) => masked(one, tokens)) as T;
  const copy = { ...value };
  for (const key in copy) copy[key] = masked(copy[key], tokens);
  return copy;
}

/** Does all the reading that needs no DNS, and gives a function that then checks the sender. */
export async function beginReading(raw: Buffer, { arrival, joinsItem }: ReadContext, { tokens, policy }: Reader) {
  const head = new Head(raw);
  const parsed = await parseMessage(raw, arrival.via === 'smtp' ? arrival.envelopeFrom : null, head);
  const { from, text, html, flaws } = parsed;
  const cited = citedIn(parsed, tokens);
  const mayReply =
    joinsItem || [parsed.inReplyTo, parsed.references, ...Object.values(cited)].some(({ length }) => length);
  const typed = mayReply ? typedIn({ text, html }) : NO_REPLY;
  const mail = masked(
    {
      ...parsed,
      text: html === null || text?.trim() ? (text ?? '') : htmlToPlain(html),
      typed: flaws[0] ? withFlaw(typed, flaws[0]) : typed,
      cited,
      returns: returnedIn(raw, parsed, cited),
      // RFC 5321 §6.3.
      receivedCount: head.all('received').length,
      hops: Math.max(0, parseInt(head.get(HOPS_HEADER.toLowerCase()) ?? '') || 0),
    },
    tokens,
  );
  // The subject is cut only after masking, since a token that was cut short would not be masked.
  mail.subject = mail.subject.slice(0, MAX_SUBJECT).toWellFormed();
  return async (): Promise<ReadMail> => ({
    ...mail,
    evidence: masked(await verifySender({ raw, from }, arrival, policy), tokens),
  });
}

export const readMail = async (raw: Buffer, arrival: Arrival, reader: Reader): Promise<ReadMail> =>
  (await beginReading(raw, { arrival, joinsItem: true }, reader))();

/** The fallback for mail that cannot be parsed. The rest might have shown a forgery, so it verifies nobody. */
export async function readMainHeaders(raw: Buffer, arrival: Arrival, { tokens, policy }: Reader): Promise<ReadMail> {
  const mail = await readMail(mainHeadersOf(raw), arrival, { tokens, policy: { mode: 'token' } });
  return {
    ...mail,
    attachments: [],
    flaws: [FLAWS.unreadable],
    typed: withFlaw(mail.typed, FLAWS.unreadable),
    evidence: { mode: policy.mode, verified: false, detail: 'the mail could not be read' },
  };
}
