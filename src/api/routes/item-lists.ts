import { Type } from 'typebox';
import { mayList } from '../../engine/rights.ts';
import { StateGraph } from '../../engine/table/graph.ts';
import { Formed, Options } from '../../model/schema.ts';
import { findSnippets } from '../../search/snippets.ts';
import { listSorted } from '../../search/sort.ts';
import { IndexingView, Snippet, StatsView } from '../../search/views.ts';
import { inboxOf } from '../../store/lists.ts';
import { countOnLists, countOpenItems } from '../../store/items/listing.ts';
import { extractionsOf, type Extraction } from '../../store/search/files.ts';
import { Days, daysBefore, itemFilterOf, itemFilters } from '../item-filters.ts';
import { PageOf, pageQuery, pagingById } from '../params.ts';
import { keysOfCaller, readableItem } from '../reading.ts';
import { route } from '../route.ts';
import { itemView, ItemView } from '../views.ts';

const OVERDUE_DAYS = '7';

const PENDING: Extraction = { status: 'pending', reason: null };
const INDEXED: Extraction = { status: 'indexed', reason: null };

const ListedItem = Type.Object({
  ...ItemView.properties,
  snippets: Type.Optional(Type.Array(Snippet, { description: 'With q: up to three places where it matched.' })),
});

export const itemListRoutes = [
  route({
    method: 'get',
    path: '/api/items',
    summary: 'List or search the items that you may read, newest first.',
    query: Options({
      ...itemFilters,
      sort: {
        ...Formed('a column or a field, such as "subject" or "-fields.amount"', '-?[^-\\s].*'),
        description:
          'createdAt, updatedAt, stateSince, date, subject, from, createdBy, folder, state, version or fields.NAME. After "-", falling.',
      },
      limit: pagingById.limit,
      cursor: Formed('the "next" of the page before', '[\\w-]+', 8000),
    }),
    response: PageOf('items', ListedItem),
    async handle(call) {
      const { parts, actor, query } = call;
      const filter = { ...(await itemFilterOf(call, query)), ...pageQuery(query) };
      const { rows, next } = await listSorted(parts.db, keysOfCaller(call), filter, query.sort ?? '-createdAt');
      const mask = (text: string) => parts.tokens.mask(text);
      const snippets = filter.search && (await findSnippets(parts.db, rows, filter.search, mask));
      const items = [];
      for (const [place, item] of rows.entries()) {
        items.push({ ...(await itemView(parts, actor, item)), snippets: snippets?.[place] });
      }
      return { body: { items, next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/indexing',
    summary: "See whether an item's text and attachments can be searched, and if not, why.",
    response: IndexingView,
    async handle(call) {
      const { id, textHash, htmlHash, attachments } = await readableItem(call);
      const files = await extractionsOf(call.parts.db, id);
      return {
        body: {
          text: files ? (files.get(textHash ?? htmlHash ?? '') ?? INDEXED) : PENDING,
          attachments: attachments.map(({ filename, hash }) => ({ filename, hash, ...(files?.get(hash) ?? PENDING) })),
        },
      };
    },
  }),
  route({
    method: 'get',
    path: '/api/states',
    summary: 'List the folders that you may submit to or read, each with the states of its table.',
    response: Type.Object({
      folders: Type.Array(Type.Object({ name: Type.String(), states: Type.Array(Type.String()) })),
    }),
    async handle({ parts: { registry }, actor }) {
      const folders = [];
      for (const { name, workflow } of registry.folders().filter((folder) => mayList(actor, folder))) {
        folders.push({ name, states: workflow ? new StateGraph((await registry.table(workflow)).rows).states : [] });
      }
      return { body: { folders } };
    },
  }),
  route({
    method: 'get',
    path: '/api/stats',
    summary: 'Count the open items that you may read, by folder and state, and those that wait for your answer.',
    query: Options({
      folder: Type.String(),
      overdueDays: { ...Days, description: `By default ${OVERDUE_DAYS}.` },
    }),
    response: StatsView,
    async handle(call) {
      const { parts, actor, query } = call;
      const [scope, now] = [{ keys: keysOfCaller(call), folder: query.folder }, parts.clock()];
      const overdueBefore = daysBefore(now, query.overdueDays ?? OVERDUE_DAYS);
      const states = await countOpenItems(parts.db, scope, new Date(now), overdueBefore);
      const waiting = await countOnLists(parts.db, scope, await inboxOf(parts.db, actor, now));
      const total = (key: 'open' | 'overdue') => states.reduce((sum, state) => sum + state[key], 0);
      return { body: { waiting, open: total('open'), overdue: total('overdue'), states } };
    },
  }),
];
