import { Type, type Static } from 'typebox';
import { StateGraph } from '../../engine/check/graph.ts';
import { admits, mayList } from '../../engine/rights.ts';
import { fieldLabelsOf } from '../../engine/table/fields.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import type { Folder } from '../../model/folder.ts';
import type { ItemSummary } from '../../model/item.ts';
import { AnyObject, Nullable, Options, StringMatching } from '../../model/schema.ts';
import { findSnippets } from '../../search/snippets.ts';
import { listSorted } from '../../search/sort.ts';
import { IndexingView, Snippet, StatsView } from '../../search/views.ts';
import { streamBody } from '../../store/bodies.ts';
import { listThread, type ThreadRow } from '../../store/inbox/threads.ts';
import { countOnLists, countOpenItems } from '../../store/items/listing.ts';
import { inboxOf } from '../../store/items/item-lists.ts';
import { extractionsOf, type Extraction } from '../../store/search/files.ts';
import { allPages, type Page, type PageQuery } from '../../store/sql.ts';
import { formFieldsOf } from '../forms.ts';
import {
  Days,
  daysBefore,
  itemFilterOf,
  itemFilters,
  readableFile,
  readableItem,
  readableItemOrDeleted,
  readableItemWithText,
  readerKeysOf,
  type ItemAccessParts,
} from '../item-access.ts';
import { COLUMN_NAMES, DEFAULT_COLUMNS, rowMaker } from '../item-export.ts';
import { LARGE_PAGE_ROWS, PageOf, pageQuery, pagingById, pagingByName } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import { SheetFormat, sheetReply } from '../spreadsheets.ts';
import { attachmentView, AttachmentView, etagOf, itemView, ItemView, type ItemViewParts } from '../views/items.ts';

export interface ItemReadRouteParts extends ItemAccessParts, ItemViewParts {
  tokens: ReplyTokens;
  domain: string;
}

const OVERDUE_DAYS = '7';

const PENDING: Extraction = { status: 'pending', reason: null };
const INDEXED: Extraction = { status: 'indexed', reason: null };

const ListedItem = Type.Object({
  ...ItemView.properties,
  snippets: Type.Optional(Type.Array(Snippet, { description: 'With q: up to three places where it matched.' })),
});

const Text = Type.String();
const Fields = { ...AnyObject, description: "The table's `fields` schema. Empty where there is none." };

const FormView = Type.Object({
  folder: Text,
  address: Text,
  fields: Fields,
  protected: Type.Array(Text, { description: 'What the caller may not set.' }),
});

async function formOf(parts: ItemReadRouteParts, { actor }: RouteCall, { name, workflow }: Folder) {
  const protect = workflow ? (await parts.registry.table(workflow)).protect : [];
  const isProtected = (allowed: string[]) => !allowed.includes('creator') && !admits(allowed, actor, null);
  return {
    folder: name,
    address: `${name}@${parts.domain}`,
    fields: await formFieldsOf(parts, workflow),
    protected: [...protect].filter(([, allowed]) => isProtected(allowed)).map(([field]) => field),
  };
}

const MessageView = Type.Object({
  id: Text,
  direction: Type.Enum(['in', 'out']),
  at: Text,
  date: Type.Optional(Nullable(Type.String({ description: 'Of mail that came in, its own Date header.' }))),
  from: Nullable(Text),
  to: Type.Array(Text),
  cc: Type.Array(Text),
  subject: Text,
  text: Type.String({ description: "Of mail that came in, the sender's own words; of the first, its text." }),
  attachments: Type.Array(AttachmentView),
  flaws: Type.Optional(Type.Array(Text, { description: 'Why it could not be read whole.' })),
  verified: Type.Optional(Type.Boolean()),
  result: Type.Optional(Type.String({ description: 'Of mail that came in, as in the audit trail.' })),
  status: Type.Optional(Type.String({ description: 'Of mail that went out, as in the outbox.' })),
});

/** It leaves out Bcc, which the readers of an item must not see. */
function messageView(row: ThreadRow) {
  const { id, direction, at } = row;
  if (row.direction === 'in') {
    const { textHash: _hash, ...message } = row.doc;
    return { id, direction, ...message, text: row.text ?? message.text };
  }
  const { doc: letter, sender: from, status } = row;
  const { cc = [], text = '', attachments = [] } = letter.kind === 'request' ? { text: letter.explanation } : letter;
  const { to, subject, kind } = letter;
  return { id, direction, kind, at, from, to, cc, subject, text, attachments, status };
}

const DOWNLOADED_AT_ONCE = 1000;

async function download(
  { registry }: ItemReadRouteParts,
  format: Static<typeof SheetFormat>,
  { columns, folder }: { columns?: string; folder?: string },
  pageOf: (paging: PageQuery) => Promise<Page<ItemSummary>>,
) {
  // A query that is wrong is refused before the answer begins.
  const first = await pageOf({ limit: DOWNLOADED_AT_ONCE });
  const workflow = folder && first.rows.length ? registry.knownFolder(folder)?.workflow : undefined;
  const fields = workflow ? fieldLabelsOf((await registry.published(workflow)).source.fields).keys() : [];
  const names = columns?.split(',').map((one) => one.trim()) ?? [
    ...DEFAULT_COLUMNS,
    ...Array.from(fields, (name) => `fields.${name}`),
  ];
  const rowOf = rowMaker(names);
  async function* pages() {
    for await (const items of allPages(async (cursor) =>
      cursor ? pageOf({ limit: DOWNLOADED_AT_ONCE, cursor }) : first,
    ))
      yield items.map(rowOf);
  }
  return sheetReply(format, workflow ? folder! : 'items', names, pages());
}

export const itemReadRoutes = (parts: ItemReadRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/items/:id',
    summary: 'Read an item.',
    response: ItemView,
    async handle(call) {
      const item = await readableItemWithText(parts, call);
      return { headers: etagOf(item), body: await itemView(parts, call.actor, item) };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename',
    summary: 'Download an attachment, or an earlier text, HTML or attachment that the audit trail names by its hash.',
    response: 'file',
    async handle(call) {
      const { hash, filename, contentType } = await readableFile(parts, call);
      return { file: { bytes: streamBody(parts.db, hash), filename, contentType } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages',
    summary: "Read the item's thread, oldest first. Without a limit, a page has all that fits.",
    query: Options(pagingByName),
    response: PageOf('messages', MessageView),
    async handle(call) {
      const { id } = await readableItem(parts, call);
      const { rows, next } = await listThread(parts.db, id, pageQuery(call.query, LARGE_PAGE_ROWS));
      const messages = rows.map(messageView).map((message) => ({
        ...message,
        attachments: message.attachments.map((file) => attachmentView(parts, id, file)),
      }));
      return { body: { messages, next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items',
    summary: 'List or search the items that you may read, newest first.',
    query: Options({
      ...itemFilters,
      sort: {
        ...StringMatching('a column or a field, such as "subject" or "-fields.amount"', '-?[^-\\s].*'),
        description:
          'createdAt, updatedAt, stateSince, date, subject, from, createdBy, folder, state, version or fields.NAME. After "-", falling.',
      },
      format: { ...SheetFormat, description: 'Download every match as a spreadsheet.' },
      columns: Type.String({
        maxLength: 10_000,
        description: `With format, and with commas between: any of ${COLUMN_NAMES.join(', ')} and fields.NAME.`,
      }),
      limit: pagingById.limit,
      cursor: StringMatching('the "next" of the page before', '[\\w-]+', 8000),
    }),
    response: PageOf('items', ListedItem),
    async handle(call) {
      const { actor, query } = call;
      const filter = { ...(await itemFilterOf(parts, call, query)), ...pageQuery(query) };
      const pageOf = (paging?: PageQuery) =>
        listSorted(parts.db, readerKeysOf(parts, call), { ...filter, ...paging }, query.sort ?? '-createdAt');
      if (query.format) return download(parts, query.format, query, pageOf);
      const { rows, next } = await pageOf();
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
      const { id, textHash, htmlHash, attachments } = await readableItem(parts, call);
      const files = await extractionsOf(parts.db, id);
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
    async handle({ actor }) {
      const { registry } = parts;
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
      const { actor, query } = call;
      const scope = { keys: readerKeysOf(parts, call), folder: query.folder };
      const now = parts.clock();
      const overdueBefore = daysBefore(now, query.overdueDays ?? OVERDUE_DAYS);
      const states = await countOpenItems(parts.db, scope, new Date(now), overdueBefore);
      const waiting = await countOnLists(parts.db, scope, await inboxOf(parts.db, actor, now));
      const total = (key: 'open' | 'overdue') => states.reduce((sum, state) => sum + state[key], 0);
      return { body: { waiting, open: total('open'), overdue: total('overdue'), states } };
    },
  }),
  route({
    method: 'get',
    path: '/api/forms',
    summary: 'List the folders that you may submit to, each with what a form for it needs of its table.',
    response: Type.Object({ forms: Type.Array(FormView) }),
    async handle(call) {
      const isOpen = ({ submitters, adhoc }: Folder) => adhoc !== 'require' && admits(submitters, call.actor, null);
      const folders = parts.registry.folders().filter(isOpen);
      return { body: { forms: await Promise.all(folders.map((folder) => formOf(parts, call, folder))) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/form',
    summary: "Read the `fields` schema of the item's own version of its table.",
    response: Type.Object({ fields: Fields }),
    handle: async (call) => ({
      body: { fields: await formFieldsOf(parts, (await readableItemOrDeleted(parts, call)).workflow) },
    }),
  }),
];
