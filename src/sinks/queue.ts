import { MAX_GROUP_BYTES } from '../model/limits.ts';
import type { SandboxJob } from '../sandbox/protocol.ts';
import type { SandboxTier } from '../sandbox/sandbox.ts';
import type { PrivilegedJob } from './privileged/job.ts';
import type { Outcome, Submission, Submitted } from './submission.ts';

/** A larger group saves little more, and keeps the database or the sandbox idle while the other works on it. */
const GROUP_EVENTS = 500;

/** A submission that has yet to commit. */
export interface QueuedJob {
  submission: Submission;
  job: SandboxJob;
  /** Its events by seed, with those that its scripts have queued. */
  submitted: Map<string, Submitted>;
  /** Once it has met a privileged script. */
  scripts?: PrivilegedJob;
  bytes: number;
  tier: SandboxTier;
  /** The most jobs that it may share a group with. It is halved whenever its group fails, until the cause is alone. */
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
  readonly #line = new Set<QueuedJob>();
  #weight = 0;
  #bytes = 0;

  /** How many events are waiting or under way. */
  get weight(): number {
    return this.#weight;
  }

  get bytes(): number {
    return this.#bytes;
  }

  join(waiting: QueuedJob): void {
    this.#line.add(waiting);
    this.#weight += eventCountOf(waiting);
    this.#bytes += waiting.bytes;
  }

  leave(waiting: QueuedJob): void {
    if (!this.#line.delete(waiting)) return;
    this.#weight -= eventCountOf(waiting);
    this.#bytes -= waiting.bytes;
  }

  /** What part of all submissions is in this lane, and in no group yet. */
  untakenShare(tier: SandboxTier): number {
    let untaken = 0;
    for (const waiting of this.#line) if (!waiting.taken && waiting.tier === tier) untaken++;
    return untaken && untaken / this.#line.size;
  }

  /** Those in the group stay in line, marked as taken, so that one that must be decided again keeps its place. */
  takeGroup(tier: SandboxTier): QueuedJob[] {
    const group: QueuedJob[] = [];
    const held = new Set<string>();
    let [count, bytes, maxGroupSize] = [0, 0, Infinity];
    for (const waiting of this.#line) {
      const { events } = waiting.job;
      if (waiting.taken || waiting.tier !== tier || events.some(({ event }) => held.has(event.itemId))) {
        for (const { event } of events) held.add(event.itemId);
        continue;
      }
      count += eventCountOf(waiting);
      bytes += waiting.bytes + (waiting.job.itemBytes ?? 0);
      maxGroupSize = Math.min(maxGroupSize, waiting.maxGroupSize);
      if (group.length > 0 && (count > GROUP_EVENTS || bytes > MAX_GROUP_BYTES || group.length >= maxGroupSize)) break;
      group.push(waiting);
    }
    for (const waiting of group) waiting.taken = true;
    return group;
  }
}
