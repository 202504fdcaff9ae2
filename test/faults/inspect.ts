import { setTimeout as sleep } from 'node:timers/promises';
import { ORDER_FOLDERS } from './orders.ts';
import type { Node } from './rig/node.ts';
import { WATCHER } from './tables.ts';
import type { File } from './users.ts';
import { LEASE_OVER_MS, type World } from './world.ts';

const PATIENCE_MS = 120_000;
/** Work that has not moved for this long is taken to wait for a lease or a retry, and the clock is put forward. */
const STUCK_MS = 300;

/** Mail that was interrupted three times is kept for an administrator, who retries it. */
async function unfinishedWork(node: Node): Promise<string[]> {
  const { backlogs } = await node.ok('GET', '/api/nodes');
  const unsent = await node.all('/api/outbox?status=queued', 'messages');
  unsent.push(...(await node.all('/api/outbox?status=sending', 'messages')));
  const kept = (await node.all('/api/incidents?status=open', 'incidents')).filter(({ kind }) => kind === 'mail');
  for (const { id, detail } of kept)
    if (/interrupted/.test(detail)) await node.ok('POST', `/api/incidents/${id}/retry`);
  const due = backlogs.filter(({ queue, due: count }) => count > 0 && /^(inbox|timers|family|outbox)$/.test(queue));
  return [...due.map((one) => `${one.due} in ${one.queue}`), ...[...unsent, ...kept].map(({ id }) => id)];
}

/** Waits until no work is left, even with the clock past every lease and every wait for a retry. */
export async function comeToRest(world: World): Promise<void> {
  let [last, since, isSure, stuckMs] = ['', Date.now(), false, STUCK_MS];
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(40)) {
    const left = await unfinishedWork(world.nodes[0]).then(String, String);
    if (!left && isSure) return;
    if (left !== last) [last, since] = [left, Date.now()];
    isSure = !left;
    if (left && Date.now() - since < stuckMs) continue;
    // A busy machine must get the time to finish before its work is taken away again.
    if (left) stuckMs *= 2;
    await world.passTime(LEASE_OVER_MS);
    since = Date.now();
  }
  throw new Error(`The site did not come to rest: ${last}`);
}

const shown = ({ key, folder, state, terms, log, pending }) => ({
  key,
  folder,
  state,
  terms,
  log,
  pending: pending.toSorted(),
});
const byKey = (a, b) => a.key.localeCompare(b.key);

/** Compares every item with its model, and tells the files their ids. */
export async function compareItems({ nodes: [node] }: World, files: File[]): Promise<void> {
  const items = (await node.all('/api/items?', 'items')).filter(({ folder }) => !ORDER_FOLDERS.includes(folder));
  const [archived, live] = [true, false].map((is) => items.filter(({ folder }) => (folder === 'archive') === is));
  const found = live.map(({ fields, folder, state, request }) =>
    shown({ ...fields, folder, state, pending: request?.status === 'open' ? request.pending : [] }),
  );
  const models = files.map(({ model }) => model);
  expect(found.sort(byKey)).toEqual(
    models
      .filter(({ isGone }) => !isGone)
      .map(shown)
      .sort(byKey),
  );
  expect(archived.map(({ fields }) => `${fields.key} ${fields.log.length}`).sort()).toEqual(
    models.flatMap(({ key, routed }) => routed.map((length) => `${key} ${length}`)).sort(),
  );
  for (const file of files) file.id ??= live.find(({ fields }) => fields.key === file.model.key).id;
}

/** Each notice has come, a repeat being the same message. Each person who is awaited has been asked, and gets a ticket. */
export function compareMail({ sink: { messages } }: World, files: File[]): void {
  const mailTo = (address: string) => messages.filter(({ to }) => to.includes(address)).map(({ parsed }) => parsed);
  const notices = new Map(mailTo(WATCHER).map(({ messageId, subject }) => [messageId, subject]));
  expect([...notices.values()].sort()).toEqual(files.flatMap(({ model }) => model.notices).sort());

  for (const { model, tickets } of files) {
    const { request, terms } = model;
    for (const person of model.pending) {
      if (tickets.some((ticket) => ticket.request === request && ticket.person === person)) continue;
      const mail = mailTo(person).find((one) => one.subject === request.subject && one.text.includes(terms));
      if (!mail) throw new Error(`${person} was never asked about "${request.subject}" with ${terms}.`);
      tickets.push({ person, request, mail });
    }
  }
}

export async function checkRecords({ nodes: [node] }: World): Promise<void> {
  expect(await node.ok('GET', '/api/audit/verify')).toMatchObject({ ok: true, problems: [] });
  expect(await node.all('/api/incidents?status=open', 'incidents')).toEqual([]);
  expect(await node.all('/api/outbox?status=failed', 'messages')).toEqual([]);
}
