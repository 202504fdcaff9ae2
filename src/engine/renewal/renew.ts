import type { Item } from '../../model/item.ts';
import { Refusal, scriptError } from '../../model/problem.ts';
import { namesChanged } from '../content.ts';
import type { EventContext } from '../context.ts';
import type { EventDetails } from '../scope.ts';
import type { Table } from '../table/compile.ts';
import { keepEscalation } from '../requests/mailing.ts';
import { changedSince, isEditing, isOutdated, openRequest } from '../requests/open.ts';
import { noteChange } from './recorded-event.ts';
import { askedNow, escalatedNow } from './replay.ts';

function credit(item: Item, editor: string, names: string[]): void {
  item.editors = { ...item.editors, [editor]: [...new Set([...(item.editors[editor] ?? []), ...names])] };
}

/**
 * Notes who changed which fields, which bars them from requests that cover any. An edit may reach other fields through
 * a script, as a quantity reaches a total; and whoever mails a file that the item takes on has edited it. An unverified
 * From does not count, or else a forged one could take a strict approver off the request.
 */
export function recordEditor(ctx: EventContext, { changed = [] }: EventDetails): void {
  const { item, actor, mail, input, contributors } = ctx;
  const { event } = input;
  if (event.type === 'create' && event.routed) {
    // What this table's scripts make of a routed item may rest on any earlier edit.
    const derived = namesChanged({ ...item, ...event.content }, item);
    for (const earlier of Object.keys(item.editors)) credit(item, earlier, derived);
  }
  const taken = contributors && input.item ? namesChanged(input.item, item) : [];
  if (taken.length) for (const contributor of contributors ?? []) credit(item, contributor, taken);
  const editor = actor?.email;
  const isEdit = changed.length > 0;
  if (!input.item || !editor || !(isEdit || mail?.attachments.length)) return;
  const names = namesChanged(input.item, item).filter((name) => isEdit || name === 'attachments');
  if (names.length === 0) return;
  credit(item, editor, names);
  const sender = mail?.origin.sender;
  if (sender) item.filesSentBy = [...new Set([...(item.filesSentBy ?? []), sender])];
}

/** Notes on the item's request, if it has one, what this event has changed, and gives those names. */
export function recordChanges(ctx: EventContext): string[] {
  const { item, input } = ctx;
  const { request } = item;
  if (!request || !input.item) return [];
  const changed = namesChanged(input.item, item);
  if (changed.length === 0) return [];
  request.changed = [...new Set([...changedSince(item, request), ...changed])];
  noteChange(request, input.item, item, isEditing(ctx) ? changed : []);
  return changed;
}

/** Where this event changed what the open request covers, voids its answers and asks what the table would ask now. */
export async function renewIfOutdated(ctx: EventContext, table: Table, changed: string[]): Promise<void> {
  const { request } = ctx.item;
  if (!request || request.id === ctx.input.seed || !isOutdated(ctx)) return;
  if (request.status !== 'open') {
    request.outdated = true;
    return;
  }
  ctx.note('What the request covers has changed, so its answers are void and everyone is asked afresh.');
  const { terms, recorded } = await askedNow(ctx, table, request, changed);
  const escalation = await escalatedNow(ctx, table, request);
  try {
    const renewed = openRequest(ctx, { ...terms, reassigned: request.terms.reassigned });
    renewed.occasion = recorded;
    keepEscalation(ctx, request, renewed, escalation);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw scriptError(`This change means asking afresh, but ${error.message}.`);
  }
}
