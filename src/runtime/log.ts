import { pino, type Logger } from 'pino';

export type Log = Logger;

/** JSON lines on standard error, which leaves standard output to what a command prints. */
export const createLog = (level: string): Log =>
  pino({ level, base: null, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
