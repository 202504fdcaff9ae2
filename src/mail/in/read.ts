import { MAX_SUBJECT } from '../../model/limits.ts';
import { storableText } from '../../model/json.ts';
import { HOPS_HEADER } from '../../model/letter.ts';
import type { Arrival, OwnWords, SenderEvidence } from '../../model/message.ts';
import type { ReplyTokens } from '../tokens.ts';
import { citedIn, type Cited } from './citations.ts';
import { countHops } from './mime/fingerprint.ts';
import { Head } from './mime/head.ts';
import { parseMessage, type ParsedMessage } from './mime/parse.ts';
import { ownWords } from './reading/own-words.ts';
import { htmlToPlain } from './reading/visible.ts';
import { verifySender, type SenderPolicy } from './senders/verify.ts';

/** A message, read. No token is left in it, except within the bytes of attachments. */
export interface ReadMail extends Omit<ParsedMessage, 'text'> {
  text: string;
  words: OwnWords;
  evidence: SenderEvidence;
  cited: Cited;
  receivedCount: number;
  hops: number;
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
