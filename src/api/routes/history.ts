import { Type, type Static } from 'typebox';
import { BacktestLine } from '../../authoring/backtest/report.ts';
import { explainRows, RowVerdict, TimerView, waitingOf } from '../../authoring/explain.ts';
import { migratePage, MigrationPage, MigrationPlan } from '../../authoring/migrate.ts';
import { isAdmin } from '../../engine/rights.ts';
import type { ItemSummary } from '../../model/item.ts';
import { Refusal } from '../../model/problem.ts';
import { checker, Nullable, Options, Strict } from '../../model/schema.ts';
import { TableSchema } from '../../model/table.ts';
import { listItemLinks, type StoredLink } from '../../store/audit/entries.ts';
import { unresolvedIncidents } from '../../store/items/items.ts';
import { TABLE_AUTHORS } from '../authentication.ts';
import { readableRecord } from '../item-access.ts';
import { accepted, nameParam, notFound, pageQuery, pagingByNumber, period, periodQuery } from '../params.ts';
import { route, type ApiParts, type Call, type Route } from '../route.ts';
import { readsTables } from '../submit.ts';
import { entryView, EntryView } from '../views/audit.ts';
import { itemView } from '../views/items.ts';

/** A page ends early once it holds this many, so that a long table cannot multiply a long trail. */
const MAX_VERDICTS = 20_000;

const Text = Type.String();

const Explanation = Type.Object({
  state: Nullable(Text),
  open: Type.Boolean(),
  deleted: Type.Boolean(),
  waiting: Type.Object({
    people: Type.Array(Text),
    timers: Type.Array(TimerView),
    transitions: Type.Array(Text, { description: 'The manual rows that are open to the caller.' }),
    incidents: Type.Array(Type.Object({ kind: Text, id: Type.Optional(Text), detail: Type.Optional(Text) }), {
      description: 'Only administrators see more than the kind.',
    }),
  }),
  events: Type.Array(Type.Object({ ...EntryView.properties, rows: Type.Array(RowVerdict) })),
  next: Nullable(Text),
});
export type Explained = EntryView & { rows: RowVerdict[] };
export type Explanation = Omit<Static<typeof Explanation>, 'events'> & { events: Explained[] };

async function waitingFor({ parts, actor }: Call, item: ItemSummary): Promise<Explanation['waiting']> {
  const { db, registry } = parts;
  const incidents = await unresolvedIncidents(db, [item.id]);
  return {
    ...waitingOf(item, item.workflow ? await registry.table(item.workflow) : undefined),
    transitions: (await itemView(parts, actor, item)).transitions,
    incidents: incidents.map(({ kind, id, detail }) => (isAdmin(actor) ? { kind, id, detail } : { kind })),
  };
}

/** By the version of the table that decided it. An entry whose details were erased names none. */
async function explained({ parts, actor }: Call, link: StoredLink): Promise<Explained> {
  const entry = entryView(link);
  const table = entry.workflow && (await parts.registry.table(entry.workflow));
  const options = { all: true, showsConditions: readsTables(actor) };
  const rows = table ? explainRows({ ...entry, details: entry }, table, options) : [];
  return { ...entry, ...(link.details === null && { erased: true }), rows };
}

export const explainRoute = route({
  method: 'get',
  path: '/api/items/:id/explanation',
  summary: "Say what became of every row in each of an item's events, and what it is waiting for now.",
  query: Options(pagingByNumber),
  response: Explanation,
  async handle(call) {
    const item = await readableRecord(call);
    const links = await listItemLinks(call.parts.db, item.id, pageQuery(call.query));
    const events: Explained[] = [];
    let verdicts = 0;
    for (const link of links.rows) {
      const event = await explained(call, link);
      events.push(event);
      if ((verdicts += event.rows.length) >= MAX_VERDICTS) break;
    }
    const next = events.length < links.rows.length ? String(events.at(-1)?.seq) : links.next;
    const { state, open, deleted } = item;
    return { body: { state, open, deleted, waiting: await waitingFor(call, item), events, next } };
  },
});

const MAX_AT_ONCE = 2;

const created = { since: Type.Optional(period.since), until: Type.Optional(period.until) };
/** The table is checked in the worker. */
const checkBody = checker(Strict({ table: Type.Unknown(), ...created }));

/** How many each server is running. */
const running = new WeakMap<ApiParts, number>();

async function* inTurn(parts: ApiParts, lines: AsyncIterable<BacktestLine>): AsyncGenerator<BacktestLine> {
  const others = running.get(parts) ?? 0;
  if (others >= MAX_AT_ONCE) throw new Refusal('overloaded', `${others} backtests are running. Try again later.`);
  running.set(parts, others + 1);
  try {
    yield* lines;
  } finally {
    running.set(parts, (running.get(parts) ?? 1) - 1);
  }
}

export const backtestRoutes: Route[] = [
  route({
    method: 'post',
    path: '/api/folders/:name/backtest',
    summary: 'Replay the items that you may read through a draft table, and list those that would end differently.',
    roles: TABLE_AUTHORS,
    takes: 'table',
    body: Strict({ table: TableSchema, ...created }),
    response: BacktestLine,
    streams: true,
    async handle({ parts, actor, params, body }) {
      const { table, ...dates } = accepted(checkBody(body), 'The body');
      const folder = await parts.registry.folder(params.name);
      if (!folder) throw notFound('folder');
      const { backtestFolder } = await import('../../authoring/backtest/folder.ts');
      const backtest = { folder, draft: table, reader: actor, ...periodQuery(dates) };
      return { lines: inTurn(parts, backtestFolder(parts, backtest)) };
    },
  }),
];

const migrateRoute = route({
  method: 'post',
  path: '/api/workflows/:name/migrations',
  summary: 'Put a page of items on another version of their table. It is a dry run unless it says "apply".',
  roles: ['admin'],
  body: MigrationPlan,
  response: MigrationPage,
  handle: async ({ parts, actor, params, body }) => ({
    body: await migratePage(parts, actor, nameParam(params.name), body),
  }),
});

export const historyRoutes: Route[] = [explainRoute, migrateRoute, ...backtestRoutes];
