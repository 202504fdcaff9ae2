import { normalAddress } from '../../model/address.ts';
import type { ChangeEvent, CreateEvent, DeleteEvent } from '../../model/event.ts';
import { folderPrincipal, type Folder } from '../../model/folder.ts';
import type { Item } from '../../model/item.ts';
import { mergePatch } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import { suggest } from '../../model/schema.ts';
import type { Row, WorkflowRef } from '../../model/table.ts';
import { isoTime } from '../../model/time.ts';
import type { Actor } from '../../model/user.ts';
import { changedNames, changesBetween, checkSize, editAttachments, resolveAttachments } from '../content.ts';
import type { DecisionInput, EventContext } from '../context.ts';
import { mainAddress } from '../people.ts';
import {
  admits,
  admitsRouted,
  checkAdhoc,
  checkMayRoute,
  checkMaySubmit,
  mayChange,
  whyForbidden,
  whyNotAllNamed,
  whyNotNamed,
} from '../rights.ts';
import { RowRunner } from '../rows.ts';

export const workflowOf = (event: CreateEvent, folder: Folder | undefined): WorkflowRef | null =>
  event.adhoc ?? folder?.workflow ?? null;

export function newItem({ folder, now, people }: DecisionInput, event: CreateEvent): Item {
  const { actor, onBehalfOf, mail, routed } = event;
  const at = isoTime(now);
  return {
    id: event.itemId,
    folder: folder.name,
    workflow: workflowOf(event, folder),
    state: null,
    open: true,
    enteredAt: 0,
    version: 0,
    createdBy: onBehalfOf ? mainAddress(people, normalAddress(onBehalfOf)) : (actor?.email ?? null),
    agent: (onBehalfOf && actor?.email) || null,
    createdAt: at,
    updatedAt: at,
    deleted: false,
    origin: mail?.origin ?? null,
    automatic: Boolean(mail?.automatic),
    ...event.content,
    readers: [],
    authors: [],
    asked: [],
    editors: {},
    request: null,
    timers: [],
    ...(routed && { ...routed.carried, routedFrom: routed.from }),
  };
}

/** Checks what the actor has changed, before any script sees it, and gives the names. */
export function checkOwnChanges(ctx: EventContext): string[] {
  const { item, actor, routed, input } = ctx;
  checkSize(item, input.limits);
  ctx.ownChanges = changesBetween(input.item, item);
  const changed = changedNames(ctx.ownChanges);
  for (const name of changed) {
    const allowed = input.table?.protect.get(name);
    if (!allowed || (routed ? admitsRouted(allowed, routed, item) : admits(allowed, actor, item))) continue;
    const fix = routed ? ` Its "protect" could name "${folderPrincipal(routed.from.folder)}".` : '';
    throw new Refusal('forbidden', `Only ${allowed.join(', ') || "the table's scripts"} may set ${name}.${fix}`);
  }
  return changed;
}

/** Refuses someone who may only read the item, unless a row's `by` names them. */
function checkMayTry({ item, input }: EventContext, actor: Actor, rows: readonly Row[], verb: string): void {
  if (mayChange(actor, item, input.folder) || rows.some((row) => row.by && admits(row.by, actor, item))) return;
  throw new Refusal('forbidden', `You may not ${verb} this item.`);
}

export async function create(
  ctx: EventContext,
  { actor, onBehalfOf, adhoc, mail, routed }: CreateEvent,
): Promise<void> {
  const { item, entry } = ctx;
  const { folder, table } = ctx.input;
  if (routed) {
    entry.details.routedFrom = { ...routed.from, editors: routed.carried.editors, barred: routed.carried.barred };
    checkMayRoute(routed, folder);
  } else if (mail?.importedBy) checkAdhoc(folder, false);
  else checkMaySubmit(actor, folder, adhoc !== undefined);
  if (onBehalfOf && !actor?.roles.includes('agent')) throw new Refusal('forbidden', 'onBehalfOf needs the role agent.');
  if (onBehalfOf) entry.details.onBehalfOf = item.createdBy ?? undefined;
  const changed = checkOwnChanges(ctx);
  entry.result = 'applied';
  if (!table) return;

  const rows = new RowRunner(ctx, table, { changed });
  const row = await rows.choose(table.rowsFor('onCreate', null), undefined, (one) =>
    routed ? whyNotAllNamed(one, routed, item) : whyNotNamed(one, actor, item),
  );
  if (!row) throw await rows.refusal('this item');
  await rows.fire(row);
}

function whyNotAskedFor(row: Row, transition: ChangeEvent['transition']): string | undefined {
  if (!transition) return row.manual ? 'it fires only when asked for' : undefined;
  const { name, state } = transition;
  if (name !== undefined && row.label !== name) return `it is not named "${name}"`;
  return state !== undefined && row.newState !== state ? `it does not lead to ${state}` : undefined;
}

function describe(transition: ChangeEvent['transition'], rows: readonly Row[]): string {
  if (transition?.name === undefined) return transition ? `a move to ${transition.state}` : 'this edit';
  const names = rows.flatMap((row) => row.name ?? []);
  const isKnown = names.length === 0 || names.includes(transition.name);
  return `"${transition.name}"${isKnown ? '' : ` (${suggest(transition.name, names)})`}`;
}

export async function change(ctx: EventContext, event: ChangeEvent): Promise<void> {
  const { actor, patch, attachmentEdit, transition, comment } = event;
  const { item, entry } = ctx;
  const { folder, table } = ctx.input;
  const candidates = table?.rowsFor('onChange', item.state) ?? [];
  checkMayTry(ctx, actor, candidates, 'change');
  const { fields, attachments, ...replaced } = patch;
  Object.assign(item, replaced);
  // The old HTML would say something else than the new text.
  if (item.textHash !== ctx.input.item?.textHash) item.htmlHash = null;
  if (fields) item.fields = mergePatch(item.fields, fields);
  if (attachments) {
    ctx.offered = attachments.filter((file) => 'size' in file);
    item.attachments = resolveAttachments(ctx, attachments);
  }
  if (attachmentEdit) item.attachments = editAttachments(item.attachments, attachmentEdit);
  const changed = checkOwnChanges(ctx);
  entry.details.comment = comment;
  entry.details.transition = transition;
  entry.result = 'applied';
  if (!table) {
    if (transition) throw new Refusal('no_matching_row', 'This item has no table.', { tried: [] });
    return;
  }

  const rows = new RowRunner(ctx, table, { changed, comment });
  const row = await rows.choose(
    candidates,
    (one) => whyNotAskedFor(one, transition),
    (one) => whyForbidden(one, actor, item, folder, changed),
  );
  if (!row) throw await rows.refusal(describe(transition, candidates));
  await rows.fire(row);
}

export async function remove(ctx: EventContext, { actor }: DeleteEvent): Promise<void> {
  const { item, entry } = ctx;
  const { folder, table } = ctx.input;
  const candidates = table?.rowsFor('onDelete', item.state) ?? [];
  checkMayTry(ctx, actor, candidates, 'delete');
  entry.result = 'applied';
  if (!table) {
    Object.assign(item, { deleted: true, open: false });
    return;
  }

  const rows = new RowRunner(ctx, table, {});
  const row = await rows.choose(candidates, undefined, (one) => whyForbidden(one, actor, item, folder, []));
  if (!row) throw await rows.refusal('deleting');
  await rows.fire(row);
}
