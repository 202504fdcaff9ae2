import { NO_CONTENT, withChanges, type NamedContent } from '../../audit/item-hashes.ts';
import { tookPlace } from '../../audit/replay.ts';
import { normalAddress, withNormalAddresses } from '../../model/address.ts';
import type { Changes, Details, Entry, Replacement } from '../../model/audit.ts';
import type { ChangeEvent, RoutingContext } from '../../model/event.ts';
import type { Item } from '../../model/item.ts';
import { isObject, own, type Json, type JsonObject } from '../../model/json.ts';
import type { MailFacts } from '../../model/message.ts';
import type { WorkflowRef } from '../../model/table.ts';
import { actorOf, type Actor, type Directory } from '../../model/user.ts';
import { plainWords } from '../../replies/own-words.ts';
import type { ItemHistory } from '../../store/items/histories.ts';
import type { RecordedMoment } from './past.ts';
import type { ReplayStep } from './replay.ts';
import { differingFields, Timeline } from './timeline.ts';

/** What is needed to rebuild an event, besides its audit entry. */
interface EntryContext {
  message: ItemHistory['messages'][number] | undefined;
  /** The item's content before the entry. */
  before: NamedContent;
  /** The parts of the item that never change. */
  item: Pick<Item, 'createdBy' | 'agent' | 'origin' | 'automatic'>;
  textOf(this: void, hash: string | null, isSealed?: boolean): string;
}

/** The merge patch (RFC 7396) that turns one value into another. */
function patchBetween(from: unknown, to: unknown): Json {
  if (!isObject(from) || !isObject(to)) return (to ?? null) as Json;
  const names = differingFields(from, to);
  return Object.fromEntries(names.map((name) => [name, patchBetween(own(from, name), own(to, name))]));
}

function patchOf(changes: Changes, { before, textOf }: EntryContext): ChangeEvent['patch'] {
  const after = withChanges(before, changes);
  const patch: ChangeEvent['patch'] = {};
  if (changes.subject) patch.subject = after.subject;
  if (changes.text) patch.text = textOf((patch.textHash = after.textHash));
  if (changes.html) patch.htmlHash = after.htmlHash;
  if (changes.attachments) patch.attachments = after.attachments;
  if (changes.fields) patch.fields = patchBetween(before.fields, after.fields) as JsonObject;
  return patch;
}

function mailOf({ details: { mail, importedBy } }: Entry, { message }: EntryContext): MailFacts | undefined {
  if (!mail) return undefined;
  const { from, subject, messageId, rawHash, evidence, automatic } = mail;
  const { to = [], cc = [], text = '', attachments = [] } = message ?? {};
  const origin = { from, fromName: null, to, cc, bcc: [], date: null, messageId, rawHash };
  const words = plainWords(text);
  return { origin, subject, words, attachments, automatic, evidence, addressed: true, others: [], hops: 0, importedBy };
}

function actorAt(people: Directory, email: string, { details: { credential = { kind: 'mail' } } }: Entry): Actor {
  const { aliases = [], roles = [] } = people.user(email) ?? {};
  return actorOf({ email, aliases, roles: credential.kind === 'setting' ? [...roles, 'admin'] : roles }, credential);
}

function routingOf(
  entry: Entry,
  changes: Changes,
  { item }: EntryContext,
  people: Directory,
): RoutingContext | undefined {
  if (!entry.details.routedFrom) return undefined;
  const { editors, barred, ...from } = entry.details.routedFrom;
  const { createdBy, agent, origin, automatic } = item;
  // A creation records every value whole.
  const listIn = (change: Changes['readers']) => ((change as Replacement | undefined)?.to ?? []) as string[];
  const [readers, authors] = [listIn(changes.readers), listIn(changes.authors)];
  return {
    from,
    carried: { createdBy, agent, origin, automatic, readers, authors, editors, barred },
    hands: from.hands.map((email) => (email === null ? null : actorAt(people, email, entry))),
  };
}

/** Rebuilds the event that led to an audit entry. Undefined for kinds of entry that no table decides. */
function eventOfEntry(entry: Entry, context: EntryContext): ReplayStep['eventFor'] | undefined {
  const { details, event: kind, actor: email } = entry;
  const { answer, reassigned, transition, comment, onBehalfOf } = details;
  const [itemId, folder] = [entry.itemId ?? '', entry.folder ?? ''];
  const changes = details.ownChanges ?? details.changes ?? {};
  const mail = mailOf(entry, context);
  const sender = (people: Directory) => (email === null ? null : actorAt(people, email, entry));

  if (kind === 'onCreate') {
    const named = withChanges(NO_CONTENT, changes);
    const content = { ...named, text: context.textOf(named.textHash) };
    const arrived = mail && { ...mail, origin: context.item.origin ?? mail.origin };
    const created = { type: 'create', itemId, folder, content, onBehalfOf, mail: arrived } as const;
    return (people) => ({ ...created, actor: sender(people), routed: routingOf(entry, changes, context, people) });
  }
  const { relative, callResult } = details;
  if (relative) {
    const type = kind === 'onChild' ? 'child' : 'parent';
    const isRelated = (item: Item | undefined) =>
      type === 'parent' || item?.children?.some(({ id }) => id === relative.id);
    return (_, { item }) => (isRelated(item) ? { type, itemId, relative, isEcho: false } : undefined);
  }
  if (callResult) {
    const { callId, bodyHash, ...facts } = callResult;
    return (_, { calls }) => {
      const call = calls.findLast(({ to }) => to[0] === facts.connection);
      const result = call && { ...facts, body: JSON.parse(context.textOf(bodyHash, true)) as Json };
      return result && { type: 'result', itemId, callId, enteredAt: call.enteredAt, result, bodyHash };
    };
  }
  if (mail && !answer) return (people) => ({ type: 'followUp', itemId, actor: sender(people), mail });
  if (mail && answer) {
    // The reply passed the checks of its sender, token and wording at the time, perhaps through a confirmation. The
    // replay checks only that its choice is still offered and that the person may still answer.
    const earlier = { text: '', belowName: [], choice: null, comment: answer.comment, verified: true, doubted: false };
    const ticket = { id: '', itemId, person: answer.from, subject: mail.subject, confirms: true, earlier };
    const read = { ...mail, words: { ...mail.words, statement: answer.choice } };
    const reply = { type: 'reply', itemId, mail: read, crossed: false, enclosesToken: false } as const;
    return (people, { item }) => ({
      ...reply,
      actor: sender(people),
      ticket: { ...ticket, requestId: item?.request?.id ?? '' },
    });
  }

  if (email === null) return undefined;
  const by = (people: Directory) => ({ itemId, actor: actorAt(people, email, entry) });
  if (answer) {
    const after = withChanges(context.before, changes).fields;
    const fields = details.filled && Object.fromEntries(details.filled.map((name) => [name, own(after, name) ?? null]));
    const said = { choice: answer.choice, comment: answer.comment, fields };
    return (people, { item }) => ({ type: 'answer', ...by(people), ...said, request: item?.request?.id });
  }
  if (reassigned) return (people) => ({ type: 'reassign', ...by(people), ...reassigned, external: true });
  if (kind === 'onDelete') return (people) => ({ type: 'delete', ...by(people) });
  // An administrator retried the outcome of a decided request.
  if (kind === 'onReceive') return (_, { stalled }) => (stalled && 'event' in stalled ? stalled.event : undefined);
  if (kind !== 'onChange') return undefined;
  // The patch may hold a long text, so it is built only when it is needed.
  return (people) => ({ type: 'change', ...by(people), patch: patchOf(changes, context), transition, comment });
}

/** An item's history, in the form that a replay needs. */
export interface RecordedHistory {
  steps: ReplayStep[];
  /** When its timers fired, each with the number of steps that came before it. */
  firedTimers: (RecordedMoment & { after: number })[];
  timeline: Timeline;
  /** The table under which the item was created. */
  workflow: WorkflowRef | undefined;
  notReplayed: number;
}

/** Matches audit entries to their stored messages. They are written together, but have no id in common. */
function messageFinder(messages: ItemHistory['messages']): (entry: Entry) => EntryContext['message'] {
  const unmatched = Map.groupBy(messages.toReversed(), ({ at, messageId, from, subject, result }) =>
    JSON.stringify([at, messageId, from, subject, result]),
  );
  return ({ at, result, details: { mail } }) =>
    mail && unmatched.get(JSON.stringify([at, mail.messageId, mail.from, mail.subject, result]))?.pop();
}

/** Reads the history of an item that has not been erased. */
export function readHistory({ item, links, messages }: ItemHistory, textOf: EntryContext['textOf']): RecordedHistory {
  const recorded: RecordedHistory = {
    steps: [],
    firedTimers: [],
    timeline: new Timeline(),
    workflow: undefined,
    notReplayed: 0,
  };
  const { steps, firedTimers, timeline } = recorded;
  const messageOf = messageFinder(messages);
  let content = NO_CONTENT;
  for (const link of links) {
    // The salt was the event's seed, so `Math.random` returns the same numbers as it did then.
    const details = withNormalAddresses(JSON.parse(link.details ?? '{}') as Details & { salt: string });
    const entry: Entry = { ...link, actor: link.actor && normalAddress(link.actor), details };
    const when = {
      at: Date.parse(link.at),
      seq: link.seq,
      seed: details.salt,
      lists: details.lists,
      found: details.found,
    };
    const counted = tookPlace(link.result) && link.result !== 'ignored';
    const isTimer = link.event === 'onTimer';
    if (link.event === 'onCreate') recorded.workflow = details.workflow;
    if (isTimer) firedTimers.push({ ...when, after: steps.length });
    else if (!counted && link.event !== 'delivery') recorded.notReplayed += 1;
    if (!counted) continue;

    const before = content;
    content = withChanges(before, details.changes ?? {});
    const eventFor = isTimer ? undefined : eventOfEntry(entry, { message: messageOf(entry), before, item, textOf });
    timeline.add({ step: eventFor && steps.length, entry, state: link.to, fields: content.fields });
    if (eventFor) steps.push({ ...when, eventFor, answer: details.answer });
  }
  return recorded;
}
