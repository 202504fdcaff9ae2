// Writes the TypeScript types of the client and of the console, from the schemas of the routes.
import { writeFileSync } from 'node:fs';
import { NAMED_SCHEMAS, ROUTES } from './client-type-names.js';

/** Objects with fewer keys than this are often alike by chance, so they do not share a name. */
const MIN_SHARED_KEYS = 3;

const comment = (text) => (text ? `/** ${text.replaceAll('*/', '*\\/')} */\n` : '');
const capitalize = (word) => word.replace(/^./, (first) => first.toUpperCase());
const branchesOf = (schema) => schema['x-anyOf'] ?? schema.anyOf;
const keysOf = (schema) => (branchesOf(schema) ? [] : Object.keys(schema.properties ?? {}));

/** One key of an object. `typeOf` spells the type of its value. */
function spellKey({ properties, required = [] }, key, typeOf) {
  const name = `${JSON.stringify(key)}${required.includes(key) ? '' : '?'}`;
  return `${comment(properties[key].description)}${name}: ${typeOf(properties[key])};`;
}

/** A JSON Schema as a TypeScript type. `typeOf` spells its parts. */
function spell(schema, typeOf, keys = keysOf(schema)) {
  if (branchesOf(schema)) return branchesOf(schema).map(typeOf).join(' | ');
  if ('const' in schema) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.type === 'array') return `(${typeOf(schema.items)})[]`;
  if (schema.type !== 'object') return schema.type === 'integer' ? 'number' : (schema.type ?? 'unknown');
  if (keys.length > 0) return `{\n${keys.map((key) => spellKey(schema, key, typeOf)).join('\n')}\n}`;
  const [values = {}] = Object.values(schema.patternProperties ?? {});
  return `Record<string, ${typeOf(values)}>`;
}

/** The type with nothing abbreviated. Schemas that give the same text here are the same shape. */
const shapes = new Map();
const shapeOf = (schema) => shapes.getOrInsertComputed(schema, () => spell(schema, shapeOf));

/** Finds the objects that occur more than once within named types, and names each after its first place. */
function findRepeated(named) {
  const namedShapes = new Set(named.map(([, schema]) => shapeOf(schema)));
  const firstPlaces = new Map();
  const repeated = new Map();
  function visitParts(name, schema) {
    branchesOf(schema)?.forEach((branch, index) => visit(index ? `${name}${index + 1}` : name, branch));
    if (schema.items) visit(name, schema.items);
    for (const key of keysOf(schema)) visit(name + capitalize(key).replace(/\W/g, ''), schema.properties[key]);
  }
  function visit(name, schema) {
    const shape = shapeOf(schema);
    if (namedShapes.has(shape)) return;
    if (keysOf(schema).length >= MIN_SHARED_KEYS) {
      if (firstPlaces.has(shape)) return void repeated.set(`${firstPlaces.get(shape)}Shape`, schema);
      firstPlaces.set(shape, name);
    }
    visitParts(name, schema);
  }
  for (const [name, schema] of named) visitParts(name, schema);
  return [...repeated];
}

/** Gives functions that spell a schema with these names wherever they fit. */
function spellerWith(named) {
  const names = new Map(named.toReversed().map(([name, schema]) => [shapeOf(schema), name]));
  const bases = named
    .filter(([, schema]) => keysOf(schema).length >= MIN_SHARED_KEYS)
    .toSorted(([, a], [, b]) => keysOf(b).length - keysOf(a).length);

  const hasAllKeysOf = (schema, base) =>
    keysOf(schema).length > keysOf(base).length &&
    keysOf(base).every(
      (key) => key in schema.properties && spellKey(schema, key, shapeOf) === spellKey(base, key, shapeOf),
    );

  /** An object that adds keys to a named one is written as that name and the added keys. */
  function define(schema) {
    const [name, base] = bases.find(([, candidate]) => hasAllKeysOf(schema, candidate)) ?? [];
    if (!base) return spell(schema, typeOf);
    const added = keysOf(schema).filter((key) => !(key in base.properties));
    return `${name} & ${spell(schema, typeOf, added)}`;
  }
  const typeOf = (schema) => names.get(shapeOf(schema)) ?? define(schema);
  return { define, typeOf };
}

const exported = Object.entries(NAMED_SCHEMAS);

/** These stand alone, so that a program which uses the client needs none of the server's declarations. */
function clientTypes() {
  const repeated = findRepeated(exported);
  const { define } = spellerWith([...exported, ...repeated]);
  return [
    ...exported.map(([name, schema]) => `export type ${name} = ${define(schema)};`),
    ...repeated.map(([name, schema]) => `type ${name} = ${define(schema)};`),
  ];
}

function consoleTypes() {
  const { typeOf } = spellerWith(exported.map(([name, schema]) => [`Api.${name}`, schema]));
  const typeOr = (schema, otherwise) => (typeof schema === 'object' ? typeOf(schema) : otherwise);
  const routes = Array.from(ROUTES, ([name, { path, summary, query, body, response }]) => {
    const params = Array.from(path.matchAll(/:(\w+)/g), ([, param]) => `${param}: string`);
    return `${comment(summary)}'${name}': {
  params: ${params.length > 0 ? `{ ${params.join('; ')} }` : 'never'};
  query: ${typeOr(query, 'never')};
  body: ${typeOr(body, 'never')};
  response: ${typeOr(response, 'null')};
};`;
  });
  return [
    "import type * as Api from '../../../src/client/types.generated.ts';",
    'export interface Routes {',
    ...routes,
    '}',
  ];
}

function write(file, declarations) {
  writeFileSync(file, `// Written by scripts/write-api-types.js. Do not edit.\n\n${declarations.join('\n\n')}\n`);
}

write('src/client/types.generated.ts', clientTypes());
write('web/src/api/routes.generated.ts', consoleTypes());
