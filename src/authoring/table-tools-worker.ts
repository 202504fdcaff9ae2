import { Refusal } from '../model/problem.ts';
import { serveCalls } from '../runtime/killable-worker.ts';
import { exportRows } from './csv/export-rows.ts';
import { importRows } from './csv/import-rows.ts';
import { drawMermaid } from './diagram/mermaid.ts';
import { drawSvg } from './diagram/svg.ts';
import { diffTables } from './diff/diff-tables.ts';
import type { Answer, Order } from './table-tools.ts';

/** What the drawing worker does. */
export const JOBS = { mermaid: drawMermaid, svg: drawSvg, diff: diffTables, export: exportRows, import: importRows };
export type Jobs = typeof JOBS;

await serveCalls<{ timeLimitMs: number }, Order, Answer>(async ({ timeLimitMs }, watch) => async ({ job, given }) => {
  watch(0, timeLimitMs);
  try {
    return { value: Reflect.apply(JOBS[job], undefined, given) };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.problem };
    throw error;
  }
});
