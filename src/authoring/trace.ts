import { Type, type Static } from 'typebox';
import { HopSchema } from '../model/folder.ts';
import type { Table } from '../engine/table/compile.ts';
import type { Decision } from '../engine/context.ts';
import { RESULTS, type Changes } from '../model/audit.ts';
import type { Item } from '../model/item.ts';
import { Nullable } from '../model/schema.ts';
import { explainRows, RowVerdict, timersOf, TimerView } from './explain.ts';

const { Optional } = Type;
const Text = Type.String();
const Texts = Type.Array(Text);

const MailView = Type.Object({
  kind: Text,
  to: Texts,
  cc: Texts,
  bcc: Optional(Texts),
  subject: Text,
  text: Optional(Text),
  sendAt: Text,
});

export const Trace = Type.Object({
  at: Text,
  event: Text,
  result: Type.Enum(RESULTS),
  row: Nullable(Text),
  from: Nullable(Text),
  to: Nullable(Text),
  rows: Type.Array(RowVerdict),
  changes: Type.Unsafe<Changes>({ type: 'object' }),
  notes: Type.Array(Type.Object({ text: Text, data: Optional(Type.Unknown()) })),
  asked: Type.Array(Type.Object({ person: Text, for: Text, reason: Text })),
  mail: Optional(Type.Array(MailView, { description: "Left out where the caller could not read the item's thread." })),
  webhooks: Type.Array(
    Type.Object({ endpoint: Text, data: Optional(Type.Unknown({ description: 'For administrators only.' })) }),
  ),
  routes: Type.Array(Type.Omit(HopSchema, ['itemId'])),
  timers: Type.Object({ set: Type.Array(TimerView), cancelled: Type.Array(TimerView) }),
  incidents: Type.Array(Type.Object({ kind: Text, detail: Text })),
});
export type Trace = Static<typeof Trace>;

/** What someone could look up after the real event, besides its audit entry. */
export interface Sight {
  /** The conditions. */
  table: boolean;
  /** The mail, without blind copies. */
  thread: boolean;
  /** The mail with blind copies, without its text. */
  outbox: boolean;
}

function mailView({ letter, sendAt }: Decision['letters'][number], sight: Sight): Static<typeof MailView> {
  const { cc = [], bcc = [], text } = letter.kind === 'request' ? { text: letter.explanation } : letter;
  return {
    kind: letter.kind,
    to: letter.to,
    cc,
    bcc: sight.outbox ? bcc : undefined,
    subject: letter.subject,
    text: sight.thread ? text : undefined,
    sendAt: new Date(sendAt).toISOString(),
  };
}

function timerChanges(before: TimerView[], after: TimerView[]): Trace['timers'] {
  const wereDue = new Map(before.map(({ number, dueAt }) => [number, dueAt]));
  const running = new Set(after.map(({ number }) => number));
  return {
    set: after.filter(({ number, dueAt }) => wereDue.get(number) !== dueAt),
    cancelled: before.filter(({ number }) => !running.has(number)),
  };
}

/** Tells how a decision came about and what follows from it. `before` is the item as the event found it. */
export function traceOf(decision: Decision, before: Item | undefined, table: Table | undefined, sight: Sight): Trace {
  const { item, entry, letters, webhooks, routes, incidents } = decision;
  const { at, event, result, row, from, to, details } = entry;
  return {
    ...{ at, event, result, row, from, to },
    rows: table ? explainRows(entry, table, { showsConditions: sight.table }) : [],
    changes: details.changes ?? {},
    notes: details.notes ?? [],
    asked: (details.asked ?? []).map(({ request: _request, ...asked }) => asked),
    mail: sight.thread || sight.outbox ? letters.map((letter) => mailView(letter, sight)) : undefined,
    webhooks: webhooks.map(({ to: [endpoint], data }) => ({ endpoint, data: sight.outbox ? data : undefined })),
    routes: routes.map(({ folder, how }) => ({ folder, how })),
    timers: timerChanges(timersOf(before, table), timersOf(item, table)),
    incidents: incidents.map(({ kind, detail }) => ({ kind, detail })),
  };
}
