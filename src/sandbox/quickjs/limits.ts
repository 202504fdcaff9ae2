import { SCRIPT_LIMITS } from '../../model/limits.ts';
import { Refusal } from '../../model/problem.ts';

/** The scripts passed their time limit. With a longer one, the same event might succeed. */
export class OutOfTime extends Refusal {
  constructor(detail: string) {
    super('script_limit', detail);
  }
}

/** The sandbox has no room left. The message completes a sentence that names the script. */
export class OutOfRoom extends Error {}

export const NO_MEMORY = `it needs more than ${SCRIPT_LIMITS.memoryBytes / 2 ** 20} MB of memory`;
const NO_STACK = 'its calls or data are nested too deeply';

/** The limit that an exception out of QuickJS stands for, if any. Deep native recursion overflows the host's stack. */
export function limitBehind(error: unknown): string | undefined {
  if (error instanceof OutOfRoom) return error.message;
  return String(error) === 'RangeError: Maximum call stack size exceeded' ? NO_STACK : undefined;
}

/** The limit that an error inside QuickJS stands for, if any. */
export function limitNamedBy(message: string): string | undefined {
  if (/^InternalError: (out of memory|string too long)/.test(message)) return NO_MEMORY;
  return /^(Internal|Syntax)Error: stack overflow/.test(message) ? NO_STACK : undefined;
}
