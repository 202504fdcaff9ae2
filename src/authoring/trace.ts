import { Type, type Static } from 'typebox';
import { HopSchema } from '../model/folder.ts';
import type { Table } from '../engine/table/compile.ts';
import type { Decision } from '../engine/context.ts';
import { RESULTS, type Changes } from '../model/audit.ts';
import type { Item } from '../model/item.ts';
import type { ListUse } from '../model/list.ts';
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
  calls: Type.Array(
    Type.Object({
      connection: Text,
      method: Text,
      path: Text,
      body: Optional(Type.Unknown({ description: 'For administrators only.' })),
    }),
  ),
  lists: Type.Array(Type.Unsafe<ListUse>({ type: 'object' }), { description: 'The rows that were looked up.' }),
  found: Type.Array(Text, { description: 'The ids of the items that find() gave.' }),
  routes: Type.Array(Type.Omit(HopSchema, ['itemId'])),
  timers: Type.Object({ set: Type.Array(TimerView), cancelled: Type.Array(TimerView) }),
  incidents: Type.Array(Type.Object({ kind: Text, detail: Text })),
});
export type Trace = Static<typeof Trace>;

/** What the caller could look up after a real event. A dry run shows no more than that. */
interface TraceAccess {
  /** They may read the table, and so see the rows' conditions. */
  table: boolean;
  /** They may read the item's thread, and so see its mail, without blind copies. */
  thread: boolean;
  /** They may read the outbox, and so see all recipients, but not the text. */
  outbox: boolean;
}

function mailView({ letter, sendAt }: Decision['letters'][number], access: TraceAccess): Static<typeof MailView> {
  const { cc = [], bcc = [], text } = letter.kind === 'request' ? { text: letter.explanation } : letter;
  return {
    kind: letter.kind,
    to: letter.to,
    cc,
    bcc: access.outbox ? bcc : undefined,
    subject: letter.subject,
    text: access.thread ? text : undefined,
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

/** Explains a decision and its effects. `before` is the item as it was before the event. */
export function traceOf(
  decision: Decision,
  before: Item | undefined,
  table: Table | undefined,
  access: TraceAccess,
): Trace {
  const { item, entry, letters, calls, routes, incidents } = decision;
  const { at, event, result, row, from, to, details } = entry;
  const ifAllowed = <T>(value: T) => (access.outbox ? value : undefined);
  return {
    ...{ at, event, result, row, from, to },
    rows: table ? explainRows(entry, table, { showsConditions: access.table }) : [],
    changes: details.changes ?? {},
    notes: details.notes ?? [],
    asked: (details.asked ?? []).map(({ request: _request, ...asked }) => asked),
    mail: access.thread || access.outbox ? letters.map((letter) => mailView(letter, access)) : undefined,
    webhooks: calls.flatMap(({ kind, to: [endpoint], data }) =>
      kind === 'webhook' ? { endpoint, data: ifAllowed(data) } : [],
    ),
    calls: calls
      .filter((one) => one.kind === 'call')
      .map(({ to: [connection], method, path, data }) => ({
        connection,
        method,
        path: ifAllowed(path) ?? path.split('?')[0]!,
        body: ifAllowed(data),
      })),
    lists: details.lists ?? [],
    found: (details.found ?? []).map(({ id }) => id),
    routes: routes.map(({ folder, how }) => ({ folder, how })),
    timers: timerChanges(timersOf(before, table), timersOf(item, table)),
    incidents: incidents.map(({ kind, detail }) => ({ kind, detail })),
  };
}
