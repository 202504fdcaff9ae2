// Edits that a table allows, and that cannot have the effect which its author expects.
import type { Finding } from '../../../model/problem.ts';
import { MOVING_EVENTS } from '../../../model/row.ts';
import type { Row, TableSource } from '../../../model/table.ts';
import { areAlternatives, changesState, nameRowWithin, renewingRows, type RowsFor } from '../../table/rows.ts';
import { atRow } from '../draft.ts';
import type { Move, StateGraph } from '../graph.ts';
import { factsOf } from '../proof.ts';
import type { ScriptAnalysis } from '../scripts/analysis.ts';
import { ANYTHING, type ItemPart } from '../scripts/item-access.ts';
import type { TableScripts } from '../scripts/parse.ts';
import { isForOthers } from './approvals.ts';

interface ReadTable {
  rows: readonly Row[];
  head: Partial<Pick<TableSource, 'final' | 'protect'>>;
  graph: StateGraph;
  rowsFor: RowsFor;
  scripts: TableScripts;
  analysis: ScriptAnalysis;
}

/** Each case takes a pass over the table. In a table of thousands of rows, only the first cases are looked at. */
const MAX_ROW_VISITS = 200_000;

const withinLimit = <T>(cases: IteratorObject<T>, { rows }: ReadTable) => cases.take(MAX_ROW_VISITS / rows.length);

/** Where a request that this row opens is answered. */
function answeredIn(row: Row, graph: StateGraph): readonly string[] {
  if (row.newState !== undefined) return [row.newState];
  const states = graph.statesOf(row);
  if (row.event !== 'onExit') return states;
  return graph.moves
    .filter((move) => graph.statesOf(move).some((one) => states.includes(one)))
    .map((move) => move.newState);
}

/** A privileged script must not run twice, so nothing can tell what it would ask about the edited item. */
export function* unrenewableEdits({ rows, graph, rowsFor, scripts, analysis }: ReadTable): Generator<Finding> {
  const askerIn = new Map<string, Row>();
  for (const row of rows.filter((one) => analysis.of(one).asks.length > 0)) {
    for (const state of answeredIn(row, graph)) askerIn.set(state, row);
  }
  const warned = new Set<Row>();
  for (const [state, asker] of askerIn) {
    for (const row of renewingRows(rowsFor, state)) {
      const { asks, writes } = analysis.of(row);
      const takesEdit = row.event === 'onChange' && factsOf(scripts.rows.get(row)?.condition).unchanged !== 'all';
      const edits = writes.length > 0 || (takesEdit && (!row.manual || row.edits.length > 0));
      if (!edits || asks.length > 0 || warned.has(row)) continue;
      warned.add(row);
      const fault = `a change to what the request in "${state}" covers will be refused`;
      const cause = `${nameRowWithin(asker)} is privileged and cannot be run again to renew it`;
      yield atRow(row, `${fault}, since ${cause}; ask in this row, or give it a "newState"`);
    }
  }
}

/** Rows among which conditions choose, and which do not all lead to the same state. */
function* forksOf({ rows, rowsFor, graph }: ReadTable): Generator<Row[]> {
  const seen = new Set<Row>();
  for (const row of rows) {
    if (seen.has(row) || row.condition === undefined || row.newState === undefined) continue;
    const states = row.event === 'onCreate' ? [null] : graph.statesOf(row);
    const near = states.flatMap((state) => rowsFor(row.event, state));
    const alternatives = [...new Set(near)].filter((one) => areAlternatives(one, row));
    for (const alternative of alternatives) seen.add(alternative);
    // An outcome that leaves the item where it is has chosen a route too, but a plain edit has not.
    const ends = alternatives.filter((one) => one.newState !== undefined || one.event !== 'onChange');
    if (new Set(ends.map(({ newState }) => newState)).size > 1) yield alternatives;
  }
}

/** What these rows' conditions read, and what the scripts read that work any of that out. */
function inputsOf(rows: readonly Row[], { graph, analysis, rows: all }: ReadTable): Set<ItemPart> {
  const inputs = new Set(rows.flatMap((row) => analysis.testedBy(row)));
  for (const row of [...graph.moves, ...all.filter(({ event }) => event === 'onEnter')]) {
    const { writes, reads } = analysis.of(row);
    if (!writes.some((name) => name !== ANYTHING && inputs.has(name))) continue;
    for (const name of reads) if (name !== ANYTHING) inputs.add(name);
  }
  return inputs;
}

/** A row that looks at what changed, or can refuse it, is taken to be deliberate. */
function mayEdit(row: Row, name: ItemPart, { head: { protect = {} }, analysis, scripts }: ReadTable): boolean {
  if (row.event === 'onTimer' || row.outcome !== undefined || /\bfail\(/.test(row.action ?? '')) return false;
  const { unchanged } = factsOf(scripts.rows.get(row)?.condition);
  if (name !== ANYTHING && analysis.of(row).writes.includes(name)) return true;
  if (row.event !== 'onChange' || unchanged === 'all') return false;
  if (unchanged.length === 0 && /\b(?:changed|previous)\b/.test(row.condition ?? '')) return false;
  if (name === ANYTHING) return !isForOthers(row) || row.edits.length > 0;
  if (unchanged.includes(name) || (Object.hasOwn(protect, name) && protect[name]?.length === 0)) return false;
  return !isForOthers(row) || row.edits.includes(name);
}

/** An item that was sent one way because of a field can have that field changed, and go on the same way. */
export function editsAfterRouting(table: ReadTable, isApproval: (move: Move) => boolean): Finding[] {
  const { graph, rowsFor, analysis, head } = table;
  const forks = Array.from(withinLimit(forksOf(table), table), (rows) => ({ rows, inputs: inputsOf(rows, table) }));
  const warnings = new Map<Row, Finding>();
  const cases = forks
    .values()
    .flatMap(({ rows, inputs }) => inputs.values().map((name): [Row[], ItemPart] => [rows, name]));
  for (const [fork, name] of withinLimit(cases, table)) {
    const ends = fork.flatMap(({ newState }) => newState ?? []);
    const choosers = new Set(forks.flatMap((one) => (one.inputs.has(name) ? one.rows : [])));
    const ignores = (row: Row) => !choosers.has(row) && !analysis.testedBy(row).includes(name);
    const approvals = graph.moves.filter((move) => changesState(move) && isApproval(move) && ignores(move));
    const approvedIn = approvals.flatMap((move) => graph.statesOf(move));
    const exposed = graph.leadingTo(approvedIn, ignores);
    for (const state of graph.reachableFrom(ends, ignores)) {
      const onward = MOVING_EVENTS.flatMap((event) => rowsFor(event, state));
      const isSettled = ends.includes(state) && !head.final?.includes(state) && onward.every(ignores);
      for (const row of onward.filter((one) => !warnings.has(one) && ignores(one) && mayEdit(one, name, table))) {
        if (!exposed.has(row.newState ?? state) && !(isSettled && !row.manual && row.newState === undefined)) continue;
        const chooser = fork.find((one) => analysis.testedBy(one).length > 0) as Row;
        const what = name === ANYTHING ? 'a field' : `"${name}"`;
        const fault = `${what} can be edited in "${state}" after ${nameRowWithin(chooser)} chose the item's route by it`;
        const fix = 'send an edited item back to that choice, or test event.changed in a condition';
        warnings.set(row, atRow(row, `${fault}, and the route is not chosen again; ${fix}`));
      }
    }
  }
  return [...warnings.values()];
}

/** A row that asks, and something of the item that decides whom. */
interface AskInput {
  asker: Row;
  input: string;
  isCovered: boolean;
}

function* askInputsOf({ rows, analysis }: ReadTable): Generator<AskInput> {
  for (const asker of rows) {
    for (const ask of analysis.of(asker).asks) {
      for (const input of analysis.consultedBy(ask)) {
        if (input !== ANYTHING) yield { asker, input, isCovered: ask.covers?.includes(input) ?? true };
      }
    }
  }
}

function* uncoveredEdits({ asker, input, isCovered }: AskInput, table: ReadTable): Generator<[Row, string]> {
  const { graph, rowsFor, analysis } = table;
  if (isCovered) return;
  for (const row of answeredIn(asker, graph).flatMap((state) => renewingRows(rowsFor, state))) {
    if (analysis.of(row).asks.length > 0 || !mayEdit(row, input, table)) continue;
    const fault = `"${input}" decides whom ${nameRowWithin(asker)} asks, and an edit of it renews nothing`;
    yield [row, `${fault}; add it to "covers"`];
  }
}

/** `writer` works out the input, so an edit of anything that it reads must lead through it again. */
function* editsAfterWriter({ asker, input }: AskInput, writer: Row, table: ReadTable): Generator<[Row, string]> {
  const { graph, rowsFor, analysis } = table;
  const writes = (row: Row) => analysis.of(row).writes.includes(input);
  const skips = (row: Row) =>
    !writes(row) && (row.newState === undefined || !rowsFor('onEnter', row.newState).some(writes));
  const [asking, written] = [answeredIn(asker, graph), answeredIn(writer, graph)];
  const before = graph.leadingTo(asking, skips);
  const sources = analysis.of(writer).reads.filter((name): name is string => name !== ANYTHING && name !== input);
  for (const state of graph.reachableFrom(written, skips)) {
    // A renewal runs the rows of the event that asked once more.
    const isRenewed = asking.includes(state) && written.includes(state);
    for (const row of rowsFor('onChange', state).filter(skips)) {
      const source = sources.find((name) => mayEdit(row, name, table));
      if (!source || !before.has(row.newState ?? state) || (isRenewed && row.newState === undefined)) continue;
      const fault = `"${source}" can be edited in "${state}" after ${nameRowWithin(writer)} worked out "${input}" from it`;
      yield [row, `${fault}, which decides whom ${nameRowWithin(asker)} asks; work it out in the row that asks`];
    }
  }
}

/** Edits that change whom a row should ask, while its request stays, or is made, for the old people. */
export function editsPastAsking(table: ReadTable): Finding[] {
  const askInputs = [...withinLimit(askInputsOf(table), table)];
  const derived = askInputs.values().flatMap((askInput) => {
    const writers = table.rows.filter((row) => table.analysis.of(row).writes.includes(askInput.input));
    return writers.includes(askInput.asker) ? [] : writers.map((writer) => ({ askInput, writer }));
  });
  const messages = new Map([
    ...askInputs.values().flatMap((askInput) => uncoveredEdits(askInput, table)),
    ...withinLimit(derived, table).flatMap(({ askInput, writer }) => editsAfterWriter(askInput, writer, table)),
  ]);
  return Array.from(messages, ([row, message]) => atRow(row, message));
}
