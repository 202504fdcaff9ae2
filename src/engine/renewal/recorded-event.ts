// What a request remembers of the event that asked, so that the same scripts can be run again after an edit.
import type { Item } from '../../model/item.ts';
import { isObject, own, sameJson, type JsonObject } from '../../model/json.ts';
import { MAX_COMMENT } from '../../model/limits.ts';
import type { RecordedEvent, Request, EarlierValues } from '../../model/request.ts';
import type { Row } from '../../model/table.ts';
import { itemView } from '../scope.ts';
import type { Scope } from '../scripts.ts';

const PARTS = ['subject', 'text', 'attachments'];

export const NO_VALUES: EarlierValues = { parts: {}, fields: {}, absent: [] };

const fieldsOf = ({ fields }: JsonObject): JsonObject => (isObject(fields) ? fields : {});

/** An item's document is read and written at every event, so it keeps only the start of a long text. */
const withShortText = (view: JsonObject): JsonObject =>
  typeof view.text === 'string' ? { ...view, text: view.text.slice(0, MAX_COMMENT).toWellFormed() } : view;

export const viewWithText = (item: Item): JsonObject => ({ ...itemView(item), text: item.text });

/** What `before` holds wherever `after` differs. Both are items as scripts see them. */
export function valuesReplaced(before: JsonObject, after: JsonObject): EarlierValues {
  const [was, is] = [fieldsOf(before), fieldsOf(after)];
  const parts = Object.entries(before).filter(([part, value]) => PARTS.includes(part) && !sameJson(value, after[part]));
  return {
    parts: withShortText(Object.fromEntries(parts)),
    fields: Object.fromEntries(Object.entries(was).filter(([name, value]) => !sameJson(value, own(is, name)))),
    absent: Object.keys(is).filter((name) => !Object.hasOwn(was, name)),
  };
}

export const namesIn = ({ parts, fields, absent }: EarlierValues): string[] => [
  ...Object.keys(parts),
  ...Object.keys(fields),
  ...absent,
];

/** The item with these values put back, except for the names in `kept`. */
export function restored(view: JsonObject, values: EarlierValues, kept: readonly string[] = []): JsonObject {
  const keeps = new Set(kept);
  const unkept = (record: JsonObject) => Object.entries(record).filter(([name]) => !keeps.has(name));
  const fields = new Map([...Object.entries(fieldsOf(view)), ...unkept(values.fields)]);
  for (const name of values.absent) if (!keeps.has(name)) fields.delete(name);
  return { ...view, ...Object.fromEntries(unkept(values.parts)), fields: Object.fromEntries(fields) };
}

/** An event whose scripts have asked or escalated. Each item is null where no action had written to it by then. */
interface ScriptRun {
  scope: Scope;
  about: RecordedEvent['about'];
  rows: readonly Row[];
  caller: Row;
  itemOnEntry: JsonObject | null;
  itemAtEnd: JsonObject | null;
}

/** Records what the scripts saw. It must be called before the new request replaces the one that they saw. */
export function recordEvent({ scope, about, rows, caller, itemOnEntry, itemAtEnd }: ScriptRun): RecordedEvent {
  const [previous, reply] = [scope.previous(), scope.reply()];
  const atEnd = itemAtEnd ?? scope.item;
  const onEntry = caller.event === 'onEnter';
  return {
    seed: scope.seed,
    event: scope.event,
    reply: reply && withShortText(reply),
    request: scope.request(),
    about,
    previous: previous && valuesReplaced(previous, { ...atEnd, text: scope.text() }),
    edited: [],
    scripts: {
      rows: rows.map(({ index }) => index),
      onEntry,
      overwritten: valuesReplaced(scope.item, atEnd),
      setBeforeEntry: onEntry && itemOnEntry ? namesIn(valuesReplaced(scope.item, itemOnEntry)) : [],
    },
  };
}

export function remember(
  request: Request,
  asking: RecordedEvent | undefined,
  escalating: RecordedEvent | undefined,
): void {
  if (asking) request.occasion = asking;
  if (!escalating) return;
  const isOther = ({ scripts }: RecordedEvent) => !sameJson(scripts?.rows, escalating.scripts?.rows);
  const others = request.escalations?.filter(isOther) ?? [];
  request.escalations = [...others, escalating];
}

/** Updates a request's recorded events after a change, since they store `previous` as a difference from the item. */
export function noteChange(request: Request, before: Item, after: Item, edited: readonly string[]): void {
  for (const recorded of [request.occasion ?? [], request.escalations ?? []].flat()) {
    recorded.edited = [...new Set([...recorded.edited, ...edited])];
    recorded.previous &&= valuesReplaced(restored(viewWithText(before), recorded.previous), viewWithText(after));
  }
}
