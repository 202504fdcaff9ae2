import { serveCalls } from '../runtime/killable-worker.ts';
import { AtHand } from './at-hand.ts';
import { decideGroup } from './decide-group.ts';
import type { Answer, Call, LaneSettings } from './protocol.ts';
import { createQuickJsRunner } from './quickjs/runner.ts';

const CHECK_MS = 10_000;

await serveCalls<LaneSettings, Call, Answer>(async (settings, watch, caller) => {
  const scripts = await createQuickJsRunner({ runningMs: settings.runningMs, stopwatch: caller.ownMs });
  const bench = { settings, watch, scripts, stopwatch: caller.ownMs, atHand: new AtHand(caller.ask) };
  return async (call) => {
    if ('check' in call) {
      const { checkTable } = await import('../engine/table/check.ts');
      watch(0, CHECK_MS);
      return checkTable(call.check);
    }
    bench.atHand.advanceTo(call.directoryVersion);
    return decideGroup(bench, call);
  };
});
