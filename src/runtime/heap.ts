import { setFlagsFromString } from 'node:v8';

/** For a process that is ours alone. V8 reads these flags as it runs, so they can be set late. */
export function tuneHeap(): void {
  // By default, garbage may grow to three times what is in use.
  setFlagsFromString('--heap-growing-percent=140');
  // An event's objects live until its group commits, which V8 would take for long-lived.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
