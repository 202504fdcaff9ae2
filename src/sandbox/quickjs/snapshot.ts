import type { Wasm } from './wasm.ts';

/** Memory holds the statics, then the C stack, which is empty between calls, then the heap. */
const C_STACK_BYTES = 5 * 2 ** 20;
/** More than the C library allocates as it starts. */
const START_UP_BYTES = 1024;
/** The statics end with their variables, which take under half of this. All before those are constants. */
export const VARIABLE_BYTES = 8 * 1024;
const PROBE_BYTES = 64 * 1024;

export interface Layout {
  staticsEnd: number;
  heapStart: number;
  /** The index of the word in which `sbrk` keeps the end of the heap. */
  heapEndWord: number;
}

/** The whole state of QuickJS. It can be restored into any instance. */
export interface Snapshot {
  layout: Layout;
  statics: Uint8Array;
  heap: Uint8Array;
}

/** Finds the layout of a new instance. The build exports none of these addresses. */
export function findLayout({ module, words }: Wasm): Layout {
  const first = module._malloc(1);
  const staticsEnd = first - C_STACK_BYTES;
  if (staticsEnd <= 0) throw new Error('This build of QuickJS has an unknown memory layout');
  const before = words.slice(0, staticsEnd / 4);
  const probe = module._malloc(PROBE_BYTES);
  // Of the addresses and sizes that change as the heap grows, its end is the greatest.
  const changed = before.map((word, i) => (words[i] === word ? 0 : words[i]!));
  const heapEndWord = changed.indexOf(changed.reduce((a, b) => Math.max(a, b)));
  module._free(probe);
  return { staticsEnd, heapStart: first - START_UP_BYTES, heapEndWord };
}

export const takeSnapshot = ({ bytes, words }: Wasm, layout: Layout): Snapshot => ({
  layout,
  statics: new Uint8Array(bytes.subarray(0, layout.staticsEnd)),
  heap: new Uint8Array(bytes.subarray(layout.heapStart, words[layout.heapEndWord])),
});

/** The constants too are put back before another table's turn, in case a fault in QuickJS let a script write there. */
export function restoreSnapshot({ bytes }: Wasm, { layout, statics, heap }: Snapshot, wasLast: boolean): void {
  const start = wasLast ? statics.length - VARIABLE_BYTES : 0;
  bytes.set(statics.subarray(start), start);
  bytes.set(heap, layout.heapStart);
}
