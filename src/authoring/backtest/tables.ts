import { checkTable } from '../../engine/table/check.ts';
import { compileTable, type Table } from '../../engine/table/compile.ts';
import { joinScripts } from '../../engine/table/rows.ts';
import { isObject } from '../../model/json.ts';
import { Refusal, type Finding } from '../../model/problem.ts';
import { describeFindings } from '../../model/schema.ts';
import type { TableSource } from '../../model/table.ts';
import type { Unchecked } from './protocol.ts';

/** Checks a table as publishing would, and compiles it. `what` begins a sentence. */
export function readyTable({ source: given, scripts }: Unchecked, what: string): Table {
  function refuseAny(problems: Finding[]): void {
    if (problems.length === 0) return;
    throw new Refusal('invalid_workflow', `${what} is not right: ${describeFindings(problems)}`, { problems });
  }
  if (isObject(given) && given.mode === 'privileged') {
    const why = 'its scripts could act on the world again, so a backtest never runs them';
    throw new Refusal('invalid_workflow', `${what} is privileged: ${why}.`);
  }
  refuseAny(checkTable(given).errors);
  const source = given as TableSource;
  if (!source.use?.length) return compileTable(source);

  const uses = source.use.map((name) => scripts.find((script) => script.name === name));
  refuseAny(uses.flatMap((found, index) => (found ? [] : { path: `/use/${index}`, message: 'is no stored script' })));
  const joined = {
    ...source,
    script: joinScripts(
      uses.flatMap((script) => script ?? []),
      source.script,
    ),
  };
  refuseAny(checkTable(joined).errors.map(({ message }) => ({ path: '/use', message: `once joined, ${message}` })));
  return compileTable(joined);
}
