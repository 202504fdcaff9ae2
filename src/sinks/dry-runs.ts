import { randomUUID } from 'node:crypto';
import type { Item } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import { KeyedMutex } from '../runtime/concurrency.ts';
import type { SandboxJob } from '../sandbox/protocol.ts';
import type { CommitParts } from './parts.ts';
import { loadAndDecide } from './commit-group.ts';
import { readFor } from './readings.ts';
import type { Outcome, Submission } from './submission.ts';

const MAX_WAITING = 64;
const MAX_WAITING_EACH = 16;

/** What would become of an event, and the item as the event would find it. */
export interface DryRunResult {
  outcome: Outcome;
  before: Item | undefined;
}

/** Decides events as the sinks do, but in threads of its own, and commits nothing. */
export class DryRuns {
  /** The parts with the dry runs' own sandbox. Use them to prepare an event too, so that real events do not wait. */
  readonly parts: CommitParts;
  readonly #mutex = new KeyedMutex();
  readonly #waiting: string[] = [];

  constructor(parts: CommitParts) {
    this.parts = { ...parts, sandbox: parts.sandbox.aside };
  }

  /** Each caller has one dry run under way at a time, so that no caller holds up the others. */
  async run(caller: string, submission: Submission): Promise<DryRunResult[]> {
    const waiting = this.#waiting;
    if (waiting.length >= MAX_WAITING || waiting.filter((one) => one === caller).length >= MAX_WAITING_EACH) {
      throw new Refusal('overloaded', 'Too many dry runs are waiting. Try again shortly.');
    }
    waiting.push(caller);
    try {
      return await this.#mutex.run(caller, () => this.#decide(submission));
    } finally {
      waiting.splice(waiting.indexOf(caller), 1);
    }
  }

  async #decide(submission: Submission, begun?: SandboxJob): Promise<DryRunResult[]> {
    const { events, atomic = false } = submission;
    const job = begun ?? { events: events.map(({ event }) => ({ event, seed: randomUUID() })), atomic };
    // The slow tier gives an event all of its time, so its result is the one that a real event would end with.
    const { loaded, results } = await loadAndDecide(this.parts, 'slow', [job]);
    const [result] = results;
    if (typeof result === 'object' && 'read' in result) {
      await readFor(this.parts, job, events, result.read);
      return this.#decide(submission, job);
    }
    if (typeof result === 'object' && 'work' in result) {
      throw new Refusal('forbidden', 'This would run a privileged script, which a dry run never does.');
    }
    if (typeof result === 'object' && 'refused' in result) {
      throw new Refusal(result.refused.code, result.refused.detail);
    }
    if (!Array.isArray(result)) throw new Error(`a dry run gave no outcomes: ${JSON.stringify(result)}`);

    const items = new Map(loaded.map(({ item }) => [item.id, item]));
    return result.map((outcome) => {
      const { item } = outcome;
      const before = item ? items.get(item.id) : undefined;
      if (item) items.set(item.id, item);
      return { outcome, before };
    });
  }
}
