import { checkTable } from '../../engine/table/check.ts';
import type { Table } from '../../engine/table/compile.ts';
import { isObject } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import { describeFindings } from '../../model/schema.ts';
import type { TableSource } from '../../model/table.ts';
import { compileJoined } from '../compile-joined.ts';
import type { Unchecked } from './protocol.ts';

/** Checks a table as publishing would, and compiles it. `what` begins a sentence. */
export function readyTable({ source: given, scripts }: Unchecked, what: string): Table {
  if (isObject(given) && given.mode === 'privileged') {
    const why = 'its scripts could act on the world again, so a backtest never runs them';
    throw new Refusal('invalid_workflow', `${what} is privileged: ${why}.`);
  }
  const { errors } = checkTable(given);
  const ready = errors.length ? { findings: errors } : compileJoined(given as TableSource, scripts, 'store it first');
  if (!ready.findings) return ready.value;
  const problems = ready.findings;
  throw new Refusal('invalid_workflow', `${what} is not right: ${describeFindings(problems)}`, { problems });
}
