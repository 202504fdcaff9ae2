import type { Json, JsonObject } from '../../../../../src/model/json.ts';
import type { BodyOf } from '../../../api/call.ts';
import { objectOf, textsOf, type Outline } from '../draft/outline.ts';

type Tests = BodyOf<'POST /authoring/simulate'>['tests'];
export type Step = Tests['scenarios'][number]['steps'][number];
/** A scenario file without its scenarios. */
export type ScenarioSetting = Omit<Tests, 'scenarios'>;

const ROLE = /role:([\p{L}\p{N}_.-]+)|hasRole\([^,]*,\s*\\?['"]([\p{L}\p{N}_.-]+)/gu;

/** Makes up an employee with a manager, and two people in each role that the table names. All may read the item. */
export function defaultSetting({ table, rows }: Outline): ScenarioSetting {
  const roles = new Set(Array.from(JSON.stringify(table).matchAll(ROLE), (match) => match[1] ?? match[2] ?? ''));
  const holders = [...roles].flatMap((role) =>
    [1, 2].map(
      (number) =>
        [`${role.toLowerCase().replaceAll('.', '')}${number}`, { roles: [role], manager: 'director' }] as const,
    ),
  );
  const people = { employee: { manager: 'manager' }, manager: { manager: 'director' }, director: {} };
  return {
    people: { ...people, ...Object.fromEntries(holders) },
    folder: { readers: ['anyone'] },
    ...(rows.some(({ event }) => event === 'onParent') && { parent: { folder: 'parents' } }),
  };
}

/** In a scenario, a short name stands for an address at example.com. */
export const shortName = (address: string): string => address.replace(/@example\.com$/, '');

function exampleOf(schema: JsonObject): Json {
  const [given] = [schema.default, schema.const, ...[schema.examples, schema.enum].flat()].filter(
    (one) => one !== undefined,
  );
  if (given !== undefined) return given;
  const [type] = textsOf(schema.type);
  if (type === 'object') return exampleFields(schema);
  if (type === 'array') return schema.minItems ? [exampleOf(objectOf(schema.items))] : [];
  if (type === 'number' || type === 'integer')
    return Math.min(Number(schema.maximum ?? Infinity), Math.max(Number(schema.minimum ?? 0), 100));
  if (type === 'boolean') return false;
  return schema.format === 'date' ? '2030-04-01' : schema.format === 'email' ? 'manager@example.com' : 'Example';
}

/** An example value for each required field. */
export const exampleFields = ({ required, properties }: JsonObject): JsonObject =>
  Object.fromEntries(textsOf(required).map((name) => [name, exampleOf(objectOf(objectOf(properties)[name]))]));
