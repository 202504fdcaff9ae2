import { NO_CONTENT, withChanges } from '../../audit/content.ts';
import { tookPlace } from '../../audit/replay.ts';
import { normalAddress, withNormalAddresses } from '../../model/address.ts';
import type { Details, Entry } from '../../model/audit.ts';
import type { WorkflowRef } from '../../model/table.ts';
import type { History } from '../../store/audit/histories.ts';
import type { Instant } from './past.ts';
import type { Step } from './replay.ts';
import { eventBehind, type Context } from './steps.ts';
import { Timeline } from './timeline.ts';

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
function messageFinder(messages: History['messages']): (entry: Entry) => Context['message'] {
  const unmatched = new Map<string, History['messages']>();
  for (const message of messages.toReversed()) {
    const { at, messageId, from, subject, result } = message;
    const key = JSON.stringify([at, messageId, from, subject, result]);
    (unmatched.get(key) ?? unmatched.set(key, []).get(key))?.push(message);
  }
  return ({ at, result, details: { mail } }) =>
    mail && unmatched.get(JSON.stringify([at, mail.messageId, mail.from, mail.subject, result]))?.pop();
}

/** The item must not be erased. */
export function readRecord({ item, links, messages }: History, textOf: Context['textOf']): Recorded {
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
