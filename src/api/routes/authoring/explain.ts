import { Type, type Static } from 'typebox';
import { explainRows, RowVerdict, TimerView, waitingOf } from '../../../authoring/explain.ts';
import { isAdmin } from '../../../engine/rights.ts';
import type { ItemSummary } from '../../../model/item.ts';
import { Nullable, Options } from '../../../model/schema.ts';
import { listItemLinks, type StoredLink } from '../../../store/audit/entries.ts';
import { unsettledIncidents } from '../../../store/items/items.ts';
import { readsTables } from '../../dry-run.ts';
import { pageQuery, pagingByNumber } from '../../params.ts';
import { readableRecord } from '../../reading.ts';
import { route, type Call } from '../../route.ts';
import { entryView, EntryView, itemView } from '../../views.ts';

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
  const incidents = await unsettledIncidents(db, [item.id]);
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
