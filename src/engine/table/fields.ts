import { Ajv, str, type ErrorObject, type FuncKeywordDefinition, type Options } from 'ajv';
import formats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { isObject, type JsonObject } from '../../model/json.ts';
import type { Finding } from '../../model/problem.ts';
import { findingsOf } from '../../model/schema.ts';

const DRAFTS = new Map([
  ['json-schema.org/draft-07/schema', Ajv],
  ['json-schema.org/draft/2019-09/schema', Ajv2019],
  ['json-schema.org/draft/2020-12/schema', Ajv2020],
]);

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  ownProperties: true,
  // `checkTable` makes these two checks itself, and reports them with JSON Pointers.
  strict: false,
  validateSchema: false,
  logger: false,
};

// ajv divides exactly, and so finds that 19.99 is no multiple of 0.01.
const MULTIPLE_OF: FuncKeywordDefinition = {
  keyword: 'multipleOf',
  type: 'number',
  errors: false,
  error: { message: ({ schemaCode }) => str`must be a multiple of ${schemaCode}` },
  validate(step: number, value: number) {
    const steps = value / step;
    return Math.abs(steps - Math.round(steps)) <= 2 * Number.EPSILON * Math.abs(steps);
  },
};

/** An ajv of its own for the draft that `$schema` names (default: 07), so that no `$id` is shared between tables. */
export function ajvFor({ $schema }: JsonObject): Ajv | undefined {
  const Draft = typeof $schema === 'string' ? DRAFTS.get($schema.replace(/^https?:\/\/|#$/g, '')) : Ajv;
  return Draft && formats.default(new Draft(OPTIONS)).removeKeyword('multipleOf').addKeyword(MULTIPLE_OF);
}

export const under = (prefix: string, findings: readonly Finding[]): Finding[] =>
  findings.map(({ path, message }) => ({ path: prefix + path, message }));

// In a table's schema, a title is a label and does not describe the pattern.
const withoutTitle = (error: ErrorObject): ErrorObject =>
  error.keyword === 'pattern' ? { ...error, parentSchema: undefined } : error;

/** Throws if the schema does not compile. */
export function fieldsChecker(schema: JsonObject): (fields: JsonObject) => Finding[] {
  const validate = ajvFor(schema)?.compile(schema);
  if (!validate) throw new RangeError('The fields schema names an unknown draft.');
  return (fields) => {
    if (validate(fields)) return [];
    const findings = findingsOf((validate.errors ?? []).filter(({ keyword }) => keyword !== 'if').map(withoutTitle));
    // findingsOf reads only the first errors, and an empty list would pass the fields.
    return under('/fields', findings.length ? findings : [{ path: '', message: 'must match the schema' }]);
  };
}

export function fieldLabelsOf(schema: JsonObject | undefined): Map<string, string> {
  const properties = Object.entries(isObject(schema?.properties) ? schema.properties : {});
  return new Map(
    properties.map(([name, one]) => [name, (isObject(one) && typeof one.title === 'string' && one.title) || name]),
  );
}
