// Searches all the paths that an item can take through a table for one that breaks a claim.
import type { AnyNode } from 'acorn';
import type { Row, RowEvent } from '../../model/table.ts';
import { MOVING_EVENTS } from '../../model/row.ts';
import { ANYTHING, type ItemPart } from './scripts/item-access.ts';
import { indexRows, rowOf, type RowsFor } from '../table/rows.ts';
import { allOf, type ScriptAnalysis, type ScriptBehaviour } from './scripts/analysis.ts';
import type { MaybeScript, TableScripts } from './scripts/parse.ts';

/** What is certain whenever a row's condition holds. Any other test in it is taken as possibly true. */
interface ConditionFacts {
  verified: boolean;
  byCreator: boolean;
  notByCreator: boolean;
  /** The names that the actor cannot have changed. */
  unchanged: 'all' | string[];
}

/** Writes an expression in a normal form, for the few kinds that `factsOf` recognises. Any other kind gives "?". */
function spell(node: AnyNode, depth = 5): string {
  const inner = (child: AnyNode) => (depth > 0 ? spell(child, depth - 1) : '?');
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'Literal') return /^(?:string|number)$/.test(typeof node.value) ? JSON.stringify(node.value) : '?';
  if (node.type === 'MemberExpression' && !node.computed) return `${inner(node.object)}.${inner(node.property)}`;
  if (node.type === 'CallExpression') return `${inner(node.callee)}(${node.arguments.map(inner).join()})`;
  if (node.type === 'UnaryExpression') return `(${node.operator} ${inner(node.argument)})`;
  if (node.type !== 'BinaryExpression' || !/^[=!]==?$/.test(node.operator)) return '?';
  return `(${[inner(node.left), inner(node.right)].sort().join(` ${node.operator.slice(0, 2)} `)})`;
}

/** The tests that `&&` joins at the top of a condition. No script can hide `item` or `event` from them. */
function testsIn(condition: MaybeScript): string[] {
  const [statement] = condition?.program.body ?? [];
  // The parser was given "0," in front, so the value is the last of a sequence.
  const isSequence = statement?.type === 'ExpressionStatement' && statement.expression.type === 'SequenceExpression';
  const tests: AnyNode[] =
    isSequence && 'expressions' in statement.expression ? statement.expression.expressions.slice(-1) : [];
  for (const test of tests) {
    if (test.type === 'LogicalExpression' && test.operator === '&&') tests.push(test.left, test.right);
  }
  return tests.map((test) => spell(test));
}

const EXCLUDES = /^\(! event\.changed\.includes\(("(?:[^"\\]|\\.)*")\)\)$/;

export function factsOf(condition: MaybeScript): ConditionFacts {
  const tests = testsIn(condition);
  const changesNothing = tests.includes('(0 == event.changed.length)') || tests.includes('(! event.changed.length)');
  const excluded = tests.flatMap((test) => EXCLUDES.exec(test)?.[1] ?? []);
  return {
    verified: tests.includes('event.verified'),
    byCreator: tests.includes('(event.actor == item.createdBy)'),
    notByCreator: tests.includes('(event.actor != item.createdBy)'),
    unchanged: changesNothing ? 'all' : excluded.map((name) => JSON.parse(name) as string),
  };
}

/** One row firing in one state. */
export interface ProofStep {
  row: Row;
  /** Null on create. */
  from: string | null;
  to: string;
  facts: ConditionFacts;
  /** What its action, its exit rows and its entry rows may do. */
  behaviours: ScriptBehaviour[];
}

/** A delete ends the item, and so leads nowhere. */
export const isStepping = ({ event }: Row): boolean => event === 'onCreate' || MOVING_EVENTS.includes(event);

/** An answer sets a task's fields whether or not a row takes it. This stands for that in a path. */
export const TASK_ANSWER = rowOf({ name: "a task's answer" }, 'onReceive', -1);

function memoized<K, V>(make: (key: K) => V): (key: K) => V {
  const made = new Map<K, V>();
  return (key) => made.getOrInsertComputed(key, make);
}

type StepsFrom = (state: string | null) => readonly ProofStep[];

/** All that may happen in each state. Every row can fire, even below one that always would, unless `by` is empty. */
export function stepsOf(
  rows: readonly Row[],
  scripts: TableScripts,
  analysis: ScriptAnalysis,
  hasTasks: boolean,
): StepsFrom {
  const rowsFor: RowsFor = indexRows(rows);
  const behaviourOn = (event: RowEvent) =>
    memoized((state: string) => allOf(rowsFor(event, state).map((row) => analysis.of(row))));
  const [onExit, onEnter] = [behaviourOn('onExit'), behaviourOn('onEnter')];
  const facts = memoized((row: Row) => factsOf(scripts.rows.get(row)?.condition));

  function stepOf(row: Row, from: string | null): ProofStep | [] {
    const to = row.newState ?? from;
    if (to === null || row.by?.length === 0) return [];
    const around = row.newState === undefined ? [] : from === null ? [onEnter(to)] : [onExit(from), onEnter(to)];
    return { row, from, to, facts: facts(row), behaviours: [analysis.of(row), ...around] };
  }

  const byRows: StepsFrom = memoized((state) => {
    const events: RowEvent[] = state === null ? ['onCreate'] : MOVING_EVENTS;
    return events.flatMap((event) => rowsFor(event, state)).flatMap((row) => stepOf(row, state));
  });
  if (!hasTasks) return byRows;

  const fillable = new Map<string | null, Set<ItemPart>>([[null, new Set()]]);
  for (const state of fillable.keys()) {
    for (const { to, behaviours } of byRows(state)) {
      const fields = fillable.getOrInsertComputed(to, () => new Set());
      for (const ask of behaviours.flatMap(({ asks }) => asks))
        for (const one of ask.fields ?? ([ANYTHING] as const)) fields.add(one);
    }
  }
  return memoized((state) => {
    const writes = [...(fillable.get(state) ?? [])];
    if (state === null || writes.length === 0) return byRows(state);
    const answer = { row: TASK_ANSWER, from: state, to: state, facts: factsOf(undefined) };
    return [...byRows(state), { ...answer, behaviours: [allOf([{ writes }])] }];
  });
}

/** What a step means for a claim. */
interface StepResult {
  /** All that the claim must remember of the path so far. It takes few values. */
  memory: string;
  broken: boolean;
  /** Why the step matters, for the author. */
  note?: string;
  /** How to mend the step, if it is to blame. */
  fix?: string;
}

/** Judges a step, given the memory that the one before it left, or '' on create. Undefined: it does not happen. */
export type Claim = (memory: string, step: ProofStep) => StepResult | undefined;

export type Path = ({ step: ProofStep } & StepResult)[];

/** The last step of a path, which links back to the step before it. */
type SearchNode = Path[number] & { before: SearchNode | undefined };

function pathOf(last: SearchNode): Path {
  const path: Path = [];
  for (let node: SearchNode | undefined = last; node; node = node.before) path.push(node);
  return path.reverse();
}

/** A breadth-first search of every state with every memory, so no path is missed and none is shorter. */
export function shortestViolation(stepsFrom: StepsFrom, claim: Claim): Path | undefined {
  const seen = new Map<string, Set<string>>();
  const queue: (SearchNode | undefined)[] = [undefined];
  for (const before of queue) {
    for (const step of stepsFrom(before?.step.to ?? null)) {
      const result = claim(before?.memory ?? '', step);
      if (!result) continue;
      if (result.broken) return pathOf({ ...result, step, before });
      const states = seen.getOrInsertComputed(result.memory, () => new Set());
      if (states.has(step.to)) continue;
      states.add(step.to);
      queue.push({ ...result, step, before });
    }
  }
  return undefined;
}
