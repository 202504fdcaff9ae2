import { isObject, own, sameJson, type Json, type JsonObject } from '../../../../../src/model/json.ts';
import { itemsOf, optionsOf, propertiesOf, type Schema } from '../../../items/schema.ts';

/** A schema may refer to itself, and a form cannot. */
const DEEPEST = 4;
const LONGEST_LINE = 200;
const MAX_ENTRIES = 100;

/** Which control a value gets. `any` is JSON, or else text. */
export type Shape =
  | { kind: 'text' | 'long' | 'email' | 'url' | 'date' | 'moment' | 'number' | 'boolean' | 'json' | 'any' }
  | { kind: 'choice'; options: { value: Json; title?: string }[] }
  | { kind: 'list'; entry: Shape; most: number }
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
  standard?: Json;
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
    standard: inner.part.default,
    shape: shapeOf(inner, depth + 1),
  }));
  return { kind: 'group', parts };
}

function shapeOf(schema: Schema, depth: number): Shape {
  const { type, format, maxLength, maxItems, properties, items } = schema.part;
  const options = optionsOf(schema);
  if (options) return { kind: 'choice', options };
  const types = [type ?? (properties ? 'object' : [])].flat().filter((one) => one !== 'null');
  const only = types.length === 1 && types[0];
  if (only === 'boolean') return { kind: 'boolean' };
  if (only === 'number' || only === 'integer') return { kind: 'number' };
  if (only === 'string') {
    const special = typeof format === 'string' && own(FORMATS, format);
    return { kind: special || (Number(maxLength) > LONGEST_LINE ? 'long' : 'text') };
  }
  if (only === 'object' && isObject(properties) && depth < DEEPEST) return groupOf(schema, depth);
  if (only === 'array' && isObject(items) && depth < DEEPEST) {
    return { kind: 'list', entry: shapeOf(itemsOf(schema), depth + 1), most: Number(maxItems ?? Infinity) };
  }
  return { kind: only ? 'json' : 'any' };
}

/** Whether its control can hold this value with nothing lost. */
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
  if (typeof value === 'string') return { kind: value.includes('\n') || value.length > LONGEST_LINE ? 'long' : 'text' };
  return { kind: typeof value === 'number' ? 'number' : typeof value === 'boolean' ? 'boolean' : 'json' };
}

/** What `protect` and `edits` mean by these names is not a field. */
const CONTENT = ['subject', 'text', 'attachments'];

/** The form for some fields. `only` is null for all that are not `barred`. */
export function formOf(schema: Schema, values: JsonObject, only: string[] | null, barred: string[]): Group {
  const named = [...Object.keys(values), ...(only ?? []).filter((name) => !CONTENT.includes(name))];
  const readOnly = propertiesOf(schema).flatMap((one) => (one.schema.part.readOnly ? one.name : []));
  const parts = groupOf(schema, 0, named)
    .parts.filter(({ name }) => (only?.includes(name) ?? !readOnly.includes(name)) && !barred.includes(name))
    .map((part) => {
      const value = own(values, part.name);
      const isLike = part.shape.kind === 'any' ? value !== undefined : !fits(part.shape, value ?? undefined);
      return isLike ? { ...part, shape: shapeLike(value) } : part;
    });
  return { kind: 'group', parts };
}
