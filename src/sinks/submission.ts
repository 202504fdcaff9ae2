import type { Outcome } from '../engine/job.ts';
import type { Event } from '../model/event.ts';
import type { Published } from '../model/table.ts';
import type { Bodies } from '../store/bodies.ts';
import type { Writes } from '../store/commit.ts';

export type { Outcome };
export { finalItemOf } from '../engine/job.ts';
export { mayRead } from '../engine/rights.ts';

/** An event, and the bytes that it brings. They are stored if the event reaches an item and is not refused. */
export interface Submitted {
  event: Event;
  bodies?: Bodies;
  /** An ad-hoc table, which is stored likewise. */
  table?: Published;
}

/** What is handed to the sinks. All of it commits at once, or none. */
export interface Submission {
  events: Submitted[];
  /** The first event that is refused undoes the others, and is the only outcome. */
  atomic?: boolean;
  /** Stores the bodies even if the event is refused, as mail needs. */
  keepsBodies?: boolean;
  /** Identifies a submission that is repeated, so that its privileged actions do not run twice. */
  key?: string;
  /** How many bytes it holds in memory besides its bodies. */
  extraBytes?: number;
  /** Adds the submitter's own rows to the commit. It is called again whenever the events are decided again. */
  alongside?(writes: Writes, outcomes: Outcome[]): Promise<void> | void;
}
