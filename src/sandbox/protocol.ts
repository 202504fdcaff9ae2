import type { OtherItems } from '../engine/context.ts';
import type { Job, Outcome } from '../engine/job.ts';
import type { ReadingRef } from '../model/attachment.ts';
import type { Event } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import type { Item } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import type { KeyQuery } from '../model/keys.ts';
import { MAX_BATCH_BYTES, type Limits } from '../model/limits.ts';
import type { ListQuery } from '../model/list.ts';
import { Refusal, type Finding, type Problem } from '../model/problem.ts';
import type { WorkflowRef } from '../model/table.ts';
import type { ScriptWork, Transcript } from './privileged/protocol.ts';

export interface TierSettings {
  limits: Limits;
  /** The running time that one event gets in this tier. */
  runningMs: number;
  /** When the watchdog steps in, for work that cannot be interrupted. */
  killMs: number;
  /** How many people one event may look up who are not in the cache. */
  lookUps: number;
  /** An event that passes these limits goes to the slow tier, and does not fail. */
  defersToSlow: boolean;
}

export interface SandboxJob extends Job {
  /** When it was first decided, by the system's clock, from which the ids of routed items are made. */
  begunAt?: number;
  /** The size of the items that it names, once they have been found too large for a group. */
  itemBytes?: number;
  /** What has been read of files for it, by `readingKey`. */
  readings?: Record<string, ReadingRef & { value: Json | undefined }>;
  /** The transcripts of its privileged events, by seed. */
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

/** Jobs that are decided in one call to the worker, with the items and folders that they name. */
export interface Group {
  jobs: SandboxJob[];
  items: Item[];
  folders: Folder[];
  now: number;
  privilegedAuthors: string[];
}

/**
 * The outcomes of a job, or why it has none. `slow`: it needs the slow tier. `later`: it must wait for another group.
 * `work`: a privileged script must run first. `read`: these files must be read first. `refused`: it is refused whole, with no audit entry. `fault`: a bug of
 * ours.
 */
export type JobResult =
  | Outcome[]
  | 'slow'
  | 'later'
  | { work: ScriptWork }
  | { read: ReadingRef[] }
  | { refused: Problem }
  | { fault: string };

/** What the worker lacks: a user, the members of a role, a published table, a folder, a webhook or a connection. */
export type Lookup =
  | { user: string }
  | { role: string }
  | { workflow: WorkflowRef }
  | { folder: string }
  | { endpoint: string }
  | { connection: string; from: string };

/** What the worker asks for scripts. The answers hold for one group, and each is a `DataAnswer`. */
export type DataLookup =
  | { rows: ListQuery }
  | { withKey: KeyQuery }
  | { relatives: Parameters<OtherItems['relatives']>[0] }
  | { reading: ReadingRef };

export type DataAnswer<T = unknown> = { value: T; problem?: undefined } | { problem: Problem };

export interface DecideCall {
  group: Group;
  /** What the worker knows of people holds only while this stays the same. */
  directoryVersion: number;
  /** The indexes of the events, counted through the whole group, for which the worker had to be killed. */
  killedSteps: number[];
}

export interface TableReport {
  errors: Finding[];
  warnings: Finding[];
}

export type SandboxCall = DecideCall | { check: unknown };
export type SandboxAnswer = JobResult[] | TableReport;
