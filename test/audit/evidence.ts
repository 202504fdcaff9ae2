import { randomUUID } from 'node:crypto';
import pino from 'pino';
import { v7 as uuid } from 'uuid';
import { hashOf } from '../../src/audit/chain.ts';
import { Sealer } from '../../src/audit/sealer.ts';
import { changesBetween } from '../../src/engine/content.ts';
import { newItem } from '../../src/engine/events/edit.ts';
import { sha256 } from '../../src/runtime/crypto.ts';
import { Recorder } from '../../src/sinks/recorder.ts';
import { Bodies } from '../../src/store/bodies.ts';
import '../../src/store/database/connect.ts';
import '../../src/store/database/open.ts';
import { loadItems } from '../../src/store/items/items.ts';
import { Writes } from '../../src/store/commit.ts';
import type { FreshDatabase } from '../support/database.ts';
import { openDatabase } from '../../src/store/database/open.ts';

export const SECRET = 'a secret for tests';
export const NOW = Date.parse('2030-03-04T10:00:00Z');

export const open = (database: FreshDatabase) =>
  openDatabase({ ...database, log: pino({ level: 'silent' }), onFatal: console.error });

/** Makes an entry what version 0.1 would have written, which is also the best that someone without the secret can do. */
export function takeMacOff(link, previous: string | null): void {
  link.details = JSON.stringify({ ...JSON.parse(link.details), mac: undefined, progress: undefined });
  link.detailsHash = sha256(link.details);
  link.hash = hashOf(link, previous);
}

/** Commits one event as the sinks would, with no table. It creates the item unless that exists. */
export async function commitEvent(db, given: any = {}): Promise<string> {
  const { id = uuid(), text, answer, changes, secret = SECRET, withoutMac = false, ...patch } = given;
  const loaded = await loadItems(db, [id]);
  const [stored] = loaded;
  const bodies = new Bodies();
  const content = { subject: 'Claim', text: '', textHash: null, htmlHash: null, fields: {}, attachments: [] };
  const old = stored?.item ?? newItem({ folder: { name: 'claims' }, now: NOW } as any, { itemId: id, content } as any);
  const item = { ...old, state: old.state ?? 'Pending', ...patch, ...(text && { textHash: bodies.addText(text) }) };
  if (answer) item.request = { ...item.request, answers: [...item.request.answers, answer] };
  const facts = { at: new Date(NOW).toISOString(), itemId: id, folder: 'claims', actor: 'ann@example.com', row: null };
  const entry = {
    ...facts,
    event: 'onChange',
    from: old.state,
    to: item.deleted ? null : item.state,
    result: 'applied',
    details: {
      changes: changes ?? changesBetween(stored?.item ?? null, item),
      answer: answer && { ...answer, request: item.request.id },
    },
  };
  const writes = new Writes();
  const recorder = new Recorder(writes, loaded, NOW, new Sealer(secret), () => '');
  const decision: any = { item, entry, letters: [], calls: [], familyEvents: [], incidents: [] };
  recorder.record({ type: 'change', itemId: id }, randomUUID(), decision);
  recorder.hold(id, bodies);
  recorder.finish();
  if (withoutMac) {
    const [link] = writes.rows('auditEntries');
    takeMacOff(link, stored?.chain.hash ?? null);
    writes.rows(stored ? 'itemUpdates' : 'items')[0].hash = link.hash;
  }
  await writes.commit(db);
  return id;
}
