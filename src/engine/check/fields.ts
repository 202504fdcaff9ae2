import { MissingRefError, type Ajv } from 'ajv';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';
import { messageOf, type Finding } from '../../model/problem.ts';
import { didYouMean, findingsOf, pointerStep, suggest } from '../../model/schema.ts';
import { ajvFor, fieldsChecker, under } from '../table/fields.ts';

type Subschema = [schema: JsonObject, path: string];

const HOLDS_SCHEMAS = new Set([
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'contentSchema',
  'items',
  'prefixItems',
  'additionalItems',
  'unevaluatedItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
]);
const HOLDS_NAMED_SCHEMAS = new Set([
  'properties',
  'patternProperties',
  'dependencies',
  'dependentSchemas',
  'definitions',
  '$defs',
]);
const LATER_KEYWORDS = new Set([
  'prefixItems',
  'unevaluatedItems',
  'minContains',
  'maxContains',
  'unevaluatedProperties',
  'dependentRequired',
  'dependentSchemas',
]);
// These keywords are ajv's own. With "$async", a check gives a promise, which would be taken for success.
const NOT_JSON_SCHEMA = ['$async', 'id'];
const LATEST_DRAFT = 'https://json-schema.org/draft/2020-12/schema';

function* subschemas(schema: Json | undefined, path: string): Generator<Subschema> {
  if (!isObject(schema)) return;
  yield [schema, path];
  for (const [keyword, value] of Object.entries(schema)) {
    const here = path + pointerStep(keyword);
    if (HOLDS_SCHEMAS.has(keyword) && !Array.isArray(value)) yield* subschemas(value, here);
    else if (HOLDS_SCHEMAS.has(keyword) || HOLDS_NAMED_SCHEMAS.has(keyword)) {
      for (const [key, one] of Object.entries(isObject(value) || Array.isArray(value) ? value : {})) {
        yield* subschemas(one, here + pointerStep(key));
      }
    }
  }
}

function keywordFix(keyword: string, known: string[]): string {
  if (LATER_KEYWORDS.has(keyword)) return `it needs "$schema": "${LATEST_DRAFT}"`;
  return didYouMean(keyword, known) ?? 'put a field under "properties", and start a key of your own with "x-"';
}

function* patternFindings(pattern: string, path: string): Generator<Finding> {
  try {
    RegExp(pattern, 'u');
  } catch (error) {
    yield { path, message: `${messageOf(error)}; write a JavaScript pattern that is valid with the "u" flag` };
  }
}

/** What JSON Schema lets pass in silence, though the author surely meant a rule by it. */
function* silentMistakes([schema, path]: Subschema, keywords: string[], formats: string[]): Generator<Finding> {
  for (const key of Object.keys(schema)) {
    if (keywords.includes(key) || key.startsWith('x-')) continue;
    yield { path: path + pointerStep(key), message: `unknown keyword "${key}"; ${keywordFix(key, keywords)}` };
  }
  const { format, pattern, patternProperties, $ref } = schema;
  if (typeof format === 'string' && !formats.includes(format)) {
    yield { path: `${path}/format`, message: `unknown format "${format}"; ${suggest(format, formats)}` };
  }
  if (typeof $ref === 'string' && !$ref.startsWith('#')) {
    yield { path: `${path}/$ref`, message: 'must start with "#"; copy the other schema under "$defs"' };
  }
  if (typeof pattern === 'string') yield* patternFindings(pattern, `${path}/pattern`);
  for (const key of Object.keys(isObject(patternProperties) ? patternProperties : {})) {
    yield* patternFindings(key, `${path}/patternProperties${pointerStep(key)}`);
  }
}

/** Checks against the meta-schema, with one finding for each place, since its unions report one value several times. */
function metaFindings(ajv: Ajv, { $schema: _draft, ...schema }: JsonObject): Finding[] {
  if (ajv.validateSchema(schema) === true) return [];
  const findings = findingsOf(ajv.errors ?? []);
  return findings.filter(({ path }, i) => findings.findIndex((other) => other.path === path) === i);
}

function trialFindings(schema: JsonObject, parts: Subschema[]): Finding[] {
  try {
    fieldsChecker(schema)({});
    return [];
  } catch (error) {
    const missing = error instanceof MissingRefError ? error.missingRef : '';
    const part = parts.find(([{ $ref }]) => typeof $ref === 'string' && missing.endsWith($ref));
    if (part) return [{ path: `${part[1]}/$ref`, message: 'points at nothing; name a part of this schema' }];
    return [{ path: '', message: `cannot be used: ${messageOf(error)}; correct the schema` }];
  }
}

export function checkFieldsSchema(schema: JsonObject): Finding[] {
  const ajv = ajvFor(schema);
  if (!ajv || (schema.$schema !== undefined && typeof schema.$schema !== 'string')) {
    return [{ path: '/fields/$schema', message: `names no known draft; remove it for 07, or use "${LATEST_DRAFT}"` }];
  }
  const keywords = [...Object.keys(ajv.RULES.keywords), '$anchor'].filter((key) => !NOT_JSON_SCHEMA.includes(key));
  const formats = Object.keys(ajv.formats);
  const parts = [...subschemas(schema, '')];
  const findings = [
    ...parts.flatMap((part) => [...silentMistakes(part, keywords, formats)]),
    ...metaFindings(ajv, schema),
  ];
  return under('/fields', findings.length ? findings : trialFindings(schema, parts));
}
