import { randomUUID } from 'node:crypto';
import type { Item } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import { Turns } from '../runtime/concurrency.ts';
import { loadAndDecide, type CommitParts } from './commit-group.ts';
import type { Outcome, Submission } from './submission.ts';

const MAX_WAITING = 64;
const MAX_WAITING_EACH = 16;

/** What would become of an event, and the item as the event would find it. */
export interface Rehearsed {
  outcome: Outcome;
  before: Item | undefined;
}

/** Decides events as the sinks do, but in threads of its own, and commits nothing. */
export class DryRuns {
  /** What prepares an event for a dry run should work with these too. */
  readonly parts: CommitParts;
  readonly #turns = new Turns();
  readonly #waiting: string[] = [];

  constructor(parts: CommitParts) {
    this.parts = { ...parts, sandbox: parts.sandbox.aside };
  }

  /** Each caller has one under way at a time, so that callers take turns. */
  async run(caller: string, submission: Submission): Promise<Rehearsed[]> {
    const waiting = this.#waiting;
    if (waiting.length >= MAX_WAITING || waiting.filter((one) => one === caller).length >= MAX_WAITING_EACH) {
      throw new Refusal('overloaded', 'Too many dry runs are waiting. Try again shortly.');
    }
    waiting.push(caller);
    try {
      return await this.#turns.take(caller, () => this.#rehearse(submission));
    } finally {
      waiting.splice(waiting.indexOf(caller), 1);
    }
  }

  async #rehearse({ events, atomic = false }: Submission): Promise<Rehearsed[]> {
    const tasks = events.map(({ event }) => ({ event, seed: randomUUID() }));
    // The slow lane gives an event all of its time, so its verdict is the one that a real event ends with.
    const { loaded, verdicts } = await loadAndDecide(this.parts, 'slow', [{ tasks, atomic }]);
    const [verdict] = verdicts;
    if (typeof verdict === 'object' && 'errand' in verdict) {
      throw new Refusal('forbidden', 'This would run a privileged script, which a dry run never does.');
    }
    if (typeof verdict === 'object' && 'refused' in verdict) {
      throw new Refusal(verdict.refused.code, verdict.refused.detail);
    }
    if (!Array.isArray(verdict)) throw new Error(`a dry run gave no outcomes: ${JSON.stringify(verdict)}`);

    const items = new Map(loaded.map(({ item }) => [item.id, item]));
    return verdict.map((outcome) => {
      const { item } = outcome;
      const before = item ? items.get(item.id) : undefined;
      if (item) items.set(item.id, item);
      return { outcome, before };
    });
  }
}
