import { setFlagsFromString } from 'node:v8';

/**
 * Tunes V8's heap, for a process that is ours alone. V8 reads these flags as it runs, so they can be set late. The
 * figures are from the `batch` workload of `bench/server/approvals.js`, on Node.js 26.
 */
export function tuneHeap(): void {
  // By default, garbage may grow to three times what is in use. This saves 30 MB at the peak, at no cost in CPU time.
  setFlagsFromString('--heap-growing-percent=140');
  // An event's objects live until its group commits, so V8 would take them for long-lived, and allocate them in the old
  // generation. Switching that off saves about 7% of the CPU time.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
