import { MAX_SUBJECT } from '../../model/limits.ts';
import { storableText } from '../../model/json.ts';
import { HOPS_HEADER } from '../../model/letter.ts';
import type { Arrival, OwnWords, SenderEvidence } from '../../model/message.ts';
import { idsOfKind } from '../addresses.ts';
import type { ReplyTokens } from '../tokens.ts';
import { countHops } from './mime/fingerprint.ts';
import { Head } from './mime/head.ts';
import { parseMessage, type ParsedMessage } from './mime/parse.ts';
import { ownWords } from './reading/own-words.ts';
import { htmlToPlain } from './reading/visible.ts';
import { verifySender, type SenderPolicy } from './senders/verify.ts';

/** No honest message cites more of our mail than this. */
const MOST_CITED = 100;

/** The ids of the outgoing mail that a message names, by where it names them. */
export interface Cited {
  /** In To, Cc or In-Reply-To, or as the subject of a report. */
  directly: string[];
  /** In References, the nearest first. */
  earlier: string[];
  inText: string[];
  inAttachments: string[];
}

/** A message, read. No token is left in it, except within the bytes of attachments. */
export interface ReadMail extends Omit<ParsedMessage, 'text'> {
  text: string;
  words: OwnWords;
  evidence: SenderEvidence;
  cited: Cited;
  receivedCount: number;
  hops: number;
}

function citedIn(parsed: ParsedMessage, tokens: ReplyTokens): Cited {
  const { to, cc, inReplyTo, references, report, subject, text, html, attachments } = parsed;
  const idsIn = (texts: string[]) =>
    [...new Set(texts.flatMap((one) => [...tokens.idsIn(one), ...idsOfKind('notice', [one.slice(0, 100)])]))].slice(
      0,
      MOST_CITED,
    );
  return {
    directly: idsIn([...(report?.messageIds ?? []), ...to, ...cc, ...inReplyTo]),
    earlier: idsIn(references.toReversed()),
    inText: idsIn([subject, text ?? '', html ?? '']),
    inAttachments: idsIn(attachments.map(({ content }) => content.toString('latin1'))),
  };
}

/** Every string, however deep, so that a new one cannot be forgotten. */
function masked<T>(value: T, tokens: ReplyTokens): T {
  if (typeof value === 'string') return storableText(tokens.mask(value)) as T;
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map((one: unknown) => masked(one, tokens)) as T;
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, masked(one, tokens)])) as T;
}

export async function readMail(
  raw: Buffer,
  arrival: Arrival,
  { tokens, policy }: { tokens: ReplyTokens; policy: SenderPolicy },
): Promise<ReadMail> {
  const parsed = await parseMessage(raw, arrival.via === 'smtp' ? arrival.envelopeFrom : null);
  const { from, fromName, text, html } = parsed;
  const mail: ReadMail = {
    ...parsed,
    subject: parsed.subject.slice(0, MAX_SUBJECT),
    text: text ?? (html === null ? '' : htmlToPlain(html)),
    words: ownWords({ text, html }, { name: fromName, address: from }),
    evidence: await verifySender({ raw, from }, arrival, policy),
    cited: citedIn(parsed, tokens),
    receivedCount: countHops(raw),
    hops: Math.max(0, parseInt(new Head(raw).get(HOPS_HEADER.toLowerCase()) ?? '') || 0),
  };
  return masked(mail, tokens);
}
