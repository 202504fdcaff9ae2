import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { closest, distance } from 'fastest-levenshtein';
import { Type, type Static, type TObjectOptions, type TProperties, type TSchema } from 'typebox';
import { ADDRESS_PATTERN, MAX_ADDRESS_LENGTH } from './address.ts';
import { storableText, type JsonObject } from './json.ts';
import type { Finding } from './problem.ts';

/** An object in which an unknown key is an error. */
export const Strict = <P extends TProperties>(properties: P, options?: TObjectOptions) =>
  Type.Object(properties, { additionalProperties: false, ...options });

/** An object whose keys are all optional, and in which an unknown key is an error. */
export const Options = <P extends TProperties>(properties: P, options?: TObjectOptions) =>
  Type.Partial(Type.Object(properties), { additionalProperties: false, ...options });

export const Nullable = <T extends TSchema>(schema: T) => Type.Union([schema, Type.Null()]);

export const OneOrMany = <T extends TSchema>(schema: T, options?: { description: string }) =>
  Type.Union([schema, Type.Array(schema)], options);

export const listOf = <T>(value: T | T[] | undefined): T[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value];

/** A string that matches a pattern. The title completes "must be …" in a finding. */
export const StringMatching = (title: string, pattern: string, maxLength = MAX_ADDRESS_LENGTH) =>
  Type.String({ title, pattern: `^(?:${pattern})$`, maxLength });

export const ROLE_PATTERN = '[\\p{L}\\p{N}_.-]+(?: [\\p{L}\\p{N}_.-]+)*';

export const Address = StringMatching('a mail address', ADDRESS_PATTERN);
const NAME_PATTERN = '[a-z0-9][a-z0-9_-]*';
const PRINCIPAL_PATTERN = `anyone|creator|role:${ROLE_PATTERN}|${ADDRESS_PATTERN}`;
export const Principal = StringMatching('an address, "role:NAME", "creator" or "anyone"', PRINCIPAL_PATTERN);
/** Where an item may also come by `moveTo` or `copyTo`. */
export const PrincipalOrFolder = StringMatching(
  'an address, "role:NAME", "folder:NAME", "creator" or "anyone"',
  `${PRINCIPAL_PATTERN}|folder:${NAME_PATTERN}`,
);
export const Name = StringMatching('a name of lower-case letters, digits, "-" and "_"', NAME_PATTERN, 37);
export const ID_PATTERN = '[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}';
export const Id = StringMatching('an id', ID_PATTERN);
export const AnyObject = Type.Unsafe<JsonObject>({ type: 'object' });

export function didYouMean(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0 || word.length > 100) return undefined;
  const folded = known.map((one) => one.toLowerCase());
  const nearest = closest(word.toLowerCase(), folded);
  const isNear = distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 3);
  return isNear ? `did you mean "${known[folded.indexOf(nearest)]}"?` : undefined;
}

/** The likely fix for a word that is not among the known ones. */
export const suggest = (word: string, known: readonly string[]): string =>
  didYouMean(word, known) ?? (known.length ? `use one of: ${known.slice(0, 30).join(', ')}` : 'remove it');

export const pointerStep = (key: string | number): string =>
  `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;

const wordFor = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function findingOf({ keyword, instancePath: path, params, parentSchema, data, message }: ErrorObject): Finding {
  const shown = () => storableText(JSON.stringify(data)?.slice(0, 80) ?? '');
  if (keyword === 'additionalProperties') {
    const key = String(params.additionalProperty);
    const known = Object.keys(parentSchema?.properties ?? {});
    return { path: path + pointerStep(key), message: `unknown key "${key}"; ${suggest(key, known)}` };
  }
  if (keyword === 'required') return { path: path + pointerStep(params.missingProperty), message: 'is required' };
  if (keyword === 'enum') {
    return { path, message: `cannot be ${shown()}; ${suggest(wordFor(data), params.allowedValues.map(wordFor))}` };
  }
  if (keyword === 'pattern' && parentSchema?.title) {
    return { path, message: `must be ${parentSchema.title}, not ${shown()}` };
  }
  return { path, message: message ?? 'is not valid' };
}

/** ajv's errors in plain words. Of a union's branches, only those that fit the value's type are reported. */
export function findingsOf(errors: readonly ErrorObject[]): Finding[] {
  const few = errors.slice(0, 200);
  const isBranchType = (error: ErrorObject) => error.keyword === 'type' && /\/anyOf\/\d+\/type$/.test(error.schemaPath);
  const findings = few.filter((error) => error.keyword !== 'anyOf' && !isBranchType(error)).map(findingOf);
  for (const { instancePath: path } of few.filter((error) => error.keyword === 'anyOf')) {
    if (findings.some((found) => `${found.path}/`.startsWith(`${path}/`))) continue;
    const types = few.filter((error) => isBranchType(error) && error.instancePath === path);
    findings.push({ path, message: `must be ${[...new Set(types.map((error) => error.params.type))].join(' or ')}` });
  }
  return findings;
}

export const describeFindings = (findings: readonly Finding[]): string =>
  findings
    .slice(0, 5)
    .map(({ path, message }) => `${path} ${message}`.trim())
    .join('; ');

const AJV_OPTIONS = { verbose: true, strict: false, validateSchema: false, validateFormats: false };
const untilFirstError = new Ajv(AJV_OPTIONS);
const forAllErrors = new Ajv({ ...AJV_OPTIONS, allErrors: true });

/** An error takes a hundred times the memory of its cause, so only a small value is searched for all of them. */
const MAX_PARTS_SEARCHED = 4000;

function hasFewParts(whole: unknown): boolean {
  const parts = [whole];
  for (const part of parts) {
    if (typeof part !== 'object' || part === null) continue;
    for (const inner of Array.isArray(part) ? part : Object.values(part)) {
      if (parts.push(inner) > MAX_PARTS_SEARCHED) return false;
    }
  }
  return true;
}

export type Checked<T> = { value: T; findings?: undefined } | { value?: undefined; findings: Finding[] };

/** Checks values against one of our own schemas. It compiles on first use, which keeps the start quick. */
export function checker<T extends TSchema>(schema: T): (value: unknown) => Checked<Static<T>> {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= untilFirstError.compile(schema);
    if (validate(value)) return { value: value as Static<T> };
    const explain = hasFewParts(value) ? forAllErrors.compile(schema) : validate;
    explain(value);
    return { findings: findingsOf(explain.errors ?? []) };
  };
}
