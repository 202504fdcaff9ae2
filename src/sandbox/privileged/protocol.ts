import type { SeededEvent } from '../../engine/job.ts';
import type { Program, QueryName, Scope, ScriptResults } from '../../engine/scripts.ts';
import type { Details } from '../../model/audit.ts';
import type { Event } from '../../model/event.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import type { Problem } from '../../model/problem.ts';
import type { WorkflowRef } from '../../model/table.ts';
import type { RowScript } from '../link.ts';

/** One script of one row. */
export interface ScriptCall {
  script: RowScript;
  row: number;
  /** What it sees as `event.to` and as `item.state`. */
  to: string | null;
  state: string | null;
}

interface ScriptAnswer {
  value?: boolean | number | null;
  problem?: Problem;
}

/** A `Scope` as plain data, without its queries. `values` has an entry for each of `VALUE_NAMES`. */
export type PlainScope = Pick<Scope, 'seed' | 'now' | 'item' | 'event'> & {
  text: string;
  values: Record<string, JsonObject | null>;
  children: Record<string, Json>;
};

/**
 * What the privileged scripts of one event have answered so far. They must run only once, so the engine never runs
 * them: it reads their answers from here, and where one is missing it asks for that and is run again. So privileged
 * events share the one decision function and the one commit path, and a script that waits holds up no thread.
 */
export interface Transcript {
  /** The version of the item that the scripts were shown. */
  version: number;
  steps: (ScriptCall & ScriptAnswer)[];
  results?: ScriptResults;
  /** The arguments of each look-up in a list, which the engine repeats so that the audit entry names its rows. */
  lookUps: Json[][];
  /** The changes that the scripts queued through `store`. */
  followers: SeededEvent[];
  /** Refuses the event, whatever the scripts said. */
  failure?: Problem;
  /** Once the actions have been compensated: how that went. */
  undone?: Details['notes'];
}

export const hasActed = ({ steps }: Transcript): boolean => steps.some((step) => step.script === 'action');

/** What must happen outside the engine before a job can be decided. Events are named by their seeds. */
export type ScriptWork =
  | { run: ScriptCall; scope: PlainScope; event: Event; workflow: WorkflowRef; version: number }
  /** These events have started actions and will not commit, so they must be compensated. */
  | { undo: string[] }
  /** The item is no longer as its scripts saw it. */
  | { diverged: string };

/** The pipe on which a script asks the server, a line of JSON each way. */
export const QUERY_FD = 4;

export interface ScriptSetup {
  program: Program;
  scope: PlainScope;
}

/** From the server to a script process. The first one brings the setup. */
export interface ScriptRequest {
  setup?: ScriptSetup;
  call: ScriptCall;
}

/** From a script process to the server. After an action it has the results so far, even if the action failed. */
export interface ScriptReport extends ScriptAnswer {
  results?: ScriptResults;
}

/** The methods of `store`, which only privileged scripts have. */
export const STORE_METHODS = ['get', 'list', 'create', 'change', 'transition', 'delete'] as const;

export interface ScriptQuery {
  name: QueryName | (typeof STORE_METHODS)[number];
  args: Json[];
}
