import type { Attachment } from './attachment.ts';
import type { CallResult } from './connection.ts';
import type { Relative } from './folder.ts';
import type { JsonObject } from './json.ts';
import type { EarlierReply } from './message.ts';

export const DEFAULT_CHOICES = ['approve', 'reject'];

export type Policy = 'all' | 'any' | 'most' | { quorum: number };

export interface Reassignment {
  from: string;
  to: string;
  /** The manager who chose. Release 0.1 did not record it. */
  by?: string;
  /** The seat was that manager's own. */
  own?: boolean;
}

/** What `ask` was given, with the defaults filled in. */
export interface Terms {
  groups: { to: string[]; policy: Policy }[];
  choices: string[];
  decisive: string[];
  inOrder: boolean;
  /** Null: the subject, text, attachments and all fields. */
  covers: string[] | null;
  /** For a task: the fields that an answer may set. */
  fields?: string[];
  except: string[];
  self: boolean;
  receipt: boolean;
  /** Seats that a manager gave to someone else, oldest first. */
  reassigned: Reassignment[];
  subject?: string;
  text?: string;
  html?: string;
  attachments?: Attachment[];
}

/** Some of what an item held at an earlier time. */
export interface EarlierValues {
  /** Of `subject`, `text` and `attachments`. */
  parts: JsonObject;
  fields: JsonObject;
  /** The fields that it did not have. */
  absent: string[];
}

/** What `child`, `parent` or `result` is in the event that bears its name. */
export interface EventSubject {
  child?: Relative;
  parent?: Relative;
  result?: CallResult;
}

/**
 * The event whose scripts asked or escalated, kept so that they can be run again after an edit. A script that then
 * reads something that is missing here makes the edit fail.
 */
export interface RecordedEvent {
  seed: string;
  event: JsonObject;
  reply?: JsonObject | null;
  request?: JsonObject | null;
  /** What an onChild, onParent or onResult event was about. */
  about?: EventSubject;
  /** Where the item before that event differs from the item now. Null on create. */
  previous?: EarlierValues | null;
  /** The names that edits have changed since. */
  edited: string[];
  /** Which scripts ran. It holds for one version of the table, so a migration removes it. */
  scripts?: {
    /** The indexes of the rows that were open to the event, whatever their conditions said. */
    rows: number[];
    /** An onEnter row asked. */
    onEntry: boolean;
    /** The values that the scripts overwrote. */
    overwritten: EarlierValues;
    /** The names that they had written before the onEnter rows ran. */
    setBeforeEntry: string[];
  };
}

/** One vote. A person in several groups still has one seat. */
export interface Seat {
  owner: string;
  groups: number[];
  /** Who was asked: the owner or their delegate. Null until the seat's turn comes. */
  holder: string | null;
  /** The delegates who are away too, and through whom it came to its holder. Like the owner, they may still answer. */
  through?: string[];
  /** Those whom `escalate` allowed to answer in the owner's place. */
  deputies: string[];
  /** While a delegate holds it: when the mail that is queued for the owner's return goes out. */
  returnsAt?: number;
  /** Once it has answered: those of its groups for which it does not count, since its owner had lost the role. */
  lapsed?: number[];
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
  /** The names that have changed since it was opened. Release 0.1 recorded neither this nor `needsId`. */
  changed?: string[];
  /** An earlier request was about other content, so an answer through the API must say which one it means. */
  needsId?: boolean;
  /** The event that opened the request, under its stored name. Absent where no edit could renew the request. */
  occasion?: RecordedEvent;
  /** The events that escalated it, the latest for each row. A migration removes them. */
  escalations?: RecordedEvent[];
  /** The addresses and roles that it was escalated to. */
  escalatedTo?: string[];
  seats: Seat[];
  answers: Answer[];
  /** The ids of the tickets whose token someone other than its owner may have seen. */
  exposed: string[];
  /** Who was asked by a quiet event, and has had no mail about it since. */
  unmailed?: string[];
  /** Who has been asked again because of a reply, once for each time. */
  followUps: { person: string; reason: AskReason }[];
}

/** Everyone who may be answering for a seat. An owner who holds it is named twice. */
export const peopleOf = (seat: Seat): string[] => [seat.owner, ...holdersOf(seat), ...seat.deputies];

/** Everyone who has been handed the seat, in order. The last is its holder. */
export const holdersOf = ({ through = [], holder }: Seat): string[] => (holder === null ? [] : [...through, holder]);

/** The request is open, and this person has a part in it that nobody has answered for. */
export function awaits({ status, seats, answers }: Request, person: string): boolean {
  const answered = new Set(answers.flatMap((answer) => [answer.from, answer.for]));
  const isTheirs = (seat: Seat) => !answered.has(seat.owner) && peopleOf(seat).includes(person);
  return status === 'open' && !answered.has(person) && seats.some(isTheirs);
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
  /** The reply that the mail asked about. Release 0.1 did not record it. */
  earlier?: EarlierReply;
}

export const sameChoice = (a: string, b: string): boolean => a.trim().toLowerCase() === b.trim().toLowerCase();

/** Whether a request only has its fields filled in. One with any other first choice may be an approval of them. */
export const isOnlyTask = ({ fields, choices }: Terms): boolean => !!fields && sameChoice(choices[0]!, 'done');

export const isCovered = ({ covers }: Terms, name: string): boolean => covers === null || covers.includes(name);
