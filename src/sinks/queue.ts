import { MAX_GROUP_BYTES } from '../model/limits.ts';
import type { SandboxJob } from '../sandbox/protocol.ts';
import type { SandboxTier } from '../sandbox/sandbox.ts';
import type { PrivilegedJob } from './privileged-job.ts';
import type { Outcome, Submission, Submitted } from './submission.ts';

/** A larger group saves little more, and keeps the database or the sandbox idle while the other works on it. */
const MAX_GROUP_EVENTS = 500;

/** A submission that has yet to commit. */
export interface QueuedJob {
  submission: Submission;
  job: SandboxJob;
  /** Its events by seed, with those that its scripts have queued. */
  submitted: Map<string, Submitted>;
  /** Set once the job needs a privileged script. */
  scripts?: PrivilegedJob;
  bytes: number;
  tier: SandboxTier;
  /**
   * The size of the largest group that it may join. It is halved whenever its group fails, until the cause is alone.
   */
  maxGroupSize: number;
  /** How often it has lost a race with another node. */
  races: number;
  taken: boolean;
  resolve(outcomes: Outcome[]): void;
  reject(error: unknown): void;
}

const eventCountOf = ({ job }: QueuedJob) => Math.max(1, job.events.length);

/** Keeps submissions in order of arrival, and makes groups of those that wait for no earlier one on the same item. */
export class JobQueue {
  readonly #jobs = new Set<QueuedJob>();
  #eventCount = 0;
  #bytes = 0;

  /** How many events are waiting or under way. */
  get eventCount(): number {
    return this.#eventCount;
  }

  get bytes(): number {
    return this.#bytes;
  }

  add(queued: QueuedJob): void {
    this.#jobs.add(queued);
    this.#eventCount += eventCountOf(queued);
    this.#bytes += queued.bytes;
  }

  remove(queued: QueuedJob): void {
    if (!this.#jobs.delete(queued)) return;
    this.#eventCount -= eventCountOf(queued);
    this.#bytes -= queued.bytes;
  }

  /** The fraction of all queued jobs that is in this tier, and in no group yet. */
  untakenShare(tier: SandboxTier): number {
    let untaken = 0;
    for (const queued of this.#jobs) if (!queued.taken && queued.tier === tier) untaken++;
    return untaken && untaken / this.#jobs.size;
  }

  /** Makes the next group. Its jobs stay queued, marked as taken, so that one that is decided again keeps its place. */
  takeGroup(tier: SandboxTier): QueuedJob[] {
    const group: QueuedJob[] = [];
    const held = new Set<string>();
    let [count, bytes, maxGroupSize] = [0, 0, Infinity];
    for (const queued of this.#jobs) {
      const { events } = queued.job;
      if (queued.taken || queued.tier !== tier || events.some(({ event }) => held.has(event.itemId))) {
        for (const { event } of events) held.add(event.itemId);
        continue;
      }
      count += eventCountOf(queued);
      bytes += queued.bytes + (queued.job.itemBytes ?? 0);
      maxGroupSize = Math.min(maxGroupSize, queued.maxGroupSize);
      const isFull = count > MAX_GROUP_EVENTS || bytes > MAX_GROUP_BYTES || group.length >= maxGroupSize;
      if (isFull && group.length > 0) break;
      group.push(queued);
    }
    for (const queued of group) queued.taken = true;
    return group;
  }
}
