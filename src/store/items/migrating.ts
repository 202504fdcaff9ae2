import type { Incident } from '../../model/incident.ts';
import { ITEM_BYTES } from './items.ts';
import { given, page, type Db, type Page, type PageQuery } from '../sql.ts';

/** Which items a migration is about. */
export interface Selection {
  table: string;
  /** Items on this version are done. */
  to: number;
  from?: number;
  folder?: string;
  items?: string[];
  includeClosed?: boolean;
}

interface Candidate {
  id: string;
  state: string;
  workflow: { name: string; version: number } | null;
}

export interface Migrant {
  id: string;
  state: string;
  version: number;
}

/**
 * `limit` counts the items looked at, so that the write path needs no index for this. A page may be empty.
 * Its items are loaded together afterwards, so it is their size that ends it early.
 */
export async function findMigrants(db: Db, selection: Selection, paging: PageQuery): Promise<Page<Migrant>> {
  const { table, to, from, folder, items, includeClosed } = selection;
  const live = db('items')
    .select('id', 'state', db.raw(`doc->'workflow' AS workflow, ${ITEM_BYTES} AS bytes`))
    .where(given({ folder, deleted: false, open: includeClosed ? undefined : true }));
  if (items) live.whereIn('id', items);
  const { rows, next } = await page<Candidate>(live, paging, ['id', 'asc'], (row) => row.id, 'bytes');
  const migrants = rows.flatMap(({ id, state, workflow }) =>
    workflow?.name === table ? { id, state, version: workflow.version } : [],
  );
  return { rows: migrants.filter(({ version }) => version !== to && version === (from ?? version)), next };
}

export type Unsettled = Pick<Incident, 'id' | 'kind' | 'detail'> & { itemId: string };

/** The incidents of these items that are open, or whose work is under way. */
export const unsettledIncidents = (db: Db, itemIds: string[]): Promise<Unsettled[]> =>
  db('incidents')
    .select('id', 'kind', 'detail', { itemId: 'item_id' })
    .whereIn('item_id', itemIds)
    .whereIn('status', ['open', 'running'])
    .orderBy('id');
