import type { Attachment } from './attachment.ts';
import type { Json, JsonObject } from './json.ts';
import { MAX_SUBJECT } from './limits.ts';
import type { EarlierReply } from './message.ts';
import type { AskReason } from './request.ts';

/** The last line of a request. In a reply, it shows where a quote without marks ends. */
export const REQUEST_END = 'This is the last line of the request.';

/** The first line of every mail that can be answered. In a reply, it marks the start of the quote. */
export const REPLY_MARKER = 'Please write your answer above this line.';

export const HOPS_HEADER = 'Buckslip-Hops';

interface Addressed {
  to: string[];
  subject: string;
  /** The address whose mail this responds to. Responses to one address are capped for each hour. */
  respondsTo?: string;
  /** The Message-ID, in angle brackets, of the mail that it follows. */
  inReplyTo?: string;
  /** How many of our own mails in a row, this one included, have each been caused by the one before. */
  hops?: number;
}

/** Mail that asks for no answer: from `mail()`, a receipt, or an alert. */
export interface Notice extends Addressed {
  kind: 'notice' | 'alert';
  cc?: string[];
  bcc?: string[];
  text?: string;
  html?: string;
  attachments?: Attachment[];
  /** A person wrote it, so it is not marked as automatic. */
  personal?: boolean;
  /** The notice goes out in one mail with the person's other such notices, this long after the first was queued. */
  digestMs?: number;
  /** It says why the incoming message with this id was refused. */
  refuses?: string;
}

/** What a request shows. Everything that it covers is here, and nothing else of the item. */
export interface RequestContent {
  /** The item's subject, if covered. */
  subject: string | null;
  /** The item's text, if covered. */
  text: string | null;
  /** The covered fields, in the order of the table's schema. The label is the schema's `title`, or else the name. */
  fields: { name: string; label: string; value: JsonObject[string] }[];
  attachments: Attachment[];
  /** Who submitted the item. An unverified address is only what the mail claimed. */
  submitter: { email: string; name: string | null; verified: boolean } | null;
  /** The `text` and `html` given to `ask`. */
  note: { text?: string; html?: string };
  choices: string[];
  /** For a task: the labels of the fields to fill in, which takes the form. */
  task?: string[];
}

/** Mail to one person that can be answered. `S` is what it shows or, once that is stored, its hash. */
export interface RequestLetter<S = RequestContent> extends Addressed {
  kind: 'request';
  to: [string];
  requestId: string;
  reason: AskReason;
  /** A sentence that says more about the reason, such as why their reply did not count. */
  explanation?: string;
  /** The person in whose place the recipient answers, if any. */
  inPlaceOf?: string;
  confirms: boolean;
  /** Their reply that did not count, which this mail quotes and asks about. */
  earlier?: EarlierReply;
  /** What the mail shows. The name is stored in the outbox. */
  sheet: S;
}

export type Letter<S = RequestContent> = Notice | RequestLetter<S>;

/** A signed POST, which waits in the outbox as mail does. */
export interface WebhookLetter {
  kind: 'webhook';
  /** The name of the endpoint. */
  to: [string];
  /** The type of the event. */
  subject: string;
  data: Json;
}

/** A script's call to a connection. Its answer raises onResult. */
export interface CallLetter {
  kind: 'call';
  /** The name of the connection. */
  to: [string];
  /** The method and the path, for people to read. */
  subject: string;
  method: string;
  path: string;
  /** The body. Null: it has none. */
  data: Json;
  /** The item's `enteredAt`, which tells whether it is still in the state that waits for the answer. */
  enteredAt: number;
}

export type HttpLetter = WebhookLetter | CallLetter;

/** Whatever the outbox holds. */
export type Outgoing<S = RequestContent> = Letter<S> | HttpLetter;

export const isHttp = (letter: Outgoing<unknown>): letter is HttpLetter =>
  letter.kind === 'webhook' || letter.kind === 'call';

export const recipientsOf = (letter: Outgoing<unknown>): string[] =>
  letter.kind === 'request' || isHttp(letter)
    ? letter.to
    : [...new Set([...letter.to, ...(letter.cc ?? []), ...(letter.bcc ?? [])])];

/** Makes text safe for one line of a mail, such as its subject. */
export const headerText = (text: string, maxLength = MAX_SUBJECT): string =>
  text
    .slice(0, maxLength)
    .replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
    .trim()
    .toWellFormed();
