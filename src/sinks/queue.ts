import { MAX_GROUP_BYTES } from '../model/limits.ts';
import type { SandboxJob } from '../sandbox/protocol.ts';
import type { Lane } from '../sandbox/sandbox.ts';
import type { JobScripts } from './privileged/job.ts';
import type { Outcome, Submission, Submitted } from './submission.ts';

/** A larger group saves little more, and keeps the database or the sandbox idle while the other works on it. */
const GROUP_EVENTS = 500;

/** A submission that has yet to commit. */
export interface Waiting {
  submission: Submission;
  job: SandboxJob;
  /** Its events by seed, with those that its scripts have queued. */
  submitted: Map<string, Submitted>;
  /** Once it has met a privileged script. */
  scripts?: JobScripts;
  bytes: number;
  lane: Lane;
  /** The most jobs that it may share a group with. It is halved whenever its group fails, until the cause is alone. */
  company: number;
  /** How often it has lost a race with another node. */
  races: number;
  taken: boolean;
  resolve(outcomes: Outcome[]): void;
  reject(error: unknown): void;
}

const weightOf = ({ job }: Waiting) => Math.max(1, job.tasks.length);

/** Keeps submissions in order of arrival, and makes groups of those that wait for no earlier one on the same item. */
export class WaitingLine {
  readonly #line = new Set<Waiting>();
  #weight = 0;
  #bytes = 0;

  /** How many events are waiting or under way. */
  get weight(): number {
    return this.#weight;
  }

  get bytes(): number {
    return this.#bytes;
  }

  join(waiting: Waiting): void {
    this.#line.add(waiting);
    this.#weight += weightOf(waiting);
    this.#bytes += waiting.bytes;
  }

  leave(waiting: Waiting): void {
    if (!this.#line.delete(waiting)) return;
    this.#weight -= weightOf(waiting);
    this.#bytes -= waiting.bytes;
  }

  /** What part of all submissions is in this lane, and in no group yet. */
  untakenShare(lane: Lane): number {
    let untaken = 0;
    for (const waiting of this.#line) if (!waiting.taken && waiting.lane === lane) untaken++;
    return untaken && untaken / this.#line.size;
  }

  /** Those in the group stay in line, marked as taken, so that one that must be decided again keeps its place. */
  takeGroup(lane: Lane): Waiting[] {
    const group: Waiting[] = [];
    const held = new Set<string>();
    let [events, bytes, company] = [0, 0, Infinity];
    for (const waiting of this.#line) {
      const { tasks } = waiting.job;
      if (waiting.taken || waiting.lane !== lane || tasks.some(({ event }) => held.has(event.itemId))) {
        for (const { event } of tasks) held.add(event.itemId);
        continue;
      }
      events += weightOf(waiting);
      bytes += waiting.bytes + (waiting.job.itemBytes ?? 0);
      company = Math.min(company, waiting.company);
      if (group.length > 0 && (events > GROUP_EVENTS || bytes > MAX_GROUP_BYTES || group.length >= company)) break;
      group.push(waiting);
    }
    for (const waiting of group) waiting.taken = true;
    return group;
  }
}
