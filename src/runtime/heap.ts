import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';

/** For a process that is ours alone. V8 reads these flags at each collection, so they can be set late. */
export function tuneHeap(): void {
  // By default it lets garbage grow to three times what is in use.
  setFlagsFromString('--heap-growing-percent=130');
  // With no core to spare, the collector's helpers only take turns with the work.
  if (availableParallelism() <= 2) setFlagsFromString('--no-parallel-scavenge');
}
