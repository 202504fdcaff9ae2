import { labelled } from '../../../src/mail/out/compose/labels.ts';
import { isObject, own, type Json, type JsonObject } from '../../../src/model/json.ts';

const MAX_REFERENCES = 8;

/** A subschema, with the root schema that its references point into. */
export interface Schema {
  part: JsonObject;
  root: JsonObject;
}

export interface Property {
  name: string;
  label: string;
  schema: Schema;
}

export const objectOr = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** Splits a JSON Pointer into its keys (RFC 6901 §4). */
export const stepsOf = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

/** Returns a subschema with its local `$ref` resolved. */
export function schemaOf(root: JsonObject = {}, given: Json = root): Schema {
  let part = objectOr(given);
  for (let followed = 0; followed < MAX_REFERENCES; followed++) {
    const { $ref, ...rest } = part;
    if (typeof $ref !== 'string' || !$ref.startsWith('#')) break;
    part = { ...stepsOf($ref).reduce((outer, step) => objectOr(own(outer, step)), root), ...rest };
  }
  return { part, root };
}

export const itemsOf = ({ part, root }: Schema): Schema => schemaOf(root, part.items ?? {});

/** Lists the schema's properties in order and then `others`, with the labels that request mail gives them. */
export function propertiesOf({ part, root }: Schema, others: string[] = []): Property[] {
  const known = objectOr(part.properties);
  return labelled(
    Array.from(new Set([...Object.keys(known), ...others]), (name) => {
      const schema = schemaOf(root, own(known, name) ?? {});
      const { title } = schema.part;
      return { name, label: (typeof title === 'string' && title) || name, schema };
    }),
  );
}

/** The values of an `enum`, or of a `oneOf` that gives each a title. */
export function optionsOf({ part }: Schema): { value: Json; title?: string }[] | undefined {
  if (Array.isArray(part.enum)) return part.enum.map((value) => ({ value }));
  const branches = part.oneOf ?? part.anyOf;
  if (!Array.isArray(branches)) return undefined;
  const options = branches
    .map(objectOr)
    .flatMap(({ const: value, title }) =>
      value === undefined ? [] : { value, title: typeof title === 'string' ? title : undefined },
    );
  return options.length === branches.length ? options : undefined;
}
