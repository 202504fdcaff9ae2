import { SCRIPT_LIMITS, type Limits } from '../../model/limits.ts';
import type { Checked } from '../../model/schema.ts';
import { serveCalls } from '../../runtime/killable-worker.ts';
import { createQuickJsRunner } from '../../sandbox/quickjs/runner.ts';
import { Halt } from './environment.ts';
import { labelApart } from './expectations.ts';
import { play } from './play.ts';
import { prepare, type Prepared } from './prepare.ts';
import type { Played, Simulation, Suite } from './report.ts';
import { simulate } from './simulate.ts';

const CHECK_MS = 10_000;
/** For what the sandbox cannot interrupt: a long native call, or a schema's `pattern`. */
const EVENT_MS = 5000;

/** A suite is loaded once, and then its scenarios are played one by one, so that a kill costs only one of them. */
export type Call = { load: Suite } | { play: number | 'simulation'; withinMs: number };

export interface Outline {
  scenarios: string[];
  rows: string[];
  privileged: boolean;
}

function outlineOf({ file, table, privileged }: Prepared): Outline {
  const rows = table.rows.map(({ name, label, event, states }) => name ?? `${label} (${[event, ...states].join(' ')})`);
  return { scenarios: file.scenarios.map(({ name }) => name), rows, privileged };
}

await serveCalls<Limits, Call, Checked<Outline> | Played | Simulation>(async (limits, watch) => {
  const scripts = await createQuickJsRunner({ runningMs: SCRIPT_LIMITS.runningMs });
  let loaded: Prepared;
  return async (call) => {
    watch(0, CHECK_MS);
    if ('load' in call) {
      const prepared = prepare(call.load);
      if (prepared.findings) return prepared;
      loaded = prepared.value;
      labelApart(loaded.table);
      return { value: outlineOf(loaded) };
    }
    const deadline = performance.now() + call.withinMs;
    function pace(step: number): void {
      if (performance.now() > deadline) throw new Halt('stopped, since the time for this run is up; play less at once');
      watch(step, EVENT_MS);
    }
    const pacing = { scripts, limits, pace };
    return call.play === 'simulation' ? simulate(loaded, pacing) : play(loaded, call.play, pacing);
  };
});
