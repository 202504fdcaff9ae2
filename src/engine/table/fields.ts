import { Ajv, str, type ErrorObject, type FuncKeywordDefinition, type Options } from 'ajv';
import formats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Type, type Static } from 'typebox';
import { isObject, type JsonObject } from '../../model/json.ts';
import type { Finding } from '../../model/problem.ts';
import { findingsOf, Name, Strict } from '../../model/schema.ts';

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
  passContext: true,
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

/** A value that must be in a column of a list, by the keyword `choicesFrom`. */
export interface ListChoice extends ChoiceSource {
  value: string | number;
  path: string;
}

export const ChoiceSourceSchema = Strict({ list: Name, column: Type.String(), label: Type.Optional(Type.String()) });
export type ChoiceSource = Static<typeof ChoiceSourceSchema>;

// It only collects the values. Whether they are checked depends on whether they are new.
const CHOICES_FROM: FuncKeywordDefinition = {
  keyword: 'choicesFrom',
  type: ['string', 'number'],
  errors: false,
  metaSchema: ChoiceSourceSchema,
  validate(
    this: ListChoice[],
    source: ChoiceSource,
    value: string | number,
    _schema,
    where?: { instancePath: string },
  ) {
    this.push({ ...source, value, path: `/fields${where?.instancePath}` });
    return true;
  },
};

/** An ajv of its own for the draft that `$schema` names (default: 07), so that no `$id` is shared between tables. */
export function ajvFor({ $schema }: JsonObject): Ajv | undefined {
  const Draft = typeof $schema === 'string' ? DRAFTS.get($schema.replace(/^https?:\/\/|#$/g, '')) : Ajv;
  return (
    Draft && formats.default(new Draft(OPTIONS)).removeKeyword('multipleOf').addVocabulary([MULTIPLE_OF, CHOICES_FROM])
  );
}

export const under = (prefix: string, findings: readonly Finding[]): Finding[] =>
  findings.map(({ path, message }) => ({ path: prefix + path, message }));

// In a table's schema, a title is a label and does not describe the pattern.
const withoutTitle = (error: ErrorObject): ErrorObject =>
  error.keyword === 'pattern' ? { ...error, parentSchema: undefined } : error;

export interface CheckedFields {
  findings: Finding[];
  choices: ListChoice[];
}

/** Throws if the schema does not compile. */
export function fieldsChecker(schema: JsonObject): (fields: JsonObject) => CheckedFields {
  const validate = ajvFor(schema)?.compile(schema);
  if (!validate) throw new RangeError('The fields schema names an unknown draft.');
  return (fields) => {
    const choices: ListChoice[] = [];
    if (validate.call(choices, fields)) return { findings: [], choices };
    const findings = findingsOf((validate.errors ?? []).filter(({ keyword }) => keyword !== 'if').map(withoutTitle));
    // findingsOf reads only the first errors, and an empty list would pass the fields.
    if (findings.length === 0) findings.push({ path: '', message: 'must match the schema' });
    return { findings: under('/fields', findings), choices };
  };
}

export function fieldLabelsOf(schema: JsonObject | undefined): Map<string, string> {
  const properties = Object.entries(isObject(schema?.properties) ? schema.properties : {});
  return new Map(
    properties.map(([name, one]) => [name, (isObject(one) && typeof one.title === 'string' && one.title) || name]),
  );
}
