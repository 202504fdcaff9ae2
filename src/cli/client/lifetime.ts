import { warn } from './terminal.ts';

/** The handlers stay: under npm one Ctrl-C arrives twice, and the second must not cut the stop short. */
export const stopSignal = (): Promise<NodeJS.Signals> =>
  new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

export function onFatal(error: Error): never {
  warn([`Buckslip cannot go on: ${error.message}`]);
  process.exit(1);
}
