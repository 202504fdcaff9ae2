import type { Folder } from '../../model/folder.ts';
import type { Limits } from '../../model/limits.ts';
import type { SharedScript, WorkflowRef } from '../../model/table.ts';
import type { User } from '../../model/user.ts';
import type { History } from '../../store/audit/histories.ts';
import type { Thread } from './judge-thread.ts';
import type { Version } from './past.ts';
import type { Verdict } from './report.ts';

/** A table that nobody has checked yet, with stored scripts among which are those that it names in `use`. */
export interface Unchecked {
  source: unknown;
  scripts: SharedScript[];
}

export interface Settings {
  draft: Unchecked;
  /** For an mbox: the table to compare with, or null for a plain store, and whether senders count as verified. */
  mail?: { current: Unchecked | null; verified: boolean };
  users: Version<User>[];
  folder: Folder;
  folderVersions: Version<Folder>[];
  limits: Limits;
  now: number;
}

/** One item to replay. One that cannot be has its verdict already. */
export type Job = { history: History } | { thread: Thread } | { verdict: Verdict };

export type Want = { text: string } | { workflow: WorkflowRef };

export function nameOf(job: Exclude<Job, { verdict: Verdict }>): { item: string; subject: string } {
  if ('thread' in job) return { item: job.thread.name, subject: '' };
  return { item: job.history.item.id, subject: job.history.item.subject };
}
