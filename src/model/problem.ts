import { storableText } from './json.ts';

/** Every error code, with its HTTP status. Clients rely on the codes, so they never change. */
export const STATUS_OF = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  no_matching_row: 409,
  no_open_request: 409,
  conflict: 409,
  version_conflict: 412,
  too_large: 413,
  invalid_workflow: 422,
  invalid_fields: 422,
  invalid_choice: 422,
  key_reused: 422,
  refused: 422,
  script_error: 422,
  script_limit: 422,
  overloaded: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ProblemCode = keyof typeof STATUS_OF;

/** One fault in a document. `path` is a JSON Pointer, and the message ends with a likely fix. */
export interface Finding {
  path: string;
  message: string;
}

export interface TriedRow {
  row: string;
  reason: string;
}

export interface Problem {
  code: ProblemCode;
  detail: string;
  problems?: Finding[];
  tried?: TriedRow[];
  /** In an atomic batch: the operation that failed, counting from 0. */
  operation?: number;
}

/** An expected error, which the caller is told of. Any other exception is a bug of ours. */
export class Refusal extends Error {
  readonly problem: Problem;

  constructor(code: ProblemCode, detail: string, more: Pick<Problem, 'problems' | 'tried'> = {}) {
    super(detail);
    // The detail may quote text that was cut in the middle of a character.
    this.problem = { code, detail: storableText(detail), ...more };
  }
}

/** A mistake in a table's script, such as a bad argument to one of our functions. */
export const scriptError = (detail: string): Refusal => new Refusal('script_error', detail);

/** Stops the start of the server. The message is one line, for the operator. */
export class StartError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Refuses a request for one value in it, which a schema could not judge. */
export const badValue = (path: string, message: string): Refusal =>
  new Refusal('bad_request', `${path} ${message}${message.endsWith('?') ? '' : '.'}`, {
    problems: [{ path, message }],
  });

/** A refusal that names the place in the body, as a JSON Pointer, so that a form can show it beside that field. */
export const faultAt = (path: string, code: ProblemCode, message: string): Refusal =>
  new Refusal(code, message, { problems: [{ path, message }] });
