import { isObject, own, type Json, type JsonObject } from '../../model/json.ts';
import { parseMoment } from '../../model/time.ts';
import { Refusal } from '../../model/problem.ts';
import { listOf } from '../../model/schema.ts';
import { decimal, flag, isoDate } from '../../runtime/spreadsheet.ts';
import type { ImportOptions } from '../protocol.ts';

const folded = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const asSchema = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

/** With what it refers to within the same schema. */
function resolved(schema: Json | undefined, root: JsonObject): JsonObject {
  const { $ref } = asSchema(schema);
  if (typeof $ref !== 'string' || !$ref.startsWith('#/')) return asSchema(schema);
  const steps = $ref.split('/').slice(1);
  return { ...steps.reduce((within, step) => asSchema(within[step]), root), ...asSchema(schema) };
}

function typed(cell: string, given: Json | undefined, root: JsonObject, options: ImportOptions): Json {
  const schema = resolved(given, root);
  const choices = Array.isArray(schema.enum) ? schema.enum : [];
  if (choices.includes(cell)) return cell;
  const choice = choices.find((one) => typeof one !== 'object' && String(one).toLowerCase() === cell.toLowerCase());
  if (choice !== undefined) return choice;

  if (schema.format === 'date') return isoDate(cell, options.dates);
  if (schema.format === 'date-time') return parseMoment('It', isoDate(cell, options.dates)).toISOString();
  const types = listOf(schema.type);
  if (types.includes('string')) return cell;
  if (types.includes('number') || types.includes('integer')) return decimal(cell, options.decimal);
  if (types.includes('boolean')) return flag(cell);
  if (!types.includes('array')) return cell;
  const items = resolved(schema.items, root);
  // A comma may be part of a number.
  const parts = cell.split(items.type === 'number' ? /[;|\n]/ : /[,;|\n]/).flatMap((one) => one.trim() || []);
  // Lists do not nest in a cell, and a schema that refers to itself would have them do so for ever.
  return parts.map((one) => (listOf(items.type).includes('array') ? one : typed(one, items, root, options)));
}

/** A heading stands for the field with that name or title, however it is spaced and capitalised. */
function fieldFor(heading: string, properties: JsonObject): string {
  if (Object.hasOwn(properties, heading)) return heading;
  const isMeant = (text: Json | undefined) => typeof text === 'string' && folded(text) === (folded(heading) || heading);
  const names = Object.keys(properties);
  return names.find(isMeant) ?? names.find((name) => isMeant(asSchema(properties[name]).title)) ?? heading;
}

/** The cells of a row as the types that a `fields` schema gives them. What it does not describe stays text. */
export function fieldsOf(cells: Record<string, string>, schema: JsonObject, options: ImportOptions): JsonObject {
  const properties = asSchema(schema.properties);
  const fields = new Map<string, Json>();
  for (const [heading, cell] of Object.entries(cells)) {
    const name = fieldFor(heading, properties);
    try {
      if (fields.has(name)) throw new Refusal('bad_request', `is a second value for ${name}; remove one column`);
      fields.set(name, typed(cell, own(properties, name) as Json | undefined, schema, options));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal('invalid_fields', `${heading} ${JSON.stringify(cell.slice(0, 80))} ${error.message}.`);
    }
  }
  return Object.fromEntries(fields);
}
