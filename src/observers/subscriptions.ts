// Queues a webhook call in the outbox for each event that an endpoint has subscribed to.
import type { WebhookLetter } from '../model/letter.ts';
import { isBehind, WEBHOOK, type Position } from '../model/observer.ts';
import { actorOf } from '../model/user.ts';
import type { Clock } from '../runtime/clock.ts';
import { newId } from '../runtime/crypto.ts';
import { Writes } from '../store/commit.ts';
import { advanceSubscription, loadSubscriptions } from '../store/subscriptions.ts';
import { visibleTo, type FeedParts, type Feed, type FeedEntry } from './feed.ts';

export interface SubscriptionParts extends FeedParts {
  clock: Clock;
  domain: string;
}

function callsFor({ clock, domain }: SubscriptionParts, endpoint: string, entries: FeedEntry[]): Writes {
  const [writes, dueAt] = [new Writes(), new Date(clock()).toISOString()];
  for (const { type, timestamp: at, data } of entries.map(({ event }) => event)) {
    const letter: WebhookLetter = { kind: 'webhook', to: [endpoint], subject: type, data };
    const { itemId, folder } = data;
    writes.add('outboxRows', { id: newId(), itemId, folder, sender: `postmaster@${domain}`, letter, at, dueAt });
  }
  return writes;
}

/** Undefined while the endpoint is off or its user deactivated. Its position then stays put, so it misses no event. */
async function observerAt({ registry }: SubscriptionParts, endpoint: string) {
  const { observes: filter, enabled = true } = registry.configured(WEBHOOK).get(endpoint) ?? {};
  const user = filter && enabled && (await registry.user(filter.as));
  return filter && user && user.active ? { filter, actor: actorOf(user, { kind: 'setting' }) } : undefined;
}

/** The calls commit together with the new position, which only one node can set, so each call is queued once. */
async function queueNext(parts: SubscriptionParts, feed: Feed, endpoint: string, from: Position): Promise<boolean> {
  if (!isBehind(from, feed.head) || !(await observerAt(parts, endpoint))) return false;
  const page = await feed.after(from);
  // Reading the page refreshed the registry, so the endpoint or its user may have changed.
  const observer = await observerAt(parts, endpoint);
  if (!observer) return false;
  const entries = visibleTo(observer.actor, parts.registry.folders(), observer.filter, page);
  await parts.db.transaction(async (trx) => {
    if (await advanceSubscription(trx, endpoint, from, page.end)) await callsFor(parts, endpoint, entries).commit(trx);
  });
  return entries.length > 0 || isBehind(page.end, feed.head);
}

/** Queues the next calls of each subscribed endpoint. Returns whether there were any, or there may be more. */
export async function queueCalls(parts: SubscriptionParts, feed: Feed): Promise<boolean> {
  if (![...parts.registry.configured(WEBHOOK).values()].some(({ observes }) => observes)) return false;
  const subscriptions = await loadSubscriptions(parts.db);
  await feed.refresh();
  let isBusy = false;
  for (const { endpoint, ...from } of subscriptions) isBusy = (await queueNext(parts, feed, endpoint, from)) || isBusy;
  return isBusy;
}
