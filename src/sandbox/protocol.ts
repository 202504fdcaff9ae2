import type { Job, Outcome } from '../engine/job.ts';
import type { Event } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import type { Item } from '../model/item.ts';
import { MAX_BATCH_BYTES, type Limits } from '../model/limits.ts';
import { Refusal, type Finding, type Problem } from '../model/problem.ts';
import type { WorkflowRef } from '../model/table.ts';
import type { ScriptWork, Transcript } from './privileged/protocol.ts';

export interface TierSettings {
  limits: Limits;
  /** The running time that one event gets in this lane. */
  runningMs: number;
  /** When the watchdog steps in, for work that cannot be interrupted. */
  killMs: number;
  /** How many people one event may look up who are not at hand. */
  lookUps: number;
  /** An event that needs more than that is passed on, and not failed. */
  defersToSlow: boolean;
}

export interface SandboxJob extends Job {
  /** When it was first decided, by the clock that ids go by. */
  begunAt?: number;
  /** The size of the items that it names, once they have been found too large for a group. */
  itemBytes?: number;
  /** Of its privileged events, by seed. */
  transcripts?: Record<string, Transcript>;
}

/** A job's own events, and those that its privileged scripts have queued. */
export function eventsOf({ events, transcripts }: SandboxJob): Event[] {
  const queued = transcripts ? Object.values(transcripts).flatMap(({ followers }) => followers) : [];
  return [...events, ...queued].map(({ event }) => event);
}

export const batchTooLarge = (): Refusal =>
  new Refusal(
    'too_large',
    `The items, audit entries and mail of this batch come to more than ${MAX_BATCH_BYTES / 2 ** 20} MB, with an item counted once for each operation on it. Nothing was written. Send fewer operations at a time.`,
  );

/** Jobs that are decided in one crossing, with the items and folders that they name. */
export interface Group {
  jobs: SandboxJob[];
  items: Item[];
  folders: Folder[];
  now: number;
  privilegedAuthors: string[];
}

/**
 * `slow`: decide it in the slow lane. `later`: its turn did not come. `fault`: a mistake of ours.
 * `refused`: the whole job is refused, and leaves no trace.
 */
export type JobResult = Outcome[] | 'slow' | 'later' | { work: ScriptWork } | { refused: Problem } | { fault: string };

/** What the worker lacks: a user, the members of a role, a published table, a folder, or a webhook endpoint. */
export type Lookup =
  { user: string } | { role: string } | { workflow: WorkflowRef } | { folder: string } | { endpoint: string };

export interface DecideCall {
  group: Group;
  /** What the worker knows of people holds only while this stays the same. */
  directoryVersion: number;
  /** Events, counted through the whole group, that had to be killed. */
  killedSteps: number[];
}

export interface TableReport {
  errors: Finding[];
  warnings: Finding[];
}

export type SandboxCall = DecideCall | { check: unknown };
export type SandboxAnswer = JobResult[] | TableReport;
