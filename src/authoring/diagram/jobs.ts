import { exportRows } from '../csv/export-rows.ts';
import { importRows } from '../csv/import-rows.ts';
import { diffTables } from '../diff/diff-tables.ts';
import { drawMermaid } from './mermaid.ts';
import { drawSvg } from './svg.ts';

/** What the drawing worker does. */
export const JOBS = { mermaid: drawMermaid, svg: drawSvg, diff: diffTables, export: exportRows, import: importRows };
export type Jobs = typeof JOBS;
