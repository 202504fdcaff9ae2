import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';

/** Milliseconds since 1970. Everything that needs the time is handed one of these, so that tests can move it. */
export type Clock = () => number;

const INTERVAL_MS = 100;

/** Looks until something is there, for work that the server does in the background. Undefined: the time ran out. */
export async function poll<T>(timeoutMs: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const found = await look();
    if (found !== undefined || performance.now() > deadline) return found;
    await pause(INTERVAL_MS);
  }
}

const SLICE_MS = 10;

/** Gives the elements, and lets other requests have a turn whenever the caller has worked on them for a while. */
export async function* inTimeSlices<T>(elements: Iterable<T>): AsyncGenerator<T> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const element of elements) {
    yield element;
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
