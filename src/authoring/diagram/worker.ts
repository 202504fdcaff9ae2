import { Refusal } from '../../model/problem.ts';
import { serveCalls } from '../../runtime/killable-worker.ts';
import type { Answer, Order } from './drawing-desk.ts';
import { JOBS } from './jobs.ts';

await serveCalls<{ timeLimitMs: number }, Order, Answer>(async ({ timeLimitMs }, watch) => async ({ job, given }) => {
  watch(0, timeLimitMs);
  try {
    return { value: Reflect.apply(JOBS[job], undefined, given) };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.problem };
    throw error;
  }
});
