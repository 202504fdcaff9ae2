// What scripts read besides their own item: lists, other items, and the content of files. The audit entry names what
// they were given, so that a backtest can give them the same.
import { READING_KINDS } from '../model/attachment.ts';
import type { Relative } from '../model/folder.ts';
import { asRelative, parentOf, type ItemSummary } from '../model/item.ts';
import { isObject, type Json, type JsonObject } from '../model/json.ts';
import { hasKey, keyText, MAX_FOUND } from '../model/keys.ts';
import type { ListAnswer, ListQuery } from '../model/list.ts';
import { scriptError } from '../model/problem.ts';
import { isAdhoc } from '../model/table.ts';
import { filesShown } from './content.ts';
import type { EventContext } from './context.ts';

/** An entry names no more rows of one list than this, and no more items that were found. */
const MAX_RECORDED = 100;

export function refuseAdhoc({ item }: EventContext, what: string): void {
  if (isAdhoc(item.workflow)) throw scriptError(`an ad-hoc table cannot ${what}`);
}

export function listQueryOf(...[list, values, all]: Json[]): ListQuery {
  if (typeof list !== 'string') throw scriptError('it takes the name of a list first');
  if (!isObject(values)) throw scriptError('it takes the values to look for second, such as { centre: "0420" }');
  return { list, values, all: all === true };
}

/** Carries out `lookup()` or `lookupAll()`. */
export function lookUpRows(ctx: EventContext, query: ListQuery): ListAnswer {
  refuseAdhoc(ctx, 'use lists');
  const { list } = query;
  const answer = ctx.input.data.rows(query);
  const { version, by, at } = answer;
  const uses = (ctx.entry.details.lists ??= []);
  let use = uses.find((one) => one.list === list);
  if (!use) uses.push((use = { list, version, by, at, rows: [] }));
  for (const { number, changed } of answer.rows) {
    if (use.rows.length === MAX_RECORDED) break;
    if (!use.rows.some(({ row }) => row === number)) use.rows.push({ row: number, ...changed });
  }
  return answer;
}

/** Carries out `find()`. */
export function findItems(ctx: EventContext, values: Json | undefined): JsonObject[] {
  const { item, input, entry } = ctx;
  refuseAdhoc(ctx, 'find items');
  if (!isObject(values)) throw scriptError('it takes the values to look for, such as { number: "R-1" }');
  const names = Object.keys(values);
  if (!hasKey(input.table?.keys ?? [], names)) {
    throw scriptError(`the table has no such key; add ${JSON.stringify(names)} to its "keys"`);
  }
  const nested = names.find((name) => typeof values[name] === 'object' && values[name] !== null);
  if (nested) throw scriptError(`"${nested}" must be a text or a number`);
  const text = keyText(names, values);
  if (text === undefined) return [];
  const others = input.others.withKey({ folder: item.folder, names, text }).filter(({ id }) => id !== item.id);
  const recorded = (entry.details.found ??= []);
  return others.slice(0, MAX_FOUND).map(({ id, version, state, open, subject, fields }) => {
    if (recorded.length < MAX_RECORDED && !recorded.some((one) => one.id === id)) recorded.push({ id, version });
    return { id, state, open, subject, fields };
  });
}

/** Loads relatives for a script. Whoever edited them may have had a part in what that script writes. */
function load(ctx: EventContext, wanted: (Relative | { id: string })[]): ItemSummary[] {
  const items = ctx.input.others.relatives(wanted);
  for (const { editors } of items)
    for (const editor of Object.keys(editors)) (ctx.contributors ??= new Set()).add(editor);
  return items;
}

function relativeView(item: ItemSummary, { id, folder, state, open }: Relative = asRelative(item)): JsonObject {
  return { id, folder, state, open, subject: item.subject, fields: item.fields };
}

export const childView = (ctx: EventContext, told: Relative): JsonObject => relativeView(load(ctx, [told])[0]!, told);

/** The parent as an onParent event tells of it, or else as it is now. */
export function parentView(ctx: EventContext, told: Relative | undefined): JsonObject | null {
  const id = parentOf(ctx.item);
  return id === null ? null : relativeView(load(ctx, [told ?? { id }])[0]!, told);
}

/** One key of every child. Scripts fetch `children` so, since most read only the states, which need no query. */
export function childrenValues(ctx: EventContext, key: Json | undefined): Json[] {
  const { children = [] } = ctx.item;
  if (key === 'subject' || key === 'fields') return load(ctx, children).map((child) => child[key]);
  return key === 'id' || key === 'folder' || key === 'state' || key === 'open' ? children.map((one) => one[key]) : [];
}

/** Gives `file.text` or `file.invoice`. */
export function readingOf(ctx: EventContext, hash: Json | undefined, wanted: Json | undefined): Json {
  const file = filesShown(ctx).find((one) => one.hash === hash);
  const kind = READING_KINDS.find((one) => one === wanted);
  if (!file || !kind) return null;
  const messageHash = (ctx.mail?.origin ?? ctx.item.origin)?.rawHash;
  return ctx.input.data.reading({ hash: file.hash, kind, contentType: file.contentType, messageHash });
}
