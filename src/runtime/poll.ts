import { setTimeout as pause } from 'node:timers/promises';

const INTERVAL_MS = 100;

/** Looks until something is there, for work that the server does in the background. Undefined: the time ran out. */
export async function poll<T>(patienceMs: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const found = await look();
    if (found !== undefined || performance.now() > deadline) return found;
    await pause(INTERVAL_MS);
  }
}
