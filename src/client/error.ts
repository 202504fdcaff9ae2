import type { Problem, ProblemCode } from '../model/problem.ts';

/** The server's own codes, and two for when it did not speak: no answer came, or one that is not Buckslip's. */
export type ErrorCode = ProblemCode | 'no_answer' | 'bad_answer';

/** All that the client throws. */
export class BuckslipError extends Error {
  override readonly name = 'BuckslipError';
  readonly code: ErrorCode;
  /** The HTTP status, if there was an answer. */
  readonly status: number | undefined;
  /** The server's problem details, if it refused. */
  readonly problem: Problem | undefined;

  constructor(code: ErrorCode, message: string, more: { status?: number; problem?: Problem; cause?: unknown } = {}) {
    super(message, 'cause' in more ? { cause: more.cause } : undefined);
    this.code = code;
    this.status = more.status;
    this.problem = more.problem;
  }
}
