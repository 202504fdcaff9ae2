import { STATUS_CODES } from 'node:http';
import { messageOf, Refusal, STATUS_OF, type Problem } from '../model/problem.ts';
import type { Log } from '../runtime/log.ts';
import { isUnavailable } from '../store/database/errors.ts';
import type { StoredResponse } from '../store/idempotency.ts';

/** The body of an error, as RFC 9457 lays it out. */
export const problemBody = (problem: Problem) => {
  const status = STATUS_OF[problem.code];
  return { status, title: STATUS_CODES[status], ...problem };
};

export function problemReply(problem: Problem, retrySeconds = 1): StoredResponse {
  const body = problemBody(problem);
  const headers: Record<string, string> = { 'content-type': 'application/problem+json' };
  if (body.status === 401) headers['www-authenticate'] = 'Bearer';
  if (body.status === 429 || body.status === 503) headers['retry-after'] = String(retrySeconds);
  return { status: body.status, headers, body };
}

export function problemOf(error: unknown, log: Log): Problem {
  if (error instanceof Refusal) return error.problem;
  if (isUnavailable(error)) {
    const detail = 'The database is out of reach. A write may have happened: repeat it with the same Idempotency-Key.';
    return { code: 'unavailable', detail };
  }
  // express and its body reader mark the faults that are the client's.
  const { status, limit } = error as { status?: number; limit?: number };
  if (status === 413) return { code: 'too_large', detail: `The body is larger than ${limit} bytes.` };
  if (status && status < 500) return { code: 'bad_request', detail: messageOf(error) };
  log.error({ err: error }, 'a request failed');
  return { code: 'internal', detail: "Something went wrong in Buckslip. The server's log has the details." };
}
