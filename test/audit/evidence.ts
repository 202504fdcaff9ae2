import { randomUUID } from 'node:crypto';
import pino from 'pino';
import { v7 as uuid } from 'uuid';
import { contentHash, EMPTY_CHAIN, endOf, linkTo } from '../../src/audit/chain.ts';
import { changesBetween } from '../../src/engine/changes.ts';
import { newItem } from '../../src/engine/events/edit.ts';
import { Bodies } from '../../src/store/bodies.ts';
import '../../src/store/database/connect.ts';
import '../../src/store/database/migrate.ts';
import { loadItems } from '../../src/store/items.ts';
import { Writes } from '../../src/store/writes.ts';
import type { FreshDatabase } from '../support/database.ts';
import { openDatabase } from '../../src/store/database/open.ts';

export const NOW = Date.parse('2030-03-04T10:00:00Z');

export const open = (database: FreshDatabase) =>
  openDatabase({ ...database, log: pino({ level: 'silent' }), onFatal: console.error });

/** Commits one event as the sinks would, with no table. It creates the item unless that exists. */
export async function commitEvent(db, { id = uuid(), text, ...patch }: any = {}): Promise<string> {
  const [stored] = await loadItems(db, [id]);
  const bodies = new Bodies();
  const content = { subject: 'Claim', text: '', textHash: null, htmlHash: null, fields: {}, attachments: [] };
  const old = stored?.item ?? newItem({ folder: { name: 'claims' }, now: NOW } as any, { itemId: id, content } as any);
  const item = { ...old, state: old.state ?? 'Pending', ...patch, ...(text && { textHash: bodies.addText(text) }) };
  const details = { changes: changesBetween(stored?.item ?? null, item), contentHash: contentHash(item) };
  const facts = { at: new Date(NOW).toISOString(), itemId: id, folder: 'claims', actor: 'ann@example.com', row: null };
  const entry = {
    ...facts,
    event: 'onChange',
    from: old.state,
    to: item.deleted ? null : item.state,
    result: 'applied' as const,
    details,
  };
  const link = linkTo(id, stored?.chain ?? EMPTY_CHAIN, entry, randomUUID());
  const writes = new Writes();
  writes.add('links', link);
  writes.add(stored ? 'revisions' : 'items', {
    ...item,
    audience: [],
    lists: [],
    ...endOf(link),
    doc: { ...item, text: undefined },
  });
  writes.addBodies(bodies);
  for (const hash of bodies.keys()) writes.add('holds', { itemId: id, hash });
  await writes.commit(db);
  return id;
}
