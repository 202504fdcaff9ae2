import type { Finding } from '../../model/problem.ts';
import { listOf, suggest } from '../../model/schema.ts';
import type { Milestone, RuleSource } from '../../model/table.ts';

/** The names that a rule may use. `covered` is undefined where any field may exist. */
export interface Vocabulary {
  states: readonly string[];
  rows: readonly string[];
  covered: readonly string[] | undefined;
}

const each = <T>(value: T | T[] | undefined, path: string): [T, string][] =>
  listOf(value).map((one, i) => [one, Array.isArray(value) ? `${path}/${i}` : path]);

const unknown = (value: string | string[] | undefined, path: string, known: readonly string[], lack: string) =>
  each(value, path)
    .filter(([name]) => !known.includes(name))
    .map(([name, at]) => ({ path: at, message: `${lack} "${name}"; ${suggest(name, known)}` }));

function milestoneFaults(milestone: Milestone, path: string, known: Vocabulary): Finding[] {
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
export function* ruleFaults(rule: RuleSource, path: string, known: Vocabulary): Generator<Finding> {
  yield* unknown(rule.state, `${path}/state`, known.states, 'no row leads to');
  if (!(rule.onlyAfter ?? rule.onlyThrough ?? rule.notByCreatorAlone ?? rule.frozen)) {
    yield { path, message: 'claims nothing; add "onlyAfter", "onlyThrough", "notByCreatorAlone" or "frozen"' };
  }
  for (const key of ['onlyThrough', 'onlyAfter'] as const) {
    for (const [milestone, at] of each(rule[key], `${path}/${key}`)) yield* milestoneFaults(milestone, at, known);
  }
  if (rule.covers && !(rule.onlyAfter ?? rule.frozen)) {
    yield { path: `${path}/covers`, message: 'has a meaning only with "onlyAfter" or "frozen"; remove it' };
  }
  if (known.covered) yield* unknown(rule.covers, `${path}/covers`, known.covered, 'the fields schema has no');
}
