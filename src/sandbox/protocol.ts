import type { Job, Outcome } from '../engine/job.ts';
import type { Folder } from '../model/folder.ts';
import type { Item } from '../model/item.ts';
import type { Limits } from '../model/limits.ts';
import type { Finding } from '../model/problem.ts';
import type { TableSource, WorkflowRef } from '../model/table.ts';
import type { User } from '../model/user.ts';

export interface LaneSettings {
  limits: Limits;
  /** The running time that one event gets in this lane. */
  runningMs: number;
  /** When the watchdog steps in, for work that cannot be interrupted. */
  killMs: number;
  /** An event that needs more time than that is passed on, and not failed. */
  passesOn: boolean;
}

/** Jobs that are decided in one crossing, with the items and folders that they name. */
export interface Group {
  jobs: Job[];
  items: Item[];
  folders: Folder[];
  now: number;
}

/** `slow`: decide it in the slow lane. `later`: its turn did not come. `fault`: a mistake of ours. */
export type Verdict = Outcome[] | 'slow' | 'later' | { fault: string };

/** What the worker found that it lacks. */
export interface Wants {
  users: string[];
  roles: string[];
  tables: WorkflowRef[];
}

export interface Facts {
  users: [string, User | null][];
  roles: [string, string[]][];
  tables: [WorkflowRef, TableSource][];
}

export interface DecideCall {
  group: Group;
  /** What the worker knows of people holds only while this stays the same. */
  directoryVersion: number;
  facts?: Facts;
  /** Events, counted through the whole group, that had to be killed. */
  overran: number[];
  /** An event that still lacks people has passed a limit. */
  lastRound: boolean;
}

export type DecideAnswer = { verdicts: Verdict[] } | { wants: Wants };

export interface TableReport {
  errors: Finding[];
  warnings: Finding[];
}

export type Call = DecideCall | { check: unknown };
export type Answer = DecideAnswer | TableReport;
