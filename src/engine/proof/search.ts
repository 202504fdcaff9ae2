import type { Step, StepsFrom } from './steps.ts';

/** What a step means for a claim. */
interface Verdict {
  /** All that the claim must remember of the path so far. It takes few values. */
  memory: string;
  broken: boolean;
  /** Why the step matters, for the author. */
  note?: string;
  /** How to mend the step, if it is to blame. */
  fix?: string;
}

/** Judges a step, given the memory that the one before it left, or '' on create. Undefined: it does not happen. */
export type Claim = (memory: string, step: Step) => Verdict | undefined;

export type Path = ({ step: Step } & Verdict)[];

interface Trail {
  step: Step;
  verdict: Verdict;
  before: Trail | undefined;
}

function pathOf(last: Trail): Path {
  const path: Path = [];
  for (let trail: Trail | undefined = last; trail; trail = trail.before) {
    path.push({ step: trail.step, ...trail.verdict });
  }
  return path.reverse();
}

/** A breadth-first search of every state with every memory, so no path is missed and none is shorter. */
export function shortestBreach(stepsFrom: StepsFrom, claim: Claim): Path | undefined {
  const seen = new Map<string, Set<string>>();
  const queue: (Trail | undefined)[] = [undefined];
  for (const before of queue) {
    for (const step of stepsFrom(before?.step.to ?? null)) {
      const verdict = claim(before?.verdict.memory ?? '', step);
      if (!verdict) continue;
      if (verdict.broken) return pathOf({ step, verdict, before });
      const states = seen.get(verdict.memory) ?? new Set();
      if (states.has(step.to)) continue;
      seen.set(verdict.memory, states.add(step.to));
      queue.push({ step, verdict, before });
    }
  }
  return undefined;
}
