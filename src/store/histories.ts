import { ADMINISTRATION_CHAIN } from '../model/audit.ts';
import type { ItemSummary } from '../model/item.ts';
import { LINK_COLUMNS, type StoredLink } from './audit.ts';
import type { ThreadMessage } from './threads.ts';
import type { Keys } from './items.ts';
import { during, query, type Db, type Period } from './sql.ts';

/** All that is on record of one item, up to the moment at which the item was read. */
export interface History {
  item: ItemSummary;
  links: StoredLink[];
  messages: (ThreadMessage & { messageId: string | null })[];
  /** Its text, if that is short. */
  text: string | null;
}

export interface HistoryFilter extends Period {
  folder: string;
  keys: Keys;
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

/** The next few items by id, which is oldest first. */
export async function pageOfHistories(db: Db, filter: HistoryFilter, after?: string): Promise<History[]> {
  const rows = itemsIn(db, filter).select('doc', 'audit_length AS length', db.raw(TEXT));
  if (after) rows.where('id', '>', after);
  const found = (await rows.orderBy('id').limit(PAGE_ITEMS)) as { doc: ItemSummary; length: number; text: string }[];
  let entries = 0;
  const page = found.filter(({ length }) => (entries += length) - length < PAGE_ENTRIES);
  const histories = new Map<string, History>(
    page.map(({ doc: item, text }) => [item.id, { item, text, links: [], messages: [] }]),
  );
  const ids = [...histories.keys()];
  for (const link of await query<StoredLink>(db, LINKS, [ids, page.map(({ length }) => length)])) {
    histories.get(link.chain)?.links.push(link);
  }
  const messages = await query<{ itemId: string; messageId: string | null; doc: ThreadMessage }>(db, MESSAGES, [ids]);
  for (const { itemId, messageId, doc } of messages) histories.get(itemId)?.messages.push({ ...doc, messageId });
  return [...histories.values()];
}

/** Every time that a user or a folder was stored, oldest first. */
export async function* administrationOf(db: Db, event: 'user' | 'folder'): AsyncGenerator<StoredLink> {
  const sql = `SELECT ${LINK_COLUMNS} FROM audit WHERE chain = ? AND event = ? AND position > ?
    ORDER BY position LIMIT ${PAGE_ENTRIES}`;
  for (let last: StoredLink | undefined; ;) {
    const links = await query<StoredLink>(db, sql, [ADMINISTRATION_CHAIN, event, last?.position ?? 0]);
    yield* links;
    if (links.length < PAGE_ENTRIES) return;
    last = links.at(-1);
  }
}
