import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReadingRef } from '../model/attachment.ts';
import { Refusal } from '../model/problem.ts';
import { KeyedMutex } from '../runtime/concurrency.ts';
import type { ScriptWork } from '../sandbox/privileged/protocol.ts';
import type { JobResult } from '../sandbox/protocol.ts';
import type { SandboxTier } from '../sandbox/sandbox.ts';
import { isConflict, isUnavailable } from '../store/database/errors.ts';
import type { Writes } from '../store/commit.ts';
import type { CommitParts } from './parts.ts';
import { commitGroup } from './commit-group.ts';
import { DryRuns } from './dry-runs.ts';
import { PrivilegedJob } from './privileged-job.ts';
import { readFor } from './readings.ts';
import type { Outcome, Submission } from './submission.ts';
import { JobQueue, type QueuedJob } from './queue.ts';

/** One group loads, one is decided and one commits. More would only make the groups smaller. */
const GROUPS_AT_ONCE: Record<SandboxTier, number> = { quick: 3, slow: 1 };
/** Much of a group's cost is fixed, so under load a small group waits this long for more jobs. */
const GATHER_MS = 3;
const MAX_WAITING_EVENTS = 20_000;
const MAX_WAITING_BYTES = 512 * 2 ** 20;
const MAX_RACES = 50;

const bytesOf = ({ events, extraBytes = 0 }: Submission): number =>
  events.reduce((total, { bodies }) => total + (bodies?.bytes ?? 0), extraBytes);

/**
 * The one way in which items change. Whatever arrives while a commit is under way goes into the next one together,
 * so nothing waits when all is idle, and under load one flush of the disk serves many events.
 */
export class Sinks extends EventEmitter<{ committed: [Writes] }> {
  /** Lets requests that share an idempotency key run one at a time. */
  readonly mutex = new KeyedMutex();
  readonly dryRuns: DryRuns;
  readonly #parts: CommitParts;
  readonly #queue = new JobQueue();
  readonly #underWay: Record<SandboxTier, number> = { quick: 0, slow: 0 };
  #isGathering = false;
  #isScheduled = false;

  constructor(parts: CommitParts) {
    super();
    this.#parts = parts;
    this.dryRuns = new DryRuns(parts);
  }

  /** How many events are waiting or under way. */
  get waiting(): number {
    return this.#queue.eventCount;
  }

  /** Resolves once all is durable. If the database is lost on the way, it may have committed even so. */
  submit(submission: Submission): Promise<Outcome[]> {
    if (this.#queue.eventCount >= MAX_WAITING_EVENTS || this.#queue.bytes >= MAX_WAITING_BYTES) {
      return Promise.reject(new Refusal('overloaded', 'Too much work is waiting. Try again shortly.'));
    }
    const submitted = new Map(submission.events.map((one) => [randomUUID() as string, one]));
    const job = {
      events: Array.from(submitted, ([seed, { event }]) => ({ seed, event })),
      atomic: submission.atomic ?? false,
    };
    return new Promise((resolve, reject) => {
      const bytes = bytesOf(submission);
      const place = { tier: 'quick', maxGroupSize: Infinity, races: 0, taken: false } as const;
      this.#queue.add({ submission, job, submitted, bytes, ...place, resolve, reject });
      this.#schedule();
    });
  }

  /** Commits rows that are no event of any item. */
  async write(add: (writes: Writes) => void, extraBytes?: number): Promise<void> {
    await this.submit({ events: [], alongside: add, extraBytes });
  }

  /** Starts groups after this turn of the event loop, so that requests that were read together commit together. */
  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      this.#startGroups('quick', true);
      this.#startGroups('slow', false);
    });
  }

  #startGroups(tier: SandboxTier, mayGather: boolean): void {
    while (this.#underWay[tier] < GROUPS_AT_ONCE[tier]) {
      const share = this.#queue.untakenShare(tier);
      if (share === 0) return;
      if (mayGather && this.#underWay[tier] > 0 && share < 1 / GROUPS_AT_ONCE[tier]) {
        return this.#gather();
      }
      const group = this.#queue.takeGroup(tier);
      if (group.length === 0) return;
      void this.#run(tier, group);
    }
  }

  #gather(): void {
    if (this.#isGathering) return;
    this.#isGathering = true;
    setTimeout(() => {
      this.#isGathering = false;
      this.#startGroups('quick', false);
    }, GATHER_MS);
  }

  async #run(tier: SandboxTier, group: QueuedJob[]): Promise<void> {
    this.#underWay[tier]++;
    try {
      const [results, writes] = await commitGroup(this.#parts, tier, group);
      group.forEach((queued, index) => this.#handleResult(queued, results[index] ?? 'later'));
      this.emit('committed', writes);
    } catch (error) {
      await this.#recover(group, error);
    }
    this.#underWay[tier]--;
    this.#schedule();
  }

  #handleResult(queued: QueuedJob, result: JobResult): void {
    if (result === 'slow') queued.tier = 'slow';
    if (typeof result === 'string') queued.taken = false;
    else if (Array.isArray(result)) this.#end(queued, () => queued.resolve(result));
    else if ('work' in result || 'read' in result) void this.#prepare(queued, result);
    else if ('refused' in result) this.#fail(queued, new Refusal(result.refused.code, result.refused.detail));
    else this.#fail(queued, new Error(result.fault));
  }

  /** The job stays queued meanwhile but is in no group, so only events on the same items wait for it. */
  async #prepare(queued: QueuedJob, needed: { work: ScriptWork } | { read: ReadingRef[] }): Promise<void> {
    const { job, submitted, submission } = queued;
    try {
      if ('read' in needed) await readFor(this.#parts, job, [...submitted.values()], needed.read);
      else
        await (queued.scripts ??= new PrivilegedJob(this.#parts, job, submitted, submission.key)).doScriptWork(
          needed.work,
        );
      queued.taken = false;
    } catch (error) {
      this.#fail(queued, error);
    }
    this.#schedule();
  }

  #end(queued: QueuedJob, settle: () => void, failure?: unknown): void {
    this.#queue.remove(queued);
    if (queued.scripts) void queued.scripts.finish(failure).then(settle);
    else settle();
  }

  #fail(queued: QueuedJob, error: unknown): void {
    this.#end(queued, () => queued.reject(error), error);
  }

  /** Handles a group that failed to commit. The jobs that are not failed here are decided again, in smaller groups. */
  async #recover(group: QueuedJob[], error: unknown): Promise<void> {
    // Two nodes that tried again in step would collide again.
    if (isConflict(error)) await sleep(Math.random() * Math.min(group[0]?.races ?? 0, 20));
    for (const queued of group) {
      if (isUnavailable(error) || (group.length === 1 && !isConflict(error))) this.#fail(queued, error);
      else if (isConflict(error) && ++queued.races > MAX_RACES) {
        this.#fail(queued, new Refusal('overloaded', 'The item is too busy. Try again.'));
      }
      queued.maxGroupSize = Math.ceil(group.length / 2);
      queued.taken = false;
    }
  }
}
