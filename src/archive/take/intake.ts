import type { MailParts } from '../../mail/parts.ts';
import type { JsonObject } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import type { Actor } from '../../model/user.ts';
import type { CommitParts } from '../../sinks/commit-group.ts';
import { refused, type Entry, type Result } from '../protocol.ts';

export type ImportParts = MailParts & CommitParts;

/** Who imports, where to, and how. */
export interface Intake {
  parts: ImportParts;
  actor: Actor;
  folder: string;
  quiet: boolean;
  fieldsOf(this: void, entry: Entry): JsonObject | undefined;
  signal?: AbortSignal;
}

/** What is wrong with one entry is that entry's result. What is wrong with the server fails the batch. */
export function asResult(error: unknown): Result {
  if (!(error instanceof Refusal) || ['overloaded', 'unavailable'].includes(error.problem.code)) throw error;
  return refused(error.message);
}

export const isResult = (value: object): value is Result => 'status' in value;
