import { decide, refuse } from '../engine/decide.ts';
import { decideJob, type Judge, type Outcome } from '../engine/job.ts';
import type { Situation } from '../engine/turn.ts';

/** Decides an event as a server would, where its item is the only one and so no script can queue another event. */
export async function decideAlone(situation: Situation): Promise<Outcome> {
  const { event, seed, item, folder, now } = situation;
  const judge: Judge = {
    now,
    begin() {},
    decide: (one) => decide({ ...situation, ...one }),
    refuse: (one, problem) => refuse({ ...situation, ...one }, problem),
    followersOf: () => [],
  };
  const shelf = { item: () => item ?? undefined, folder: () => folder };
  return (await decideJob({ tasks: [{ event, seed }], atomic: false }, shelf, judge))[0]!;
}
