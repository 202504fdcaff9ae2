import { Refusal, type Problem } from '../model/problem.ts';
import { serveCalls } from '../runtime/killable-worker.ts';
import { exportRows } from './csv/export-rows.ts';
import { importRows } from './csv/import-rows.ts';
import { drawMermaid } from './diagram/mermaid.ts';
import { drawSvg } from './diagram/svg.ts';
import { diffTables } from './diff/diff-tables.ts';

const TOOLS = { mermaid: drawMermaid, svg: drawSvg, diff: diffTables, export: exportRows, import: importRows };
export type Tools = typeof TOOLS;
export type ToolCall = { tool: keyof Tools; args: unknown[] };
export type ToolResult = { value: unknown } | { problem: Problem };

await serveCalls<{ timeLimitMs: number }, ToolCall, ToolResult>(
  async ({ timeLimitMs }, watch) =>
    async ({ tool, args }) => {
      watch(0, timeLimitMs);
      try {
        return { value: Reflect.apply(TOOLS[tool], undefined, args) };
      } catch (error) {
        if (error instanceof Refusal) return { problem: error.problem };
        throw error;
      }
    },
);
