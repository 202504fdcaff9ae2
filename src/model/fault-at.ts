import { Refusal, type ProblemCode } from './problem.ts';

/** A refusal that names the place in the body, as a JSON Pointer, so that a form can show it beside that field. */
export const faultAt = (path: string, code: ProblemCode, message: string): Refusal =>
  new Refusal(code, message, { problems: [{ path, message }] });
