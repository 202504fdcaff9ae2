import { Refusal } from './problem.ts';

/** Refuses a request for one value in it, which a schema could not judge. */
export const badValue = (path: string, message: string): Refusal =>
  new Refusal('bad_request', `${path} ${message}${message.endsWith('?') ? '' : '.'}`, {
    problems: [{ path, message }],
  });
