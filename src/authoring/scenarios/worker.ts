import { SCRIPT_LIMITS, type Limits } from '../../model/limits.ts';
import type { Checked } from '../../model/schema.ts';
import { serveCalls } from '../../runtime/killable-worker.ts';
import { createQuickJsRunner } from '../../sandbox/quickjs/runner.ts';
import { StepError } from './environment.ts';
import { makeLabelsUnique } from './expectations.ts';
import { play } from './play.ts';
import { prepare, type PreparedSuite } from './prepare.ts';
import type { PlayResult, Simulation, Suite } from './report.ts';
import { simulate } from './simulate.ts';

const CHECK_MS = 10_000;
/** The watchdog's limit, for work that the sandbox cannot interrupt: a long native call, or a schema's `pattern`. */
const EVENT_MS = 5000;

/**
 * A suite is loaded once and its scenarios are played one by one, so that killing the worker fails only one of them.
 */
export type ScenarioCall = { load: Suite } | { play: number | 'simulation'; withinMs: number };

export interface SuiteOutline {
  scenarios: string[];
  rows: string[];
  privileged: boolean;
}

function outlineOf({ file, table, privileged }: PreparedSuite): SuiteOutline {
  const rows = table.rows.map(({ name, label, event, states }) => name ?? `${label} (${[event, ...states].join(' ')})`);
  return { scenarios: file.scenarios.map(({ name }) => name), rows, privileged };
}

await serveCalls<Limits, ScenarioCall, Checked<SuiteOutline> | PlayResult | Simulation>(async (limits, watch) => {
  const scripts = await createQuickJsRunner({ runningMs: SCRIPT_LIMITS.runningMs });
  let loaded: PreparedSuite;
  return async (call) => {
    watch(0, CHECK_MS);
    if ('load' in call) {
      const prepared = prepare(call.load);
      if (prepared.findings) return prepared;
      loaded = prepared.value;
      makeLabelsUnique(loaded.table);
      return { value: outlineOf(loaded) };
    }
    const deadline = performance.now() + call.withinMs;
    function beforeEvent(step: number): void {
      if (performance.now() > deadline)
        throw new StepError('stopped, since the time for this run is up; play less at once');
      watch(step, EVENT_MS);
    }
    const options = { scripts, limits, beforeEvent };
    return call.play === 'simulation' ? simulate(loaded, options) : play(loaded, call.play, options);
  };
});
