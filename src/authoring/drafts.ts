import { checkTable } from '../engine/check/check.ts';
import { compileTable, type Table } from '../engine/table/compile.ts';
import { joinScripts, rowOf } from '../engine/table/rows.ts';
import { storageFault } from '../model/json.ts';
import { Refusal, type Finding } from '../model/problem.ts';
import { eventNamed } from '../model/row.ts';
import { checker, describeFindings, suggest, type Checked } from '../model/schema.ts';
import { ROW_EVENTS, TableSchema, type Row, type SharedScript, type TableSource } from '../model/table.ts';

const MAX_DEPTH = 64;
const checkShape = checker(TableSchema);

function refuse(problems: Finding[]): never {
  throw new Refusal('invalid_workflow', `The table cannot be read: ${describeFindings(problems)}`, { problems });
}

/** Checks only a table's shape, since a draft can be drawn, compared and exported before it is fit to publish. */
export function readableTable(given: unknown): { source: TableSource; rows: Row[] } {
  const fault = storageFault(given, MAX_DEPTH);
  if (fault) refuse([{ path: '', message: `the table ${fault}; remove that part` }]);
  const { value: source, findings } = checkShape(given);
  if (findings) refuse(findings);
  const rows = source.rows.map((row, index) => {
    const event = eventNamed(row.event);
    if (event) return rowOf(row, event, index);
    const message = `no event "${row.event.slice(0, 80)}"; ${suggest(row.event, ROW_EVENTS)}`;
    return refuse([{ path: `/rows/${index}/event`, message }]);
  });
  return { source, rows };
}

/** Compiles a checked table with the scripts in its `use`. `advice` says how to supply one that is missing. */
export function compileJoined(source: TableSource, scripts: readonly SharedScript[], advice: string): Checked<Table> {
  const { use = [] } = source;
  if (use.length === 0) return { value: compileTable(source) };
  const named = (name: string) => scripts.find((script) => script.name === name);
  const missing = use.flatMap((name, index) =>
    named(name) ? [] : { path: `/use/${index}`, message: `no script "${name}"; ${advice}` },
  );
  if (missing.length) return { findings: missing };

  const uses = use.flatMap((name) => named(name) ?? []);
  const joined = { ...source, script: joinScripts(uses, source.script) };
  const { errors } = checkTable(joined);
  if (errors.length === 0) return { value: compileTable(joined) };
  return {
    findings: errors.map(({ message }) => ({ path: '/use', message: `joined to the common script, ${message}` })),
  };
}
