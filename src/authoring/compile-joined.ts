import { checkTable } from '../engine/table/check.ts';
import { compileTable, type Table } from '../engine/table/compile.ts';
import { joinScripts } from '../engine/table/rows.ts';
import type { Checked } from '../model/schema.ts';
import type { SharedScript, TableSource } from '../model/table.ts';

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
