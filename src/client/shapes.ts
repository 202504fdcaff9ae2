import type { Details } from '../model/audit.ts';
import type { Problem } from '../model/problem.ts';
import type * as Api from './types.generated.ts';

/** A route's query, with a number and a boolean where a URL has only text. `limit` is the size of a page. */
export type Filter<Query> = {
  [Key in keyof Query]: Key extends 'limit' | 'overdueDays'
    ? number
    : Query[Key] extends 'true' | 'false' | undefined
      ? boolean
      : Query[Key];
};

export type AuditEntry = Api.EntryFacts & Details;
export type BatchResult = Api.BatchOutcome & Partial<Problem>;
export type ListedItem = Api.Item & { snippets?: Api.Snippet[] };
export type Configured<Settings, Status> = Settings & { name: string; status?: Status };
export type Folder = Required<Api.FolderSettings>;
export type User = Required<Api.UserSettings>;

/** What a write would do. A refusal by the table is a result here, and is not thrown. */
export type DryRun = Omit<Api.DryRunOutcome, 'problem'> & { problem?: Problem };

/** Where an atomic batch would fail, there is that failure in place of results. */
export type BatchDryRun = DryRun & { results?: DryRun[] };
