import type { Finding } from '../../model/problem.ts';
import { listOf } from '../../model/schema.ts';
import type { Milestone, Row, RuleSource, TableSource } from '../../model/table.ts';
import { fieldLabelsOf } from '../table/fields.ts';
import type { Conduct } from '../table/scripts/conduct.ts';
import type { TableScripts } from '../table/scripts/read.ts';
import { frozen, notByCreatorAlone, onlyAfter, onlyThrough } from './claims.ts';
import { editsTo, type EditIn } from './edits.ts';
import { ruleFaults, type Vocabulary } from './rule-faults.ts';
import { shortestBreach, type Claim, type Path } from './search.ts';
import { isStepping, stepsOf } from './steps.ts';

type Head = Partial<Omit<TableSource, 'rows'>>;
type Stated = [claim: Claim, breach: string, fix: string];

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
    yield [
      notByCreatorAlone(states, scriptsAct),
      `its creator alone can bring an item to ${anyOf(states)}`,
      NO_CREATOR,
    ];
  }
  if (rule.frozen) yield [frozen(states, editIn), `an item can be edited once it is in ${anyOf(states)}`, NO_PATH];
}

function vocabularyOf({ fields }: Head, rows: readonly Row[]): Vocabulary {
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
export function checkRules(table: Head, rows: readonly Row[], scripts: TableScripts, conduct: Conduct): Finding[] {
  if (!table.rules) return [];
  const known = vocabularyOf(table, rows);
  const stepsFrom = stepsOf(rows, scripts, conduct);
  const scriptsAct = table.mode === 'privileged' && rows.some((row) => conduct.of(row).raises);
  const advised = new Set<string>();
  return table.rules.flatMap((rule, index) => {
    const path = `/rules/${index}`;
    const faults = [...ruleFaults(rule, path, known)];
    if (faults.length) return faults;
    return [...claimsOf(rule, editsTo(rule.covers, table.protect), scriptsAct)].flatMap(([claim, breach, fix]) => {
      const found = shortestBreach(stepsFrom, claim);
      const ofEdit = found?.findLast(({ note }) => note)?.fix;
      if (!found || (ofEdit && advised.has(ofEdit))) return [];
      if (ofEdit) advised.add(ofEdit);
      return { path, message: `${breach}: ${describePath(found)}; ${ofEdit ?? fix}` };
    });
  });
}
