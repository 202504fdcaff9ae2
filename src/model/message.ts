import type { Attachment } from './attachment.ts';
import type { JsonObject } from './json.ts';

/** Why no person wrote a message. */
export interface Automatic {
  kind: 'bounce' | 'autoReply' | 'receipt' | 'reaction' | 'list' | 'robot';
  /** The evidence, for the audit trail, such as `Auto-Submitted: auto-replied`. */
  sign: string;
}

/** What the sender wrote outside the quoted mail. No part is longer than MAX_OWN_WORDS characters. */
export interface OwnWords {
  /** Every visible line. */
  typed: string;
  /** The same, less the greeting and what was recognised as a signature, a legal notice or a banner. */
  text: string;
  /** The part of `text` that can make a choice: it is surely the sender's, and comes before their signature. */
  statement: string;
  /** The other lines of `text`. They can only stop a choice. */
  rest: string[];
  /** The lines of `rest` that stand below the sender's name. */
  belowName: string[];
  /** The words by which the sender signs, in lower case. */
  names: string[];
  /** Those of the site's footers that are short enough to be a tag in the subject. */
  gatewayTags?: string[];
  /** How the request's subject names its document, in lower case: "invoice" and "77". */
  reference?: [noun: string, number: string];
  /** Why the reading cannot be relied on for more than a rejection: struck-out text, parts that disagree. */
  doubt: string | null;
  /** Why the message could not be read whole. With a flaw, the words make no choice at all. */
  flaw?: string;
}

export const MAX_OWN_WORDS = 20_000;

/** The choice that a reply makes. Or else why it makes none, and the choice that it is `likely` to mean. */
export type Reading = { choice: string; comment: string } | { choice: null; why: string; likely: string | null };

/** A reply that did not count, as the mail that asks again carries it. */
export interface EarlierReply extends Pick<OwnWords, 'text' | 'belowName'> {
  /** The choice that a "yes" confirms. */
  choice: string | null;
  /** The comment that the answer gets if it is confirmed. */
  comment: string;
  /** The reply is known to come from the person who was asked. */
  verified: boolean;
  /** It failed a check of its sender or its token, so the mail asks whether it was theirs. */
  doubted: boolean;
}

/** What a reply shows about the lines that its sender had below their name in an earlier one. */
export interface SignatureLines {
  /** The sender confirmed the answer, so these lines are their signature. */
  signature: string[];
  /** The sender did not confirm the answer, so these lines are never taken for a signature. */
  conditions: string[];
}

/** How a message reached us. Whoever may POST /api/mail is trusted as a relay. */
export type Arrival =
  | { via: 'smtp'; ip: string; helo: string; envelopeFrom: string }
  | { via: 'api' }
  /** `trusted`: only the mailbox's own host can have written the first headers of what is in it. */
  | { via: 'imap'; source: string; trusted?: boolean }
  /** `by` ran the import. With `quiet`, the event that stores the message sends nothing. */
  | { via: 'import'; by: string; quiet: boolean; restored?: ArchivedFacts };

/** What an archive says of a message, besides its bytes. */
export interface ArchivedFacts {
  fields?: JsonObject;
  attachmentFields?: (JsonObject | null)[];
  startsItem?: boolean;
  joins?: string;
}

/** A message's envelope, as one folder knows it. No token is left in it. */
export interface Delivery {
  arrival: Arrival;
  recipients: string[];
  /** When it was stored. */
  at: string;
}

/** The headers of a message that arrived. They are the sender's claims. */
export interface Origin {
  from: string | null;
  fromName: string | null;
  /** Who sent it on behalf of `from`, by its Sender header. Absent where that names nobody else. */
  sender?: string;
  /** Its Reply-To, which nothing verifies. Absent where that is the From address. */
  replyTo?: string;
  to: string[];
  cc: string[];
  bcc: string[];
  date: string | null;
  messageId: string | null;
  rawHash: string;
  /** Why it could not be read whole. */
  flaws?: string[];
  delivery?: Delivery;
}

export interface SenderEvidence {
  mode: 'dmarc' | 'relay' | 'token';
  verified: boolean;
  /** What was checked and what came of it, for the audit trail. */
  detail: string;
}

/** The facts of a message that arrived, for the engine to judge. Addresses are in normal form. */
export interface MailFacts {
  /** Its `from` is null unless the message has exactly one From address. */
  origin: Origin;
  subject: string;
  words: OwnWords;
  attachments: Attachment[];
  automatic: Automatic | null;
  evidence: SenderEvidence;
  /** The folder is in To or Cc. */
  addressed: boolean;
  /** Everyone in To and Cc who is not the folder. */
  others: string[];
  /** The value of its hops header if Buckslip wrote it, or else 0. */
  hops: number;
  /** Who ran the import that brought it. */
  importedBy?: string;
}
