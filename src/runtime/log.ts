import { pino, type Logger } from 'pino';

export type Log = Logger;

type Mask = (text: string) => string;

const withoutCredentials: Mask = (text) =>
  text.replace(/(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}@/g, '$1(hidden)@').replace(/\bbks_[\w-]+/g, 'bks_(hidden)');

/**
 * Keeps only the safe parts of an error, since libraries attach their input to it: a row, or a command and password.
 */
function describe(error: unknown, mask: Mask, depth = 0): object {
  const { name, message = String(error), code, stack, cause } = Object(error) as Partial<NodeJS.ErrnoException>;
  const safe = (text: string) => mask(withoutCredentials(String(text)));
  const inner = cause !== undefined && depth < 3 ? describe(cause, mask, depth + 1) : undefined;
  return { type: name, message: safe(message), code, stack: stack && safe(stack), cause: inner };
}

const serializers = (mask: Mask) => ({ err: (error: unknown) => describe(error, mask) });

/** JSON lines on standard error, which leaves standard output to what a command prints. */
export function createLog(level: string, destination: pino.DestinationStream = process.stderr): Log {
  const formatters = { level: (label: string) => ({ level: label }) };
  const options = { level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters };
  return pino({ ...options, serializers: serializers((text) => text) }, destination);
}

/** The same log, with `mask` applied to every error in it. */
export const masking = (log: Log, mask: Mask): Log => log.child({}, { serializers: serializers(mask) });
