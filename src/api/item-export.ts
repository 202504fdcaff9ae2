// The columns of `GET /api/items?format=…`.
import { parentOf, senderOf, type ItemSummary } from '../model/item.ts';
import { own, type Json, type JsonObject } from '../model/json.ts';
import { pendingOf } from '../engine/requests/tally.ts';
import type { Cell } from '../model/list.ts';
import { Refusal } from '../model/problem.ts';
import { suggest } from '../model/schema.ts';

type Column = (item: ItemSummary) => Json | undefined;

const COLUMNS: Record<string, Column> = {
  id: ({ id }) => id,
  folder: ({ folder }) => folder,
  state: ({ state }) => state,
  open: ({ open }) => open,
  version: ({ version }) => version,
  subject: ({ subject }) => subject,
  from: senderOf,
  date: ({ origin, createdAt }) => origin?.date ?? createdAt,
  createdBy: ({ createdBy }) => createdBy,
  createdAt: ({ createdAt }) => createdAt,
  updatedAt: ({ updatedAt }) => updatedAt,
  stateSince: ({ state, stateSince, updatedAt }) => state && (stateSince ?? updatedAt),
  parent: parentOf,
  pending: ({ request }) => request && pendingOf(request).join(', '),
  outcome: ({ request }) => request?.outcome,
  attachments: ({ attachments }) => attachments.map(({ filename }) => filename).join(', '),
};

export const COLUMN_NAMES = Object.keys(COLUMNS);
export const DEFAULT_COLUMNS = ['id', 'folder', 'state', 'subject', 'createdBy', 'createdAt'];
const MAX_COLUMNS = 500;

const below = (value: Json | undefined, key: string) =>
  typeof value === 'object' && value !== null ? own(value as JsonObject, key) : undefined;

function columnNamed(name: string): Column {
  const field = /^fields\.(.+)/s.exec(name)?.[1];
  if (field) return ({ fields }) => own(fields, field) ?? field.split('.').reduce(below, fields);
  const column = own(COLUMNS, name);
  if (column) return column;
  const fix = suggest(name, [...COLUMN_NAMES, 'fields.NAME']);
  throw new Refusal('bad_request', `There is no column "${name.slice(0, 100)}"; ${fix}`);
}

/** Gives a function that makes an item's row. A list or an object is written as JSON. */
export function rowMaker(names: string[]): (item: ItemSummary) => Cell[] {
  if (names.length > MAX_COLUMNS)
    throw new Refusal('bad_request', `A download can have ${MAX_COLUMNS} columns at most.`);
  const columns = names.map(columnNamed);
  const cellOf = (value: Json = null) => (typeof value === 'object' && value !== null ? JSON.stringify(value) : value);
  return (item) => columns.map((column) => cellOf(column(item)));
}
