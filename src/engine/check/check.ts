import { storageFault } from '../../model/json.ts';
import type { Finding } from '../../model/problem.ts';
import { eventNamed } from '../../model/row.ts';
import type { Row } from '../../model/table.ts';
import { readCalendar } from '../calendar.ts';
import { indexRows, rowOf, scriptText } from '../table/rows.ts';
import { readDraft, type TableDraft } from './draft.ts';
import { checkFieldsSchema } from './fields.ts';
import { StateGraph } from './graph.ts';
import { checkRow, checkStates } from './rows.ts';
import { checkRules } from './rules.ts';
import { ScriptAnalysis } from './scripts/analysis.ts';
import { checkScript, readScripts, type TableScripts } from './scripts/parse.ts';
import { classifyMoves, editsAfterApproval, unguardedMoves } from './warnings/approvals.ts';
import { editsAfterRouting, editsPastAsking, unrenewableEdits } from './warnings/edits.ts';
import { deadEnds, rowsThatNeverFire, unreachedStates, untakenOutcomes } from './warnings/flow.ts';
import { misspeltFields, unknownNames, unknownOutcomes, unreadInvoices } from './warnings/names.ts';

const MAX_DEPTH = 64;

function checkHead({ findings, valid }: TableDraft, isPrivileged: boolean): Finding[] {
  const { script, fields, calendar } = valid;
  const restrictedOnly = (['keys', 'read'] as const).filter((key) => isPrivileged && valid[key]);
  return [
    ...findings,
    ...restrictedOnly.map((key) => ({
      path: `/${key}`,
      message: 'is for restricted mode; do this in a table of its own',
    })),
    ...(fields ? checkFieldsSchema(fields) : []),
    ...checkScript(script, 'common', '/script', isPrivileged),
    ...(calendar ? readCalendar(calendar).findings : []),
  ];
}

/**
 * `rows` are those without errors. Warnings that a missing row could disprove need an `analysis`, which only a table
 * without errors has.
 */
function* warningsOf(table: TableDraft, rows: Row[], parsed: TableScripts, analysis?: ScriptAnalysis) {
  const graph = new StateGraph(rows);
  const rowsFor = indexRows(rows);
  const scripts = [scriptText(table.valid.script), ...rows.map((row) => row.action)].join('\n');
  yield* unguardedMoves(rows);
  yield* editsAfterApproval(graph, rowsFor, scripts);
  yield* rowsThatNeverFire(rows, graph, rowsFor);
  yield* misspeltFields(table.valid, rows);
  yield* unreadInvoices(table.valid, scripts);
  if (!analysis) return;
  const read = { rows, head: table.valid, graph, rowsFor, scripts: parsed, analysis };
  yield* unreachedStates(graph);
  yield* unknownOutcomes(rows, scripts);
  yield* deadEnds(table.valid.final ?? [], graph, rowsFor, analysis);
  yield* untakenOutcomes(rows, rowsFor, analysis);
  yield* editsAfterRouting(read, classifyMoves(graph, scripts).isApproval);
  yield* editsPastAsking(read);
  if (table.valid.mode === 'privileged') yield* unrenewableEdits(read);
}

const rowNumber = ({ path }: Finding) => Number(/^\/rows\/(\d+)/.exec(path)?.[1] ?? -1);
const inRowOrder = (findings: Finding[]) => findings.sort((a, b) => rowNumber(a) - rowNumber(b));

/**
 * Reports all the problems of a table at once. With no errors, `source` is a `TableSource` that compiles, and its rules
 * are proved. For a table with `use`, that proof stands only if the stored scripts have been joined to its own.
 */
export function checkTable(source: unknown): { errors: Finding[]; warnings: Finding[] } {
  const fault = storageFault(source, MAX_DEPTH);
  if (fault) return { errors: [{ path: '', message: `the table ${fault}; remove that part` }], warnings: [] };

  const table = readDraft(source);
  const isPrivileged = table.valid.mode === 'privileged';
  const rowErrors = table.rows.map((row) => checkRow(row, isPrivileged));
  const rows = table.rows.flatMap(({ valid }, index) => {
    const event = eventNamed(valid.event ?? '');
    return event ? rowOf(valid, event, index) : [];
  });
  const errors = [...checkHead(table, isPrivileged), ...rowErrors.flat(), ...checkStates(table, rows)];
  const validRows = rows.filter(({ index }) => rowErrors[index]?.length === 0);
  const scripts = readScripts(table, validRows);
  const analysis = errors.length === 0 ? new ScriptAnalysis(scripts, table.valid.fields) : undefined;
  return {
    errors: analysis ? checkRules(table.valid, rows, scripts, analysis) : inRowOrder(errors),
    warnings: inRowOrder([...warningsOf(table, validRows, scripts, analysis), ...unknownNames(table, scripts)]),
  };
}
