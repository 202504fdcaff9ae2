import type { Changes, Entry } from '../model/audit.ts';
import { actorIn, mailIn, type Event, type FamilyEvent, type RoutingContext } from '../model/event.ts';
import type { Folder, Hop, Relative } from '../model/folder.ts';
import type { NewIncident } from '../model/incident.ts';
import type { Attachment, ReadingRef } from '../model/attachment.ts';
import type { Content, Item, ItemSummary } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import type { KeyQuery } from '../model/keys.ts';
import { recipientsOf, type Letter, type HttpLetter } from '../model/letter.ts';
import { SCRIPT_LIMITS, type Limits } from '../model/limits.ts';
import type { ListAnswer, ListQuery } from '../model/list.ts';
import type { MailFacts } from '../model/message.ts';
import { Refusal, type Problem } from '../model/problem.ts';
import { isoTime } from '../model/time.ts';
import type { Actor, Directory } from '../model/user.ts';
import type { ScriptRunner } from './scripts.ts';
import type { Table } from './table/compile.ts';

export interface Endpoints {
  /** The names of the registered webhook endpoints, if this one is not among them. */
  otherThan(name: string): string[] | undefined;
  /** The names of the connections that this folder may call, if this one is not among them. */
  connectionsOtherThan(name: string, folder: string): string[] | undefined;
}

/** Lists and the content of files. Either may throw a `Refusal`. */
export interface ScriptData {
  rows(query: ListQuery): ListAnswer;
  reading(ref: ReadingRef): Json;
}

/** The items besides its own that an event can see. */
export interface OtherItems {
  /** Oldest first. It may stop after `MAX_FOUND` and one more. */
  withKey(query: KeyQuery): ItemSummary[];
  /** Each as it is now or, if it has left the state that is given, as it was at the version that is given. */
  relatives(wanted: (Relative | { id: string })[]): ItemSummary[];
}

/** Everything that a decision depends on. The same input always gives the same decision. */
export interface DecisionInput {
  event: Event;
  /** Unique to this event: it names a new request, and seeds `Math.random`. */
  seed: string;
  now: number;
  /** Null on create. */
  item: Item | null;
  folder: Folder;
  /** Null in a folder without a table. */
  table: Table | null;
  /** The version that `formerWorkflowOf` names, if it names one. */
  formerTable?: Table;
  people: Directory;
  /** Absent in scenarios and backtests, where a script may name any endpoint. */
  endpoints?: Endpoints;
  data: ScriptData;
  others: OtherItems;
  scripts: ScriptRunner;
  limits: Limits;
  privilegedAuthors: readonly string[];
}

/** A `moveTo`, `copyTo` or `spawn`, which the other folder has yet to take. */
export interface PendingRoute extends Pick<Hop, 'folder' | 'how'> {
  /** The people whose rights the other folder checks. */
  hands: { email: string | null; actor: Actor | null }[];
  /** For a child: what it says, and who is barred from answering about it. */
  child?: Required<Pick<Item, 'barred'>> & { content: Omit<Content, 'textHash'> };
}

export interface Decision {
  /** The item as the event leaves it. Null where a create was refused. */
  item: Item | null;
  entry: Entry;
  letters: { letter: Letter; sendAt: number }[];
  calls: HttpLetter[];
  familyEvents: FamilyEvent[];
  routes: PendingRoute[];
  incidents: NewIncident[];
  /** How many effects its scripts had. An event shares one limit with those that follow from it. */
  effects: number;
  /** Why the event did not happen, if it did not. */
  problem?: Problem;
}

/** How the audit trail and scripts name each kind of event. */
const EVENT_NAMES: Record<Event['type'], string> = {
  create: 'onCreate',
  change: 'onChange',
  delete: 'onDelete',
  timer: 'onTimer',
  answer: 'onReceive',
  reply: 'onReceive',
  followUp: 'onReceive',
  outcome: 'onReceive',
  child: 'onChild',
  parent: 'onParent',
  result: 'onResult',
  reassign: 'reassign',
  migrate: 'migrate',
  undelivered: 'delivery',
  exposure: 'delivery',
};

/** One event while it is being decided: a working copy of the item, and all that will commit with it. */
export class EventContext {
  readonly input: DecisionInput;
  readonly at: string;
  actor: Actor | null;
  readonly mail: MailFacts | undefined;
  readonly routed: RoutingContext | undefined;
  /** The mail that caused this event, here or in the folder that routed the item. It is used to stop mail loops. */
  readonly triggerMail: MailFacts | undefined;
  /** A shallow copy. Its request may be changed in place, but every other part must be replaced and never changed. */
  readonly item: Item;
  /** The attachments that the item had when its scripts began. */
  offered: Attachment[] = [];
  /** What the actor changed, before any script. */
  ownChanges: Changes | undefined;
  readonly entry: Entry;
  letters: Decision['letters'] = [];
  readonly calls: HttpLetter[] = [];
  readonly routes: PendingRoute[] = [];
  readonly incidents: NewIncident[] = [];
  effects = 0;
  /** The editors of the relatives that its scripts have read. */
  contributors: Set<string> | undefined;

  constructor(input: DecisionInput, item: Item) {
    const { event, now } = input;
    this.input = input;
    this.at = isoTime(now);
    this.actor = actorIn(event);
    this.mail = mailIn(event);
    this.routed = event.type === 'create' ? event.routed : undefined;
    this.triggerMail = this.mail ?? this.routed?.start?.mail;
    this.item = { ...item, request: item.request && structuredClone(item.request) };
    this.entry = {
      at: this.at,
      itemId: item.id,
      folder: item.folder,
      event: EVENT_NAMES[event.type],
      actor: this.actor?.email ?? null,
      row: null,
      from: item.state,
      to: item.state,
      result: 'recorded',
      details: { workflow: item.workflow ?? undefined, credential: this.actor?.credential },
    };
    if (this.mail) {
      const { origin, subject, evidence, automatic, importedBy } = this.mail;
      const { from, sender, messageId, rawHash } = origin;
      this.entry.details.mail = { from, sender, subject, messageId, rawHash, evidence, automatic };
      this.entry.details.importedBy = importedBy;
    }
  }

  /** Sets the actor, once the engine's own checks have established who sent the event. */
  actAs(actor: Actor): void {
    this.actor = actor;
    this.entry.actor = actor.email;
    this.entry.details.credential = actor.credential;
  }

  countEffects(effects: number): void {
    if ((this.effects += effects) > SCRIPT_LIMITS.effects) {
      throw new Refusal('too_large', `an event can have at most ${SCRIPT_LIMITS.effects} effects`);
    }
  }

  note(text: string, data?: Json): void {
    (this.entry.details.notes ??= []).push({ text, data });
  }

  ignore(reason: string): void {
    this.entry.result = 'ignored';
    this.entry.details.reason = reason;
  }

  /** Queues mail in the item's thread. Mail that goes back to the sender of this event's mail is a response. */
  send(letter: Letter, sendAt = this.input.now): void {
    const { triggerMail } = this;
    const sender = triggerMail?.origin.from;
    const main = sender && (this.input.people.user(sender)?.email ?? sender);
    const respondsTo = recipientsOf(letter).find((address) => address === sender || address === main);
    const inReplyTo = (respondsTo ? triggerMail?.origin : this.item.origin)?.messageId ?? undefined;
    this.letters.push({
      letter: { respondsTo, inReplyTo, hops: triggerMail && triggerMail.hops + 1, ...letter },
      sendAt,
    });
  }

  report(kind: NewIncident['kind'], cause: string | number, detail: string, remedy: NewIncident['remedy']): void {
    const { id: itemId, folder } = this.item;
    this.incidents.push({ kind, cause: `${kind} ${itemId} ${cause}`, itemId, folder, detail, remedy });
  }
}
