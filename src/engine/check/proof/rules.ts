import type { Finding } from '../../../model/problem.ts';
import { listOf, suggest } from '../../../model/schema.ts';
import type { Milestone, Row, RuleSource, TableSource } from '../../../model/table.ts';
import { fieldLabelsOf } from '../../table/fields.ts';
import { withPaths } from '../draft.ts';
import type { ScriptAnalysis } from '../scripts/analysis.ts';
import type { TableScripts } from '../scripts/parse.ts';
import { editsTo, frozen, notByCreatorAlone, onlyAfter, onlyThrough, type EditIn } from './claims.ts';
import { isStepping, shortestViolation, stepsOf, type Claim, type Path } from './search.ts';

/** The names that a rule may use. `covered` is undefined where any field may exist. */
interface KnownNames {
  states: readonly string[];
  rows: readonly string[];
  covered: readonly string[] | undefined;
}

const unknown = (value: string | string[] | undefined, path: string, known: readonly string[], lack: string) =>
  withPaths(value, path)
    .filter(([name]) => !known.includes(name))
    .map(([name, at]) => ({ path: at, message: `${lack} "${name}"; ${suggest(name, known)}` }));

function milestoneFaults(milestone: Milestone, path: string, known: KnownNames): Finding[] {
  if (!['in,outcome', 'state', 'row'].includes(Object.keys(milestone).sort().join())) {
    return [{ path, message: 'must name one thing; write { "outcome", "in" }, { "state" } or { "row" }' }];
  }
  return [
    ...unknown(milestone.in, `${path}/in`, known.states, 'no row leads to'),
    ...unknown(milestone.state, `${path}/state`, known.states, 'no row leads to'),
    ...unknown(milestone.row, `${path}/row`, known.rows, 'no row that an event can choose is named'),
  ];
}

/** A rule about a misspelt state or field would hold, and protect nothing. */
function* ruleFaults(rule: RuleSource, path: string, known: KnownNames): Generator<Finding> {
  yield* unknown(rule.state, `${path}/state`, known.states, 'no row leads to');
  if (!(rule.onlyAfter ?? rule.onlyThrough ?? rule.notByCreatorAlone ?? rule.frozen)) {
    yield { path, message: 'claims nothing; add "onlyAfter", "onlyThrough", "notByCreatorAlone" or "frozen"' };
  }
  for (const key of ['onlyThrough', 'onlyAfter'] as const) {
    for (const [milestone, at] of withPaths(rule[key], `${path}/${key}`)) yield* milestoneFaults(milestone, at, known);
  }
  if (rule.covers && !(rule.onlyAfter ?? rule.frozen)) {
    yield { path: `${path}/covers`, message: 'has a meaning only with "onlyAfter" or "frozen"; remove it' };
  }
  if (known.covered) yield* unknown(rule.covers, `${path}/covers`, known.covered, 'the fields schema has no');
}

type Head = Partial<Omit<TableSource, 'rows'>>;
type Stated = [claim: Claim, violation: string, fix: string];

const NO_PATH = 'change a row so that this path cannot be taken, or change the rule';
const NO_CREATOR = 'let an outcome decide, or add "event.actor !== item.createdBy" to a condition';

const anyOf = (names: string | string[] | undefined) => `"${listOf(names).join('" or "')}"`;

function describeMilestone({ outcome, in: states, state, row }: Milestone): string {
  if (outcome !== undefined) return `the outcome "${outcome}" in ${anyOf(states)}`;
  return state === undefined ? `the row "${row}"` : `the state "${state}"`;
}

const describePath = (path: Path): string =>
  path.map(({ step: { row, to }, note }) => `${row.label}${note ? ` (${note})` : ''} → ${to}`).join(', ');

function* claimsOf(rule: RuleSource, editIn: EditIn, scriptsAct: boolean): Generator<Stated> {
  const states = listOf(rule.state);
  const without = (milestones: Milestone[]) =>
    `an item can reach ${anyOf(states)} without ${milestones.map(describeMilestone).join(' or ')}`;
  const [through, after] = [listOf(rule.onlyThrough), listOf(rule.onlyAfter)];
  if (through.length) yield [onlyThrough(states, through), without(through), NO_PATH];
  if (after.length) yield [onlyAfter(states, after, editIn), `${without(after)} since its last edit`, NO_PATH];
  if (rule.notByCreatorAlone) {
    const violation = `its creator alone can bring an item to ${anyOf(states)}`;
    yield [notByCreatorAlone(states, scriptsAct), violation, NO_CREATOR];
  }
  if (rule.frozen) yield [frozen(states, editIn), `an item can be edited once it is in ${anyOf(states)}`, NO_PATH];
}

function knownNamesOf({ fields }: Head, rows: readonly Row[]): KnownNames {
  const named = [...fieldLabelsOf(fields).keys()];
  return {
    states: [...new Set(rows.flatMap(({ newState }) => newState ?? []))],
    rows: [...new Set(rows.filter(isStepping).map(({ label }) => label))],
    covered: named.length ? ['subject', 'text', 'attachments', ...named] : undefined,
  };
}

/**
 * Proves the rules of a table that has no other errors. Each claim that fails comes with a shortest path. An edit
 * that breaks several claims is reported once.
 */
export function checkRules(
  table: Head,
  rows: readonly Row[],
  scripts: TableScripts,
  analysis: ScriptAnalysis,
): Finding[] {
  if (!table.rules) return [];
  const known = knownNamesOf(table, rows);
  const stepsFrom = stepsOf(rows, scripts, analysis);
  const scriptsAct = table.mode === 'privileged' && rows.some((row) => analysis.of(row).raises);
  const advised = new Set<string>();
  return table.rules.flatMap((rule, index) => {
    const path = `/rules/${index}`;
    const faults = [...ruleFaults(rule, path, known)];
    if (faults.length) return faults;
    return [...claimsOf(rule, editsTo(rule.covers, table.protect), scriptsAct)].flatMap(([claim, violation, fix]) => {
      const found = shortestViolation(stepsFrom, claim);
      const ofEdit = found?.findLast(({ note }) => note)?.fix;
      if (!found || (ofEdit && advised.has(ofEdit))) return [];
      if (ofEdit) advised.add(ofEdit);
      return { path, message: `${violation}: ${describePath(found)}; ${ofEdit ?? fix}` };
    });
  });
}
