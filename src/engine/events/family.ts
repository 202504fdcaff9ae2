// How a parent and its children hear of each other's changes of state.
import type { FamilyEvent } from '../../model/event.ts';
import { asRelative, isStillAs, parentOf, type ItemSummary } from '../../model/item.ts';
import { CHILD_LIMITS } from '../../model/limits.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import type { EventContext } from '../context.ts';
import { fireFirstRow } from '../rows.ts';

/** The events that tell an item's relatives of its change. A child that is closed as soon as it is made counts too. */
export function familyEventsOf(before: ItemSummary | null, item: ItemSummary, isEcho: boolean): FamilyEvent[] {
  const parent = parentOf(item);
  if (parent === null && !item.children) return [];
  const relative = asRelative(item);
  if (before ? asRelative(before).state === relative.state && before.deleted === item.deleted : relative.open)
    return [];
  const children = (before?.children ?? []).filter(({ open }) => open);
  return [
    ...(parent === null ? [] : [{ type: 'child', itemId: parent, relative, isEcho } as const]),
    ...children.map(({ id }) => ({ type: 'parent', itemId: id, relative, isEcho }) as const),
  ];
}

/** Keeps what the event tells, whatever its rows make of it. */
function noteRelative({ item, entry }: EventContext, { type, relative }: FamilyEvent): void {
  entry.details.relative = relative;
  if (type === 'parent') return;
  item.children = item.children?.map((one) =>
    one.id === relative.id && one.version < relative.version ? relative : one,
  );
}

/** A retry comes late, and must not act on an approval that has been withdrawn since. */
function isSuperseded({ item, input }: EventContext, { type, relative }: FamilyEvent): boolean {
  if (type === 'child')
    return item.children!.some(({ id, version }) => id === relative.id && version > relative.version);
  return !isStillAs(input.others.relatives([{ id: relative.id }])[0]!, relative);
}

export async function hearOfRelative(ctx: EventContext, event: FamilyEvent): Promise<void> {
  const { item } = ctx;
  const { type, relative, isEcho, again = item.enteredAt } = event;
  if (again !== item.enteredAt) return ctx.ignore('The item has moved on since this failed.');
  if (event.again !== undefined && isSuperseded(ctx, event))
    return ctx.ignore(`Its ${type} has moved on since this failed.`);
  noteRelative(ctx, event);
  const { state } = item;
  await fireFirstRow(ctx, type === 'child' ? 'onChild' : 'onParent', { about: { [type]: relative } });

  const goesOn = item.state !== state || ctx.routes.length > 0;
  item.echoes = isEcho ? (item.echoes ?? 0) + Number(goesOn) : undefined;
  if (goesOn && (item.echoes ?? 0) > CHILD_LIMITS.echoes) {
    const detail = `It and its relatives have set each other off ${CHILD_LIMITS.echoes} times running. Is there a cycle?`;
    throw new Refusal('script_limit', detail);
  }
}

export function familyEventFailed(ctx: EventContext, event: FamilyEvent, { detail }: Problem): void {
  const { type, relative } = event;
  noteRelative(ctx, event);
  const change = relative.state === null ? 'was removed' : `reached ${relative.state}`;
  ctx.report('family', `${relative.id} ${relative.version}`, `Its ${type} ${change}, and its row failed. ${detail}`, {
    event: { ...event, again: ctx.item.enteredAt },
  });
}
