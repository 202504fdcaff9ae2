import type { Attachment } from './attachment.ts';
import type { Content, Item } from './item.ts';
import type { JsonObject } from './json.ts';
import type { MailFacts } from './message.ts';
import type { Ticket } from './request.ts';
import type { CallResult } from './connection.ts';
import type { Provenance, Relative } from './folder.ts';
import type { WorkflowRef } from './table.ts';
import type { Actor } from './user.ts';

/** What a routed item brings with it, besides its content. */
export interface RoutingContext {
  from: Provenance;
  carried: Pick<Item, 'createdBy' | 'agent' | 'origin' | 'automatic' | 'readers' | 'authors' | 'editors' | 'barred'>;
  /** The people in `from.hands`, with the rights that they have now. */
  hands: (Actor | null)[];
  /** The event that began the routing. It is absent when a backtest replays the past. */
  start?: {
    seed: string;
    /** The version that its item had before that event. */
    version: number;
    mail?: MailFacts;
    /** Tells this hop from the others that the event led to. */
    path: string;
  };
}

export interface CreateEvent {
  type: 'create';
  itemId: string;
  folder: string;
  /** Null where the sender of mail is not verified. */
  actor: Actor | null;
  content: Content;
  onBehalfOf?: string;
  /** The table that the item brings with it. */
  adhoc?: WorkflowRef;
  mail?: MailFacts;
  routed?: RoutingContext;
  /** For an import: nothing that this event, or one that follows from it, would send is sent. */
  quiet?: boolean;
}

interface ByCaller {
  itemId: string;
  actor: Actor;
  /** The event is refused unless the item is at one of these versions. */
  ifVersion?: number[];
}

/** A file that, by the caller's word, the item already has. */
export type KeptAttachment = Pick<Attachment, 'hash' | 'filename' | 'fields'>;

/** A change to some of the attachments, which leaves the others as they are then. */
export type AttachmentEdit =
  | { add: Attachment[] }
  | { drop: KeptAttachment }
  /** `fields` is a merge patch, and `content` a new version. */
  | { revise: KeptAttachment; filename?: string; fields?: JsonObject; content?: Attachment };

export interface ChangeEvent extends ByCaller {
  type: 'change';
  /** Its `fields` are a merge patch; the other parts replace. */
  patch: Partial<Omit<Content, 'attachments'>> & { attachments?: (Attachment | KeptAttachment)[] };
  attachmentEdit?: AttachmentEdit;
  /** The rows that were asked for. Without it, this is a plain edit. */
  transition?: { name?: string; state?: string };
  comment?: string;
}

export interface DeleteEvent extends ByCaller {
  type: 'delete';
}

export interface AnswerEvent extends ByCaller {
  type: 'answer';
  choice: string;
  comment: string;
  /** The id of the request that the person saw. */
  request?: string;
  /** For a task: a merge patch of the item's fields. */
  fields?: JsonObject;
}

export interface ReassignEvent extends ByCaller {
  type: 'reassign';
  from: string;
  to: string;
  /** `to` may be an address that has no account. */
  external?: boolean;
}

interface ByMail {
  itemId: string;
  actor: Actor | null;
  mail: MailFacts;
}

/** Mail that bears a request's token. */
export interface ReplyEvent extends ByMail {
  type: 'reply';
  ticket: Ticket;
  /** It also bears the token of another request, so it is unclear which one the sender read. */
  crossed: boolean;
  /** A token travels in one of its attachments, where those who read the thread could find it. */
  enclosesToken: boolean;
}

/** Other mail in an item's thread. */
export interface FollowUpEvent extends ByMail {
  type: 'followUp';
}

export interface TimerEvent {
  type: 'timer';
  itemId: string;
  /** Runs a row that failed once more, provided that the item has not left its state since. */
  again?: {
    row: number;
    enteredAt: number;
    /** Where it failed, since the item may have been migrated by the time of the retry. */
    under?: { workflow: WorkflowRef; state: string | null };
  };
}

/** What a migration does to an item only where it is told that it may. */
export const ALLOWANCES = ['finish', 'reopen', 'close-request', 'move-request'] as const;
export type Allowance = (typeof ALLOWANCES)[number];

/** Puts an item on another version of its table. */
export interface MigrateEvent extends ByCaller {
  type: 'migrate';
  to: WorkflowRef;
  /** From old states to new ones. A state that is not named keeps its name. */
  states: Record<string, string>;
  allow: Allowance[];
  reason?: string;
  /** Skips the `at` rows. A dry run sets this, since it must never run a privileged script. */
  withoutScripts?: boolean;
}

/** Puts the outcome of a decided request to the table once more. */
export interface OutcomeEvent {
  type: 'outcome';
  itemId: string;
  request: string;
  enteredAt: number;
}

/** Mail that the item sent did not arrive. */
export interface UndeliveredEvent {
  type: 'undelivered';
  itemId: string;
  reason: string;
  /** The bounce that said so, if one did. */
  mail?: MailFacts;
}

/** A ticket's token turned up in mail that was no reply to it. */
export interface ExposureEvent {
  type: 'exposure';
  itemId: string;
  ticket: Ticket;
}

/** Tells an item that its child, or its parent, has changed state. */
export interface FamilyEvent {
  type: 'child' | 'parent';
  itemId: string;
  relative: Relative;
  /** No person, timer or call made that change: it came of another such event, or of the child's creation. */
  isEcho: boolean;
  /** Runs an event that failed once more, provided that the item still has this `enteredAt`. */
  again?: number;
}

/** A call has been answered, or has failed for the last time. */
export interface ResultEvent {
  type: 'result';
  itemId: string;
  /** The id of the call in the outbox. */
  callId: string;
  /** The item's `enteredAt` when it made the call. */
  enteredAt: number;
  result: CallResult;
  /** Of the result's body, which is kept for backtests. It is enciphered, since the item's readers can fetch its bodies. */
  bodyHash: string;
}

export type Event =
  | FamilyEvent
  | ResultEvent
  | CreateEvent
  | ChangeEvent
  | DeleteEvent
  | AnswerEvent
  | ReassignEvent
  | ReplyEvent
  | FollowUpEvent
  | TimerEvent
  | MigrateEvent
  | OutcomeEvent
  | UndeliveredEvent
  | ExposureEvent;

export const actorIn = (event: Event): Actor | null => ('actor' in event ? event.actor : null);
export const mailIn = (event: Event): MailFacts | undefined => ('mail' in event ? event.mail : undefined);
