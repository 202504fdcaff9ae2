import type { AnyNode, Identifier } from 'acorn';
import { hasKey } from '../../../model/keys.ts';
import type { Finding } from '../../../model/problem.ts';
import { DEFAULT_CHOICES, sameChoice } from '../../../model/request.ts';
import { didYouMean, pointerStep, suggest } from '../../../model/schema.ts';
import type { Row, TableSource } from '../../../model/table.ts';
import { GIVEN_NAMES, GIVEN_OBJECTS, RESERVED_NAMES } from '../../scripts.ts';
import { fieldLabelsOf } from '../../table/fields.ts';
import type { TableDraft } from '../draft.ts';
import { chainFrom, keyOf, type Script, type TableScripts } from '../scripts/parse.ts';
import globals from 'globals';

/** A typo in `protect` would leave the real field open. The schema may allow more fields, so only near misses count. */
export function misspeltFields({ fields, protect, keys = [] }: Partial<TableSource>, rows: readonly Row[]): Finding[] {
  const labels = fieldLabelsOf(fields);
  const known = [...labels.keys()];
  const named = [
    ...Object.keys(protect ?? {}).map((field) => ({ field, path: `/protect${pointerStep(field)}` })),
    ...keys.flatMap((key, index) => key.map((field, i) => ({ field, path: `/keys/${index}/${i}` }))),
    ...rows.flatMap(({ edits, index }) => edits.map((field, i) => ({ field, path: `/rows/${index}/edits/${i}` }))),
  ];
  return named.flatMap(({ field, path }) => {
    const fix = labels.has(field) ? undefined : didYouMean(field, known);
    return fix ? { path, message: `the fields schema has no "${field}"; ${fix}` } : [];
  });
}

/** Where no script sets choices of its own, the outcomes are known. */
export function unknownOutcomes(rows: readonly Row[], scripts: string): Finding[] {
  if (/\bchoices\b/.test(scripts)) return [];
  return rows.flatMap(({ outcome, index }) => {
    if (outcome === undefined || DEFAULT_CHOICES.some((choice) => sameChoice(choice, outcome))) return [];
    const message = `no request has the choice "${outcome}"; ${suggest(outcome, DEFAULT_CHOICES)}`;
    return { path: `/rows/${index}/outcome`, message };
  });
}

const NOT_IN_SANDBOX = ['Intl', 'Atomics'];

export const RESTRICTED_NAMES = [
  ...GIVEN_NAMES,
  ...Object.keys(globals.es2025).filter((name) => !NOT_IN_SANDBOX.includes(name)),
];

const PRIVILEGED_NAMES = [
  ...GIVEN_NAMES,
  'store',
  'require',
  ...Object.keys({ ...globals.es2025, ...globals.nodeBuiltin }),
];

// Each finding costs a search for the nearest name, and a pass over its script.
const MAX_FINDINGS = 100;

type Fault = [at: AnyNode, message: string];

/** A schema that allows other fields makes only a near miss suspect, and short names are all near each other. */
function fieldFix(name: string, { fields, protect = {} }: TableDraft['valid']): string | undefined {
  const known = [...fieldLabelsOf(fields).keys()];
  if (known.includes(name) || name in Object.prototype) return undefined;
  if (fields?.additionalProperties === false && !fields.patternProperties) return suggest(name, known);
  return name.length > 4 && !Object.hasOwn(protect, name) ? didYouMean(name, known) : undefined;
}

function keyFault(script: Script, use: Identifier, { valid }: TableDraft): Fault | undefined {
  const known = GIVEN_OBJECTS.get(use.name);
  const { keys } = chainFrom(script, use);
  const [key, keyAt] = keys[0] ?? [undefined, use];
  const [field, fieldAt] = keys[1] ?? [undefined, use];
  if (!known || key === undefined || key in Object.prototype) return undefined;
  if (!known.includes(key)) {
    const isField = known.includes('fields') && fieldLabelsOf(valid.fields).has(key);
    return [keyAt, `${use.name} has no "${key}"; ${isField ? `write ${use.name}.fields.${key}` : suggest(key, known)}`];
  }
  const isOwnItem = use.name === 'item' || use.name === 'previous';
  const fix = isOwnItem && key === 'fields' && field !== undefined && fieldFix(field, valid);
  return fix ? [fieldAt, `the fields schema has no "${field}"; ${fix}`] : undefined;
}

function findFault(script: Script, use: Identifier, { valid: { keys = [] } }: TableDraft): Fault | undefined {
  const call = script.parentOf(use);
  if (use.name !== 'find' || call.type !== 'CallExpression' || call.arguments[0]?.type !== 'ObjectExpression')
    return undefined;
  const names = call.arguments[0].properties.map((one) => one.type === 'Property' && keyOf(one.key, one.computed));
  if (!names.every((name) => typeof name === 'string') || hasKey(keys, names)) return undefined;
  return [use, `the table has no such key; add ${JSON.stringify(names)} to its "keys"`];
}

/** Without `read`, a file has no `invoice`, and a script would take every file for none. */
export function unreadInvoices({ read }: Partial<TableSource>, scripts: string): Finding[] {
  if (read?.includes('invoice') || !/\battachments\b.*\.invoice\b/.test(scripts.replaceAll('fields.invoice', '')))
    return [];
  return [{ path: '/read', message: 'a script reads the invoice in a file; add "read": ["invoice"]' }];
}

function nameFault(script: Script, use: Identifier, known: ReadonlySet<string>): Fault | undefined {
  const parent = script.parentOf(use);
  if (known.has(use.name) || (parent.type === 'UnaryExpression' && parent.operator === 'typeof')) return undefined;
  const fix = PRIVILEGED_NAMES.includes(use.name)
    ? 'only a table with "mode": "privileged" has it'
    : (didYouMean(use.name, [...known, ...script.declared.keys()]) ?? 'declare it, here or in the common script');
  return [use, `unknown name "${use.name}"; ${fix}`];
}

/** Names and keys that would fail, or give undefined, when the script runs. */
export function unknownNames(table: TableDraft, { common, rows }: TableScripts): Finding[] {
  const { valid, intended } = table;
  const hasUnreadCommon = !common && (intended.script ?? intended.scriptFile) !== undefined;
  const seesAllNames = !hasUnreadCommon && (intended.use === undefined || valid.use?.length === 0);
  const given = valid.mode === 'privileged' ? PRIVILEGED_NAMES : RESTRICTED_NAMES;
  const known = new Set([...given, ...(common?.declared.keys() ?? [])]);

  const findings: Finding[] = [];
  for (const script of [common, ...[...rows.values()].flatMap((scripts) => Object.values(scripts))]) {
    if (!script) continue;
    for (const use of script.free) {
      const isOurs = RESERVED_NAMES.includes(use.name) || (seesAllNames && !common?.declared.has(use.name));
      const misuse = isOurs ? (keyFault(script, use, table) ?? findFault(script, use, table)) : undefined;
      const fault = misuse ?? (seesAllNames ? nameFault(script, use, known) : undefined);
      if (fault && findings.push(script.finding(...fault)) === MAX_FINDINGS) return findings;
    }
  }
  return findings;
}
