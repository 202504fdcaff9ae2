import type { SpawnOptions } from '../model/effect.ts';
import type { CreateEvent, RoutingContext } from '../model/event.ts';
import type { Hop } from '../model/folder.ts';
import type { Item } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import { CHILD_LIMITS } from '../model/limits.ts';
import { Refusal, scriptError } from '../model/problem.ts';
import { actorOf } from '../model/user.ts';
import type { EventContext, PendingRoute } from './context.ts';
import { checkSize, resolveAttachments } from './content.ts';
import { refuseAdhoc } from './inputs.ts';
import { actorFor, expand, isActive } from './people.ts';

/**
 * Lists everyone whom the other folder must admit. The creator's right alone would carry in what others have edited or
 * routed, and the actor's right alone what the creator wrote.
 */
function handsOf({ item, actor, routed, input: { event, people } }: EventContext): PendingRoute['hands'] {
  // A timer, a relative or a call's answer acts for whoever put the item in its state.
  const mover = ['timer', 'child', 'parent', 'result'].includes(event.type) ? item.advancedBy : (actor?.email ?? null);
  const movers = routed || mover === undefined ? [] : [mover];
  const earlier = item.routedFrom?.hands ?? [];
  const all = [item.agent ?? item.createdBy, ...earlier, ...Object.keys(item.editors), ...movers];
  const present = routed?.hands ?? [actor];
  const rightsOf = (email: string) =>
    present.find((one) => one?.email === email) ?? (isActive(people, email) ? actorFor(people, email) : null);
  return [...new Set(all)].map((email) => ({ email, actor: email === null ? null : rightsOf(email) }));
}

/** Carries out this folder's half of `moveTo()`, `copyTo()` or `spawn()`. */
export function routeItem(
  ctx: EventContext,
  how: Hop['how'],
  folder: Json | undefined,
  child?: PendingRoute['child'],
): void {
  const { item, routes } = ctx;
  refuseAdhoc(ctx, child ? 'have children' : 'route');
  if (typeof folder !== 'string' || !folder) throw scriptError('it takes the name of a folder');
  if (how === 'move' && routes.some((earlier) => earlier.how === 'move')) {
    throw scriptError('an item can move to one folder; use copyTo() for the others');
  }
  routes.push({ folder, how, hands: routes[0]?.hands ?? handsOf(ctx), child });
  if (how === 'move') item.deleted = true;
}

/**
 * Everyone who made or edited the item or a relative that the script read, or is excepted from its request. A child's
 * fields may rest on any of that.
 */
function barredForChild({ item, input, contributors = new Set() }: EventContext): Item['barred'] & {} {
  const { barred, editors, request, origin, filesSentBy = [] } = item;
  const proven = [
    barred?.proven ?? [],
    Object.keys(editors),
    [...contributors],
    expand(input.people, request?.terms.except ?? []),
  ];
  const claimed = [barred?.claimed ?? [], filesSentBy, origin?.from ?? [], origin?.sender ?? []];
  return { proven: [...new Set(proven.flat())], claimed: [...new Set(claimed.flat())] };
}

export function spawnChild(ctx: EventContext, folder: Json | undefined, options: SpawnOptions): void {
  const { item, routes, input } = ctx;
  const { subject = item.subject, text = '', fields = {}, attachments = [] } = options;
  if ((item.children?.length ?? 0) + routes.length >= CHILD_LIMITS.ofItem) {
    throw new Refusal('too_large', `an item can have at most ${CHILD_LIMITS.ofItem} children`);
  }
  const content = { subject, text, htmlHash: null, fields, attachments: resolveAttachments(ctx, attachments) };
  checkSize(content, input.limits);
  routeItem(ctx, 'spawn', folder, { content, barred: barredForChild(ctx) });
}

/** Makes the onCreate event in the other folder, for the item as its own event left it. */
export function routedCreateEvent(
  item: Item,
  route: PendingRoute,
  itemId: string,
  start: RoutingContext['start'],
  hashOf: (text: string) => string,
): CreateEvent {
  const { subject, text, textHash, htmlHash, fields, attachments } = item;
  const { createdBy, agent, origin, automatic, readers, authors, editors, barred } = item;
  const { folder, how, hands, child } = route;
  const carried = { createdBy, agent, origin, automatic, readers, authors, editors, barred };
  // A condition on `event.actor` must not take one person's word for what several had a hand in.
  const sole = hands.length === 1 ? hands[0]?.actor : null;
  return {
    type: 'create',
    itemId,
    folder,
    actor: sole ? actorOf(sole, { kind: 'script', itemId: item.id }) : null,
    content: child
      ? { ...child.content, textHash: child.content.text ? hashOf(child.content.text) : null }
      : { subject, text, textHash, htmlHash, fields, attachments },
    routed: {
      from: { itemId: item.id, folder: item.folder, how, state: item.state, hands: hands.map(({ email }) => email) },
      // A child does not get its parent's mail, since its readers may be meant to see only a part.
      carried: child ? { ...carried, origin: null, editors: {}, barred: child.barred } : carried,
      hands: hands.map(({ actor }) => actor),
      start,
    },
  };
}
