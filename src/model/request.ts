import type { Attachment } from './item.ts';

export const DEFAULT_CHOICES = ['approve', 'reject'];

export type Policy = 'all' | 'any' | 'most' | { quorum: number };

/** What `ask` was given, with the defaults filled in. A renewed request is made from the same terms. */
export interface Terms {
  groups: { to: string[]; policy: Policy }[];
  choices: string[];
  decisive: string[];
  inOrder: boolean;
  /** Null: the subject, text, attachments and all fields. */
  covers: string[] | null;
  except: string[];
  self: boolean;
  receipt: boolean;
  /** Seats that a manager gave to someone else, oldest first. */
  reassigned: { from: string; to: string }[];
  subject?: string;
  text?: string;
  html?: string;
  attachments?: Attachment[];
}

/** One vote. A person in several groups still has one seat. */
export interface Seat {
  owner: string;
  groups: number[];
  /** Who was asked: the owner or their delegate. Null until the seat's turn comes. */
  holder: string | null;
  /** Those whom `escalate` allowed to answer in the owner's place. */
  deputies: string[];
  /** While a delegate holds it: when the mail that is queued for the owner's return goes out. */
  returnsAt?: number;
}

export interface Answer {
  from: string;
  /** The owner of the seat. */
  for: string;
  choice: string;
  comment: string;
  via: 'mail' | 'api';
  at: string;
}

/** Why a person is sent a mail that can be answered. */
export type AskReason = 'first' | 'renewed' | 'reminder' | 'escalated' | 'confirm' | 'unclear' | 'otherSender';

export interface Request {
  id: string;
  terms: Terms;
  /** The subject of its mail, which a reply must still hold. */
  subject: string;
  status: 'open' | 'decided' | 'closed';
  outcome: string | null;
  /** It replaced an open request because an edit changed what that one covered. */
  renewed: boolean;
  /** What it covers was changed after it was decided. */
  outdated: boolean;
  seats: Seat[];
  answers: Answer[];
  /** The ids of the tickets whose token was seen in other hands. */
  exposed: string[];
  /** Who was asked by a quiet event, and has had no mail about it since. */
  unmailed?: string[];
  /** Who has been asked again because of a reply, once for each time. */
  followUps: { person: string; reason: AskReason }[];
}

/** The request is open, and this person has a part in it that nobody has answered for. */
export function awaits({ status, seats, answers }: Request, person: string): boolean {
  const answered = new Set(answers.flatMap((answer) => [answer.from, answer.for]));
  const isTheirs = ({ owner, holder, deputies }: Seat) => [owner, holder, ...deputies].includes(person);
  return (
    status === 'open' && !answered.has(person) && seats.some((seat) => !answered.has(seat.owner) && isTheirs(seat))
  );
}

/** What a reply token stands for: one mail, to one person, about one request. */
export interface Ticket {
  /** The id of that mail in the outbox. */
  id: string;
  itemId: string;
  requestId: string;
  person: string;
  subject: string;
  /** The mail asked for a confirmation, so a reply to it needs no verified sender. */
  confirms: boolean;
}
