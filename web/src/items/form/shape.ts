import { isObject, own, sameJson, type Json, type JsonObject } from '../../../../src/model/json.ts';
import { itemsOf, optionsOf, propertiesOf, type Schema } from '../schema.ts';

/** A schema may be recursive, so nesting is limited. */
const MAX_DEPTH = 4;
const MAX_LINE_LENGTH = 200;
const MAX_ENTRIES = 100;

/** Which control a value gets. `any` is JSON, or else text. */
export type Shape =
  | { kind: 'text' | 'long' | 'email' | 'url' | 'date' | 'moment' | 'number' | 'boolean' | 'json' | 'any' }
  | { kind: 'choice'; options: { value: Json; title?: string }[]; isFromList: boolean }
  | { kind: 'list'; entry: Shape; maxItems: number }
  | Group;

export interface Group {
  kind: 'group';
  parts: Part[];
}

interface Part {
  name: string;
  label: string;
  hint?: string;
  isRequired: boolean;
  defaultValue?: Json;
  shape: Shape;
}

const FORMATS: Record<string, 'email' | 'url' | 'date' | 'moment'> = {
  email: 'email',
  uri: 'url',
  date: 'date',
  'date-time': 'moment',
};

function groupOf(schema: Schema, depth: number, others: string[] = []): Group {
  const required = [schema.part.required].flat();
  const parts = propertiesOf(schema, others).map(({ name, label, schema: inner }) => ({
    name,
    label,
    hint: typeof inner.part.description === 'string' ? inner.part.description : undefined,
    isRequired: required.includes(name),
    defaultValue: inner.part.default,
    shape: shapeOf(inner, depth + 1),
  }));
  return { kind: 'group', parts };
}

function shapeOf(schema: Schema, depth: number): Shape {
  const { type, format, maxLength, maxItems, properties, items } = schema.part;
  const options = optionsOf(schema);
  if (options) return { kind: 'choice', options, isFromList: 'choicesFrom' in schema.part };
  const types = [type ?? (properties ? 'object' : [])].flat().filter((one) => one !== 'null');
  const only = types.length === 1 && types[0];
  if (only === 'boolean') return { kind: 'boolean' };
  if (only === 'number' || only === 'integer') return { kind: 'number' };
  if (only === 'string') {
    const special = typeof format === 'string' && own(FORMATS, format);
    return { kind: special || (Number(maxLength) > MAX_LINE_LENGTH ? 'long' : 'text') };
  }
  if (only === 'object' && isObject(properties) && depth < MAX_DEPTH) return groupOf(schema, depth);
  if (only === 'array' && isObject(items) && depth < MAX_DEPTH) {
    return { kind: 'list', entry: shapeOf(itemsOf(schema), depth + 1), maxItems: Number(maxItems ?? Infinity) };
  }
  return { kind: only ? 'json' : 'any' };
}

/** A value may have left its list since it was chosen. It is still offered, since the server lets it stay. */
function withPresentChoices(shape: Shape, value: Json | undefined): Shape {
  if (shape.kind === 'list' && Array.isArray(value)) {
    return { ...shape, entry: value.reduce<Shape>(withPresentChoices, shape.entry) };
  }
  if (shape.kind === 'group' && isObject(value)) {
    const parts = shape.parts.map((part) => ({
      ...part,
      shape: withPresentChoices(part.shape, own(value, part.name)),
    }));
    return { ...shape, parts };
  }
  const isScalar = typeof value === 'string' || typeof value === 'number';
  if (shape.kind !== 'choice' || !shape.isFromList || !isScalar || fits(shape, value)) return shape;
  return { ...shape, options: [...shape.options, { value, title: `${value} (no longer listed)` }] };
}

/** Whether the shape's control can hold this value without losing anything. */
function fits(shape: Shape, value: Json | undefined): boolean {
  if (value === undefined || shape.kind === 'json' || shape.kind === 'any') return true;
  if (shape.kind === 'choice') return shape.options.some((option) => sameJson(option.value, value));
  if (shape.kind === 'list') {
    return Array.isArray(value) && value.length <= MAX_ENTRIES && value.every((entry) => fits(shape.entry, entry));
  }
  if (shape.kind === 'group') {
    const holds = ([name, inner]: [string, Json]) =>
      shape.parts.some((part) => part.name === name && fits(part.shape, inner));
    return isObject(value) && Object.entries(value).every(holds);
  }
  if (shape.kind === 'number' || shape.kind === 'boolean') return typeof value === shape.kind;
  if (typeof value !== 'string') return false;
  if (shape.kind === 'moment') return /T\d\d:\d\d:00(\.0+)?(Z|[+-]\d\d:\d\d)$/.test(value);
  return shape.kind === 'date' ? /^\d{4}-\d\d-\d\d$/.test(value) : shape.kind === 'long' || !value.includes('\n');
}

function shapeLike(value: Json | undefined): Shape {
  if (typeof value === 'string')
    return { kind: value.includes('\n') || value.length > MAX_LINE_LENGTH ? 'long' : 'text' };
  return { kind: typeof value === 'number' ? 'number' : typeof value === 'boolean' ? 'boolean' : 'json' };
}

/** In `protect` and `edits`, these names mean parts of the item and not fields. */
const CONTENT = ['subject', 'text', 'attachments'];

/** Builds the form for the fields in `only`, or for all if that is null. Protected fields are left out. */
export function formOf(schema: Schema, values: JsonObject, only: string[] | null, protectedNames: string[]): Group {
  const named = [...Object.keys(values), ...(only ?? []).filter((name) => !CONTENT.includes(name))];
  const readOnly = propertiesOf(schema).flatMap((one) => (one.schema.part.readOnly ? one.name : []));
  const parts = groupOf(schema, 0, named)
    .parts.filter(({ name }) => (only?.includes(name) ?? !readOnly.includes(name)) && !protectedNames.includes(name))
    .map((part) => {
      const value = own(values, part.name);
      const shape = withPresentChoices(part.shape, value);
      const isLike = shape.kind === 'any' ? value !== undefined : !fits(shape, value ?? undefined);
      return { ...part, shape: isLike ? shapeLike(value) : shape };
    });
  return { kind: 'group', parts };
}
