import { setImmediate as nextTurn } from 'node:timers/promises';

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
