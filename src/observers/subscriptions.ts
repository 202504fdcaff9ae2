import type { MailParts } from '../mail/parts.ts';
import type { WebhookLetter } from '../model/letter.ts';
import { isBehind, WEBHOOK, type Position } from '../model/observer.ts';
import { actorOf } from '../model/user.ts';
import { newId } from '../runtime/crypto.ts';
import { Writes } from '../store/commit.ts';
import { advanceSubscription, loadSubscriptions } from '../store/subscriptions.ts';
import { heardBy, type Feed, type Occurrence } from './feed.ts';

function callsFor({ clock, domain }: MailParts, endpoint: string, heard: Occurrence[]): Writes {
  const [writes, dueAt] = [new Writes(), new Date(clock()).toISOString()];
  for (const { type, timestamp: at, data } of heard.map(({ event }) => event)) {
    const letter: WebhookLetter = { kind: 'webhook', to: [endpoint], subject: type, data };
    const { itemId, folder } = data;
    writes.add('letters', { id: newId(), itemId, folder, sender: `postmaster@${domain}`, letter, at, dueAt });
  }
  return writes;
}

/** Undefined while its user is deactivated. The endpoint then keeps its place, so that it loses nothing. */
async function observerAt({ registry }: MailParts, endpoint: string) {
  const filter = registry.configured(WEBHOOK).get(endpoint)?.observes;
  const user = filter && (await registry.user(filter.as));
  return filter && user?.active ? { filter, actor: actorOf(user, { kind: 'setting' }) } : undefined;
}

/** The calls commit with the move of the position, which only one node can make. So each is queued once. */
async function queueNext(parts: MailParts, feed: Feed, endpoint: string, from: Position): Promise<boolean> {
  if (!isBehind(from, feed.head) || !(await observerAt(parts, endpoint))) return false;
  const stretch = await feed.after(from);
  // Reading may have brought news of the endpoint or its user.
  const observer = await observerAt(parts, endpoint);
  if (!observer) return false;
  const heard = heardBy(observer.actor, parts.registry.folders(), observer.filter, stretch);
  await parts.db.transaction(async (trx) => {
    if (await advanceSubscription(trx, endpoint, from, stretch.end)) await callsFor(parts, endpoint, heard).commit(trx);
  });
  return heard.length > 0 || isBehind(stretch.end, feed.head);
}

/** Queues the next calls of each observing endpoint. It says whether there were any, or may be more. */
export async function queueCalls(parts: MailParts, feed: Feed): Promise<boolean> {
  if (![...parts.registry.configured(WEBHOOK).values()].some(({ observes }) => observes)) return false;
  const subscriptions = await loadSubscriptions(parts.db);
  await feed.look();
  let isBusy = false;
  for (const { endpoint, ...from } of subscriptions) isBusy = (await queueNext(parts, feed, endpoint, from)) || isBusy;
  return isBusy;
}
