import { DEFAULT_LIMITS, type Limits } from '../../model/limits.ts';
import { Refusal } from '../../model/problem.ts';
import type { Checked } from '../../model/schema.ts';
import { KeyedMutex } from '../../runtime/concurrency.ts';
import { KillableWorker, WorkerKilled } from '../../runtime/killable-worker.ts';
import { modulePath } from '../../runtime/package.ts';
import { failed, stepPath, type PlayResult, type ScenarioReport, type Simulation, type Suite } from './report.ts';
import type { ScenarioCall, SuiteOutline } from './worker.ts';

interface RunOptions {
  /** Plays only the scenarios with this in their name, in any letter case. */
  only?: string;
  /** The time limit for the whole suite. Default: a minute. */
  withinMs?: number;
}

const stopped = ({ message }: WorkerKilled) =>
  `stopped, since ${message}; look for a huge string or list, or a slow "pattern" in fields`;

/** Plays suites, one at a time, in a thread that can be killed. Close it when done. */
export class ScenarioRunner {
  readonly #worker: KillableWorker<ScenarioCall, unknown>;
  readonly #mutex = new KeyedMutex();

  constructor(limits: Limits = DEFAULT_LIMITS) {
    const file = modulePath(import.meta, './worker');
    // The stack is large so that QuickJS reaches its own limit before the thread's stack overflows.
    this.#worker = new KillableWorker(file, limits, { stackSizeMb: 32, maxOldGenerationSizeMb: 512 });
  }

  run(suite: Suite, options: RunOptions = {}): Promise<ScenarioReport> {
    return this.#mutex.run('worker', () => this.#run(suite, options));
  }

  /** Reports what each step of the suite's first scenario does. */
  simulate(suite: Suite, withinMs: number): Promise<Simulation> {
    return this.#mutex.run('worker', async () => {
      const { findings } = await this.#load(suite);
      if (findings) return { errors: findings, steps: [], item: null };
      try {
        return (await this.#worker.call({ play: 'simulation', withinMs })) as Simulation;
      } catch (error) {
        if (!(error instanceof WorkerKilled)) throw error;
        return { errors: [{ path: stepPath(0, error.step), message: stopped(error) }], steps: [], item: null };
      }
    });
  }

  unref(): void {
    this.#worker.unref();
  }

  close(): Promise<void> {
    return this.#mutex.run('worker', () => this.#worker.close());
  }

  async #run(suite: Suite, { only = '', withinMs = 60_000 }: RunOptions): Promise<ScenarioReport> {
    const deadline = performance.now() + withinMs;
    const { value: outline, findings } = await this.#load(suite);
    if (!outline) return { passed: false, errors: findings, scenarios: [], rows: 0, uncovered: [], privileged: false };

    const scenarios = [];
    const covered = new Set<number>();
    for (const [number, name] of outline.scenarios.entries()) {
      if (!name.toLowerCase().includes(only.toLowerCase())) continue;
      const { covered: rows, ...result } = await this.#play(suite, number, deadline - performance.now());
      for (const row of rows) covered.add(row);
      scenarios.push({ name, ...result });
    }
    const { rows, privileged } = outline;
    const uncovered = rows.flatMap((row, index) => (covered.has(index) ? [] : { path: `/table/rows/${index}`, row }));
    const passed = scenarios.every((scenario) => scenario.passed);
    return { passed, errors: [], scenarios, rows: rows.length, uncovered, privileged };
  }

  async #load(suite: Suite): Promise<Checked<SuiteOutline>> {
    try {
      return (await this.#worker.call({ load: suite })) as Checked<SuiteOutline>;
    } catch (error) {
      if (!(error instanceof WorkerKilled)) throw error;
      return { findings: [{ path: '/table', message: 'it takes too long to check; make it smaller' }] };
    }
  }

  async #play(suite: Suite, number: number, withinMs: number): Promise<PlayResult> {
    const path = `/tests/scenarios/${number}`;
    if (withinMs <= 0) return failed([{ path, message: 'not played, since the time for this run is up' }]);
    try {
      return (await this.#worker.call({ play: number, withinMs })) as PlayResult;
    } catch (error) {
      if (!(error instanceof WorkerKilled)) throw error;
      await this.#load(suite);
      return failed([{ path: stepPath(number, error.step), message: stopped(error) }], error.step + 1);
    }
  }
}

/** Plays one suite. For several, a `ScenarioRunner` saves starting a thread for each. */
export async function runScenarios(suite: Suite, options: RunOptions & { limits?: Limits } = {}) {
  const runner = new ScenarioRunner(options.limits);
  return runner.run(suite, options).finally(() => runner.close());
}

const MAX_WAITING = 4;
const IDLE_MS = 60_000;

/**
 * One runner for a whole server, so that tests never take more than one core from live work. It is kept for a while
 * after use, because starting its thread takes far longer than a step of the simulator.
 */
export class SharedScenarioRunner {
  readonly #limits: Limits;
  #runner: ScenarioRunner | undefined;
  #waiting = 0;
  #closing: NodeJS.Timeout | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  async use<T>(play: (runner: ScenarioRunner) => Promise<T>): Promise<T> {
    if (this.#waiting >= MAX_WAITING) throw new Refusal('overloaded', 'Too many tests are waiting. Try again.');
    clearTimeout(this.#closing);
    const runner = (this.#runner ??= new ScenarioRunner(this.#limits));
    this.#waiting++;
    try {
      return await play(runner);
    } finally {
      if (--this.#waiting === 0) {
        runner.unref();
        this.#closing = setTimeout(() => this.#close(), IDLE_MS).unref();
      }
    }
  }

  #close(): void {
    void this.#runner?.close();
    this.#runner = undefined;
  }
}
