import type { CreateEvent, RoutingContext } from '../model/event.ts';
import type { Hop } from '../model/folder.ts';
import type { Item } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import { scriptError } from '../model/problem.ts';
import { isAdhoc } from '../model/table.ts';
import { actorOf } from '../model/user.ts';
import type { EventContext, PendingRoute } from './context.ts';
import { actorFor, isActive } from './people.ts';

/**
 * Lists everyone whom the other folder must admit. The creator's right alone would carry in what others have edited or
 * routed, and the actor's right alone what the creator wrote.
 */
function handsOf({ item, actor, routed, input: { event, people } }: EventContext): PendingRoute['hands'] {
  // A timer acts for whoever set it running.
  const mover = event.type === 'timer' ? item.advancedBy : (actor?.email ?? null);
  const movers = routed || mover === undefined ? [] : [mover];
  const earlier = item.routedFrom?.hands ?? [];
  const all = [item.agent ?? item.createdBy, ...earlier, ...Object.keys(item.editors), ...movers];
  const present = routed?.hands ?? [actor];
  const rightsOf = (email: string) =>
    present.find((one) => one?.email === email) ?? (isActive(people, email) ? actorFor(people, email) : null);
  return [...new Set(all)].map((email) => ({ email, actor: email === null ? null : rightsOf(email) }));
}

/** Carries out this folder's half of `moveTo()` or `copyTo()`. */
export function routeItem(ctx: EventContext, how: Hop['how'], folder: Json | undefined): void {
  const { item, routes } = ctx;
  if (isAdhoc(item.workflow)) throw scriptError('an ad-hoc table cannot route');
  if (typeof folder !== 'string' || !folder) throw scriptError('it takes the name of a folder');
  if (how === 'move' && routes.some((earlier) => earlier.how === 'move')) {
    throw scriptError('an item can move to one folder; use copyTo() for the others');
  }
  routes.push({ folder, how, hands: routes[0]?.hands ?? handsOf(ctx) });
  if (how === 'move') item.deleted = true;
}

/** Makes the onCreate event in the other folder, for the item as its own event left it. */
export function routedCreateEvent(
  item: Item,
  route: PendingRoute,
  itemId: string,
  start: RoutingContext['start'],
): CreateEvent {
  const { subject, text, textHash, htmlHash, fields, attachments } = item;
  const { createdBy, agent, origin, automatic, readers, authors, editors } = item;
  const { folder, how, hands } = route;
  // A condition on `event.actor` must not take one person's word for what several had a hand in.
  const sole = hands.length === 1 ? hands[0]?.actor : null;
  return {
    type: 'create',
    itemId,
    folder,
    actor: sole ? actorOf(sole, { kind: 'script', itemId: item.id }) : null,
    content: { subject, text, textHash, htmlHash, fields, attachments },
    routed: {
      from: { itemId: item.id, folder: item.folder, how, state: item.state, hands: hands.map(({ email }) => email) },
      carried: { createdBy, agent, origin, automatic, readers, authors, editors },
      hands: hands.map(({ actor }) => actor),
      start,
    },
  };
}
