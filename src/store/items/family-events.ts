import type { FamilyEvent } from '../../model/event.ts';
import type { Queue } from '../claims.ts';
import { query, type Db } from '../sql.ts';

/** Only an item's oldest event can be claimed, so that one node at a time raises that item's events, in order. */
export const FAMILY_EVENTS: Queue<{ itemId: string }> = {
  table: 'family_events',
  returning: 'q.item_id AS "itemId"',
  where: 'q.id = (SELECT min(id) FROM family_events first WHERE first.item_id = q.item_id)',
};

export interface QueuedFamilyEvent {
  id: string;
  event: FamilyEvent;
}

const OLDEST = `
  SELECT id::text, event FROM unnest(?::uuid[]) wanted, LATERAL (
    SELECT id, event FROM family_events WHERE item_id = wanted ORDER BY id LIMIT ?) oldest ORDER BY oldest.id`;

export const oldestFamilyEvents = (db: Db, itemIds: string[], each: number): Promise<QueuedFamilyEvent[]> =>
  query(db, OLDEST, [itemIds, each]);
