// Proves the `rules` of a table. Each rule becomes claims, and `proof.ts` searches for a path that breaks one.
import type { Finding } from '../../model/problem.ts';
import { sameChoice } from '../../model/request.ts';
import { listOf, suggest } from '../../model/schema.ts';
import type { Milestone, Row, RuleSource, TableSource } from '../../model/table.ts';
import { fieldLabelsOf } from '../table/fields.ts';
import { nameRowWithin, namesFieldsOption } from '../table/rows.ts';
import { withPaths } from './draft.ts';
import { isStepping, shortestViolation, stepsOf, TASK_ANSWER, type Claim, type Path, type ProofStep } from './proof.ts';
import type { ScriptAnalysis } from './scripts/analysis.ts';
import { ANYTHING } from './scripts/item-access.ts';
import type { TableScripts } from './scripts/parse.ts';

/** Says how a step may change what a rule covers, if it may, and how to stop that. */
type EditIn = (step: ProofStep) => { note: string; fix: string } | undefined;

const OR_COVER_LESS = `or list in the rule's "covers" only the fields that matter`;

function editsTo(covers: readonly string[] | undefined, protect: TableSource['protect'] = {}): EditIn {
  const open = covers?.filter((name) => !(Object.hasOwn(protect, name) && protect[name]?.length === 0));

  // Neither `manual` nor `edits` helps: a transition carries fields, and `edits` does not bind an administrator.
  function byActor({ row, facts: { unchanged } }: ProofStep): ReturnType<EditIn> {
    if (row.event !== 'onChange' || unchanged === 'all') return undefined;
    const name = open ? open.find((one) => !unchanged.includes(one)) : 'the item';
    if (name === undefined) return undefined;
    const fix = `add "event.changed.length === 0" to the condition of ${nameRowWithin(row)}, ${OR_COVER_LESS}`;
    return { note: `whoever fires it can edit ${name}`, fix };
  }

  function byScript({ row, behaviours }: ProofStep): ReturnType<EditIn> {
    for (const { writes } of behaviours) {
      const target = writes.find((one) => one === ANYTHING || !covers || covers.includes(one));
      if (target === undefined) continue;
      const what = target === ANYTHING ? 'any field' : target;
      if (row === TASK_ANSWER) return { note: `it may set ${what}`, fix: `ask for that earlier, ${OR_COVER_LESS}` };
      const fix = `take that change out of the scripts that run with ${nameRowWithin(row)}, ${OR_COVER_LESS}`;
      return { note: `its scripts may change ${what}`, fix };
    }
    return undefined;
  }

  return (step) => byActor(step) ?? byScript(step);
}

const enters = ({ row: { newState } }: ProofStep, states: readonly string[]) =>
  newState !== undefined && states.includes(newState);

/** A row without `outcome` may fire on any mail, whatever its condition says, so it never counts as taking one. */
function passes({ row, from }: ProofStep, milestone: Milestone): boolean {
  if (milestone.state !== undefined) return row.newState === milestone.state;
  if (milestone.outcome === undefined) return row.label === milestone.row;
  const isThere = from !== null && listOf(milestone.in).includes(from);
  return isThere && row.outcome !== undefined && sameChoice(row.outcome, milestone.outcome);
}

export const onlyThrough =
  (states: readonly string[], milestones: readonly Milestone[]): Claim =>
  (_, step) =>
    milestones.some((one) => passes(step, one)) ? undefined : { memory: '', broken: enters(step, states) };

const DECIDED_AGAIN = { note: 'it is decided again' };

/** A milestone lapses with an edit, and an outcome also when it is sought again. */
export function onlyAfter(states: readonly string[], milestones: readonly Milestone[], editIn: EditIn): Claim {
  const deciding = milestones.flatMap((one) => listOf(one.in));
  return (memory, step) => {
    const passed = milestones.filter((one) => passes(step, one));
    if (memory === '' && passed.length === 0) return { memory, broken: enters(step, states) };
    // Scripts run after the answer that they follow, but are part of the row or the entry that runs them.
    const isFresh = passed.some(({ outcome }) => outcome === undefined);
    const lapse = isFresh ? undefined : (editIn(step) ?? (enters(step, deciding) ? DECIDED_AGAIN : undefined));
    return lapse ? { memory: '', broken: enters(step, states), ...lapse } : { memory: 'passed', broken: false };
  };
}

export const frozen =
  (states: readonly string[], editIn: EditIn): Claim =>
  (memory, step) => {
    const edit = memory === 'reached' ? editIn(step) : undefined;
    return { memory: enters(step, states) ? 'reached' : memory, broken: edit !== undefined, ...edit };
  };

const isVerified = ({ row, facts }: ProofStep) => row.event === 'onChange' || row.by !== undefined || facts.verified;

/** Why a creator can cause this step, if they can. They may hold any role, and be at any address in `by`. */
function creatorsWay(step: ProofStep, isNamed: boolean, mayAnswer: boolean): string | undefined {
  const { row, facts } = step;
  if (row.event === 'onCreate') return '';
  if (row.event === 'onTimer') return 'it needs only time';
  if (row.event === 'onResult') return 'it needs only the answer to a call';
  if (row.event === 'onChild' || row.event === 'onParent') return 'the creator may be who changed its relative';
  if (row.outcome !== undefined && !mayAnswer) return undefined;
  if (facts.notByCreator) {
    if (!isVerified(step)) return 'unverified mail has no actor, and so passes its condition';
    return isNamed ? undefined : 'item.createdBy may not be who submitted it';
  }
  if (row.outcome !== undefined) return 'an ask has "self", or options that are not spelt out';
  if (row.by) return row.by.includes('creator') ? 'it is for the creator' : `the creator may be ${row.by[0]}`;
  return row.event === 'onChange' ? 'it has no "by"' : 'mail in the thread fires it';
}

/** `scriptsAct`: the table's scripts raise events in another name, so a test of the actor keeps nobody out. */
export const notByCreatorAlone =
  (states: readonly string[], scriptsAct: boolean): Claim =>
  (memory, step) => {
    // Unverified mail has no creator, and an agent names another, so `item.createdBy` is not always the submitter.
    const isNamed = step.from === null ? isVerified(step) && step.facts.byCreator : memory.includes('named');
    const isOpen = memory.includes('self');
    const facts = scriptsAct && step.row.event === 'onChange' ? { ...step.facts, notByCreator: false } : step.facts;
    const note = creatorsWay({ ...step, facts }, isNamed, isOpen);
    if (note === undefined) return undefined;
    // Leaving a state closes its request.
    const mayAnswer =
      (isOpen && step.row.newState === undefined) || step.behaviours.some(({ asks }) => asks.some(({ self }) => self));
    return { memory: `${isNamed ? 'named' : ''} ${mayAnswer ? 'self' : ''}`, broken: enters(step, states), note };
  };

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
  const stepsFrom = stepsOf(rows, scripts, analysis, namesFieldsOption(table.script, rows));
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
