// The keys by which `find` finds items. A table declares each as a list of fields.
import { Type } from 'typebox';
import type { ConfigurationKind } from './configuration.ts';
import { own, type JsonObject } from './json.ts';
import { comparable } from './list.ts';

export const KeysSchema = Type.Array(Type.Array(Type.String(), { minItems: 1, maxItems: 10, uniqueItems: true }), {
  maxItems: 10,
  description: 'The sets of fields by which find() may search, such as [["vat", "number"]].',
});

/** The keys under which a folder's items are indexed: all that its tables have ever declared. */
export const FOLDER_KEYS = { noun: 'keys', schema: Type.Object({ keys: KeysSchema }) } satisfies ConfigurationKind;

export const MAX_FOUND = 100;

/** The items of a folder in which these fields have the values that `text` stands for. */
export interface KeyQuery {
  folder: string;
  names: string[];
  text: string;
}

export const hasKey = (keys: readonly string[][], names: string[]): boolean =>
  keys.some((key) => key.length === names.length && key.every((name) => names.includes(name)));

/** Undefined if one of the fields is empty, so that items which all lack a number are not each other's duplicates. */
export function keyText(names: string[], fields: JsonObject): string | undefined {
  const pairs = names.toSorted().map((name) => {
    const value = own(fields, name);
    return [name, comparable(typeof value === 'object' ? null : value)];
  });
  return pairs.every(([, value]) => value) ? JSON.stringify(pairs) : undefined;
}
