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
import type { Instant } from './past.ts';
import type { Step } from './replay.ts';
import { differingFields, Timeline } from './timeline.ts';

/** What an entry leaves out, or names only by its hash. */
export interface Context {
  message: ItemHistory['messages'][number] | undefined;
  /** What the item said before the entry. */
  before: NamedContent;
  /** As it is now, for what never changes. */
  item: Pick<Item, 'createdBy' | 'agent' | 'origin' | 'automatic'>;
  textOf(this: void, hash: string | null): string;
}

/** The merge patch (RFC 7396) that turns one value into another. */
function patchBetween(from: unknown, to: unknown): Json {
  if (!isObject(from) || !isObject(to)) return (to ?? null) as Json;
  const names = differingFields(from, to);
  return Object.fromEntries(names.map((name) => [name, patchBetween(own(from, name), own(to, name))]));
}

function patchOf(changes: Changes, { before, textOf }: Context): ChangeEvent['patch'] {
  const after = withChanges(before, changes);
  const patch: ChangeEvent['patch'] = {};
  if (changes.subject) patch.subject = after.subject;
  if (changes.text) patch.text = textOf((patch.textHash = after.textHash));
  if (changes.html) patch.htmlHash = after.htmlHash;
  if (changes.attachments) patch.attachments = after.attachments;
  if (changes.fields) patch.fields = patchBetween(before.fields, after.fields) as JsonObject;
  return patch;
}

function mailOf({ details: { mail, importedBy } }: Entry, { message }: Context): MailFacts | undefined {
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

function routingOf(entry: Entry, changes: Changes, { item }: Context, people: Directory): RoutingContext | undefined {
  if (!entry.details.routedFrom) return undefined;
  const { editors, ...from } = entry.details.routedFrom;
  const { createdBy, agent, origin, automatic } = item;
  // A creation records every value whole.
  const listIn = (change: Changes['readers']) => ((change as Replacement | undefined)?.to ?? []) as string[];
  const [readers, authors] = [listIn(changes.readers), listIn(changes.authors)];
  return {
    from,
    carried: { createdBy, agent, origin, automatic, readers, authors, editors },
    hands: from.hands.map((email) => (email === null ? null : actorAt(people, email, entry))),
  };
}

/** The event behind an entry that took place, or nothing if it is of a kind that no table decides. */
export function eventBehind(entry: Entry, context: Context): Step['eventFor'] | undefined {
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
  if (mail && !answer) return (people) => ({ type: 'followUp', itemId, actor: sender(people), mail });
  if (mail && answer) {
    // It passed every check of its sender, token and words then, perhaps by a confirmation. Only its choice and the
    // person's standing are judged again.
    const earlier = { text: '', belowName: [], choice: null, comment: answer.comment, verified: true, doubted: false };
    const ticket = { id: '', itemId, person: answer.from, subject: '', confirms: true, earlier };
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
    const said = { choice: answer.choice, comment: answer.comment };
    return (people, { item }) => ({ type: 'answer', ...by(people), ...said, request: item?.request?.id });
  }
  if (reassigned) return (people) => ({ type: 'reassign', ...by(people), ...reassigned, external: true });
  if (kind === 'onDelete') return (people) => ({ type: 'delete', ...by(people) });
  // An administrator put a decided request to the table again.
  if (kind === 'onReceive') return (_, { stalled }) => (stalled && 'event' in stalled ? stalled.event : undefined);
  if (kind !== 'onChange') return undefined;
  // The patch may hold a long text, so it is made when its turn comes, and not kept.
  return (people) => ({ type: 'change', ...by(people), patch: patchOf(changes, context), transition, comment });
}

/** An item's history, read for replaying. */
export interface Recorded {
  steps: Step[];
  /** When its timers fired, each with the number of steps that had come before. */
  wakes: (Instant & { seed: string; after: number })[];
  timeline: Timeline;
  /** The table that it began on. */
  workflow: WorkflowRef | undefined;
  notReplayed: number;
}

/** Entries and messages are written together, but have no id in common. */
function messageFinder(messages: ItemHistory['messages']): (entry: Entry) => Context['message'] {
  const unmatched = new Map<string, ItemHistory['messages']>();
  for (const message of messages.toReversed()) {
    const { at, messageId, from, subject, result } = message;
    const key = JSON.stringify([at, messageId, from, subject, result]);
    (unmatched.get(key) ?? unmatched.set(key, []).get(key))?.push(message);
  }
  return ({ at, result, details: { mail } }) =>
    mail && unmatched.get(JSON.stringify([at, mail.messageId, mail.from, mail.subject, result]))?.pop();
}

/** The item must not be erased. */
export function readRecord({ item, links, messages }: ItemHistory, textOf: Context['textOf']): Recorded {
  const recorded: Recorded = { steps: [], wakes: [], timeline: new Timeline(), workflow: undefined, notReplayed: 0 };
  const { steps, wakes, timeline } = recorded;
  const messageOf = messageFinder(messages);
  let content = NO_CONTENT;
  for (const link of links) {
    // The salt is the event's seed, so `Math.random` gives what it gave.
    const details = withNormalAddresses(JSON.parse(link.details ?? '{}') as Details & { salt: string });
    const entry: Entry = { ...link, actor: link.actor && normalAddress(link.actor), details };
    const when = { at: Date.parse(link.at), seq: link.seq, seed: details.salt };
    const counted = tookPlace(link.result) && link.result !== 'ignored';
    const isTimer = link.event === 'onTimer';
    if (link.event === 'onCreate') recorded.workflow = details.workflow;
    if (isTimer) wakes.push({ ...when, after: steps.length });
    else if (!counted && link.event !== 'delivery') recorded.notReplayed += 1;
    if (!counted) continue;

    const before = content;
    content = withChanges(before, details.changes ?? {});
    const eventFor = isTimer ? undefined : eventBehind(entry, { message: messageOf(entry), before, item, textOf });
    timeline.add({ step: eventFor && steps.length, entry, state: link.to, fields: content.fields });
    if (eventFor) steps.push({ ...when, eventFor, answer: details.answer });
  }
  return recorded;
}
