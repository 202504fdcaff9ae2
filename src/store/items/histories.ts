import { ADMINISTRATION_CHAIN } from '../../model/audit.ts';
import type { ItemSummary } from '../../model/item.ts';
import { MAX_PAGE_BYTES } from '../../model/limits.ts';
import { LINK_COLUMNS, pagesOfLinks, type StoredLink } from '../audit/entries.ts';
import type { ThreadMessage } from '../inbox/threads.ts';
import type { ReaderKeys } from './item-lists.ts';
import { during, page, queryByIndex, type Db, type Period } from '../sql.ts';

/** All that is on record of one item, up to the moment at which the item was read. */
export interface ItemHistory {
  item: ItemSummary;
  links: StoredLink[];
  messages: (ThreadMessage & { messageId: string | null })[];
  /** Its text, if that is short. */
  text: string | null;
}

/** An item whose entries and mail are more than a page, and have been left unread. */
export interface LongHistory extends Pick<ItemHistory, 'item' | 'text'> {
  /** The number of its audit entries. */
  length: number;
  mailBytes: number;
}

export interface HistoryFilter extends Period {
  folder: string;
  keys: ReaderKeys;
}

/** A page ends with the item that reaches this many entries. */
const PAGE_ENTRIES = 1000;
const PAGE_ITEMS = 250;
const SHORT_TEXT_BYTES = 16_000;

/** The API shows no text or mail of a deleted item, so only those who read everything get its history. */
function itemsIn(db: Db, filter: HistoryFilter) {
  const rows = during(db('items').where({ folder: filter.folder }), 'created_at', filter);
  return filter.keys ? rows.where({ deleted: false }).whereRaw('audience && ?::text[]', [filter.keys]) : rows;
}

export async function countHistories(db: Db, filter: HistoryFilter): Promise<number> {
  const [found] = await itemsIn(db, filter).count<{ count: string | number }[]>();
  return Number(found?.count);
}

const LINKS = `
  SELECT ${LINK_COLUMNS} FROM unnest(?::uuid[], ?::integer[]) AS wanted(id, length)
  JOIN audit ON chain = wanted.id AND position <= wanted.length ORDER BY chain, position`;

const MESSAGES = `
  SELECT item_id AS "itemId", message_id AS "messageId", doc FROM messages WHERE item_id = ANY (?::uuid[]) ORDER BY id`;

const TEXT = `(SELECT convert_from(bytes, 'UTF8') FROM bodies
  WHERE hash = text_hash AND octet_length(bytes) <= ${SHORT_TEXT_BYTES}) AS text`;

const SIZES = `
  (SELECT coalesce(sum(octet_length(details)), 0) FROM audit WHERE chain = items.id) AS "trailBytes",
  (SELECT coalesce(sum(octet_length(m.doc::text)), 0) FROM messages m WHERE item_id = items.id) AS "mailBytes"`;

export async function messagesOfItems(db: Db, ids: string[]) {
  type Row = { itemId: string; messageId: string | null; doc: ThreadMessage };
  return (await queryByIndex<Row>(db, MESSAGES, [ids])).map(({ doc, ...columns }) => ({ ...doc, ...columns }));
}

/** The next few items by id, which is oldest first. Only the last of them can be long. */
export async function pageOfHistories(
  db: Db,
  filter: HistoryFilter,
  after?: string,
): Promise<(ItemHistory | LongHistory)[]> {
  const rows = itemsIn(db, filter).select('doc AS item', 'audit_length AS length', db.raw(`${TEXT}, ${SIZES}`));
  const size = '"trailBytes" + "mailBytes" + octet_length(item::text)';
  const paging = { limit: PAGE_ITEMS, cursor: after };
  type Row = LongHistory & { trailBytes: number };
  const found = await page<Row>(rows, paging, ['id', 'asc'], size);
  let entries = 0;
  const taken = found.rows.filter(({ length }) => (entries += length) - length < PAGE_ENTRIES);
  const short = taken.filter(({ trailBytes, mailBytes }) => trailBytes + mailBytes <= MAX_PAGE_BYTES);

  const ids = short.map(({ item }) => item.id);
  const allLinks = await queryByIndex<StoredLink>(db, LINKS, [ids, short.map(({ length }) => length)]);
  const links = Map.groupBy(allLinks, ({ chain }) => chain);
  const messages = Map.groupBy(await messagesOfItems(db, ids), ({ itemId }) => itemId);
  const histories = short.map(({ item, text }) => ({
    item,
    text,
    links: links.get(item.id) ?? [],
    messages: messages.get(item.id) ?? [],
  }));
  return [...histories, ...taken.slice(short.length)];
}

/** Every time that a user or a folder was stored, oldest first. */
export async function* administrationOf(db: Db, event: 'user' | 'folder'): AsyncGenerator<StoredLink> {
  for await (const links of pagesOfLinks(db, { chain: ADMINISTRATION_CHAIN, event })) yield* links;
}
