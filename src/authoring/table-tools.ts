import { OnDemandWorker } from '../runtime/concurrency.ts';
import { Refusal } from '../model/problem.ts';
import { KillableWorker, WorkerKilled } from '../runtime/killable-worker.ts';
import { modulePath } from '../runtime/package.ts';
import type { ToolCall, ToolResult, Tools } from './table-tools-worker.ts';

const MAX_WAITING = 8;
const HEAP_MB = 512;

/** Draws, compares and converts tables in a worker thread, which runs only while there is work. */
export class TableTools {
  readonly #worker: OnDemandWorker<ToolCall, ToolResult>;

  constructor(timeLimitMs = 10_000) {
    const file = () => modulePath(import.meta, './table-tools-worker');
    const start = () =>
      new KillableWorker<ToolCall, ToolResult>(file(), { timeLimitMs }, { maxOldGenerationSizeMb: HEAP_MB });
    this.#worker = new OnDemandWorker(start, { maxWaiting: MAX_WAITING, noun: 'tables' });
  }

  async run<Name extends keyof Tools>(tool: Name, ...args: Parameters<Tools[Name]>): Promise<ReturnType<Tools[Name]>> {
    try {
      const result = await this.#worker.call(() => ({ tool, args }));
      if ('value' in result) return result.value as ReturnType<Tools[Name]>;
      const { code, detail, ...more } = result.problem;
      throw new Refusal(code, detail, more);
    } catch (error) {
      if (!(error instanceof WorkerKilled)) throw error;
      throw new Refusal('too_large', 'That takes more time or memory than the server gives. Use the command line.');
    }
  }
}
