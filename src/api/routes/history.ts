import { Type, type Static } from 'typebox';
import { BacktestLine } from '../../authoring/backtest/report.ts';
import { explainRows, RowVerdict, TimerView, waitingOf } from '../../authoring/explain.ts';
import { migratePage, MigrationPage, MigrationPlan } from '../../authoring/migrate.ts';
import { isAdmin } from '../../engine/rights.ts';
import type { ItemSummary } from '../../model/item.ts';
import { Refusal } from '../../model/problem.ts';
import { checker, Nullable, Options, Strict } from '../../model/schema.ts';
import { TableSchema } from '../../model/table.ts';
import type { Vault } from '../../runtime/crypto.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import { listItemLinks, type StoredLink } from '../../store/audit/entries.ts';
import { unresolvedIncidents } from '../../store/items/items.ts';
import { openCallsOf } from '../../store/outbox/outbox.ts';
import { TABLE_AUTHORS } from '../authentication.ts';
import { readableItemOrDeleted } from '../item-access.ts';
import { folderParam, nameParam, pageQuery, pagingByNumber, period, periodQuery, requireValid } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import { readsTables } from '../submit.ts';
import { entryView, EntryView } from '../views/audit.ts';
import { itemView, type ItemViewParts } from '../views/items.ts';

export interface HistoryRouteParts extends CommitParts, ItemViewParts {
  sinks: Sinks;
  vault: Vault;
}

/** A page ends early once it explains this many rows, since a long table and a long trail multiply. */
const MAX_EXPLAINED_ROWS = 20_000;

const Text = Type.String();

const Explanation = Type.Object({
  state: Nullable(Text),
  open: Type.Boolean(),
  deleted: Type.Boolean(),
  waiting: Type.Object({
    people: Type.Array(Text),
    timers: Type.Array(TimerView),
    children: Type.Array(Text, { description: 'The ids of those that are still open.' }),
    calls: Type.Array(Text, { description: 'The connections whose answer has yet to come.' }),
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

async function waitingFor(
  parts: HistoryRouteParts,
  { actor }: RouteCall,
  item: ItemSummary,
): Promise<Explanation['waiting']> {
  const { db, registry } = parts;
  const incidents = await unresolvedIncidents(db, [item.id]);
  return {
    children: item.children?.flatMap(({ id, open }) => (open ? id : [])) ?? [],
    calls: await openCallsOf(db, item.id),
    ...waitingOf(item, item.workflow ? await registry.table(item.workflow) : undefined),
    transitions: (await itemView(parts, actor, item)).transitions,
    incidents: incidents.map(({ kind, id, detail }) => (isAdmin(actor) ? { kind, id, detail } : { kind })),
  };
}

/**
 * Explains an entry by the version of the table that decided it. An erased entry names no table, and so has no rows.
 */
async function explained(parts: HistoryRouteParts, { actor }: RouteCall, link: StoredLink): Promise<Explained> {
  const entry = entryView(link);
  const table = entry.workflow && (await parts.registry.table(entry.workflow));
  const options = { all: true, showsConditions: readsTables(actor) };
  const rows = table ? explainRows({ ...entry, details: entry }, table, options) : [];
  return { ...entry, ...(link.details === null && { erased: true }), rows };
}

const MAX_AT_ONCE = 2;

const created = { since: Type.Optional(period.since), until: Type.Optional(period.until) };
/** The table itself is checked later, in a worker, since that can be slow. */
const checkBody = checker(Strict({ table: Type.Unknown(), ...created }));

/** Gives a function that passes a backtest's lines on, unless too many backtests are running. */
function backtestLimiter() {
  let running = 0;
  return async function* (lines: AsyncIterable<BacktestLine>): AsyncGenerator<BacktestLine> {
    if (running >= MAX_AT_ONCE) throw new Refusal('overloaded', `${running} backtests are running. Try again later.`);
    running++;
    try {
      yield* lines;
    } finally {
      running--;
    }
  };
}

export function historyRoutes(parts: HistoryRouteParts): Route[] {
  const limited = backtestLimiter();
  return [
    route({
      method: 'get',
      path: '/api/items/:id/explanation',
      summary: "Say what became of every row in each of an item's events, and what it is waiting for now.",
      query: Options(pagingByNumber),
      response: Explanation,
      async handle(call) {
        const item = await readableItemOrDeleted(parts, call);
        const links = await listItemLinks(parts.db, item.id, pageQuery(call.query));
        const events: Explained[] = [];
        let explainedRows = 0;
        for (const link of links.rows) {
          const event = await explained(parts, call, link);
          events.push(event);
          if ((explainedRows += event.rows.length) >= MAX_EXPLAINED_ROWS) break;
        }
        const next = events.length < links.rows.length ? String(events.at(-1)?.seq) : links.next;
        const { state, open, deleted } = item;
        return { body: { state, open, deleted, waiting: await waitingFor(parts, call, item), events, next } };
      },
    }),
    route({
      method: 'post',
      path: '/api/folders/:name/backtest',
      summary: 'Replay the items that you may read through a draft table, and list those that would end differently.',
      roles: TABLE_AUTHORS,
      takes: 'table',
      body: Strict({ table: TableSchema, ...created }),
      response: BacktestLine,
      streams: true,
      async handle({ actor, params, body }) {
        const { table, ...dates } = requireValid(checkBody(body), 'The body');
        const folder = await folderParam(parts.registry, params.name);
        const { backtestFolder } = await import('../../authoring/backtest/folder.ts');
        const backtest = { folder, draft: table, reader: actor, ...periodQuery(dates) };
        return { lines: limited(backtestFolder(parts, backtest)) };
      },
    }),
    route({
      method: 'post',
      path: '/api/workflows/:name/migrations',
      summary: 'Put a page of items on another version of their table. It is a dry run unless it says "apply".',
      roles: ['admin'],
      body: MigrationPlan,
      response: MigrationPage,
      handle: async ({ actor, params, body }) => ({
        body: await migratePage(parts, actor, nameParam(params.name), body),
      }),
    }),
  ];
}
