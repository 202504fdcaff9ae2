import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { RELEASE_SYNC, type QuickJSEmscriptenModule, type QuickJSFFI } from 'quickjs-emscripten';
import { SCRIPT_LIMITS } from '../../model/limits.ts';
import { Refusal } from '../../model/problem.ts';

/** The scripts passed their time limit. With a longer one, the same event might succeed. */
export class OutOfTime extends Refusal {
  constructor(detail: string) {
    super('script_limit', detail);
  }
}

/** The sandbox has no memory left. The message completes a sentence that names the script. */
export class OutOfMemory extends Error {}

export const NO_MEMORY = `it needs more than ${SCRIPT_LIMITS.memoryBytes / 2 ** 20} MB of memory`;
const NO_STACK = 'its calls or data are nested too deeply';

/** The limit that an exception out of QuickJS stands for, if any. Deep native recursion overflows the host's stack. */
export function limitBehind(error: unknown): string | undefined {
  if (error instanceof OutOfMemory) return error.message;
  return String(error) === 'RangeError: Maximum call stack size exceeded' ? NO_STACK : undefined;
}

/** The limit that an error inside QuickJS stands for, if any. */
export function limitNamedBy(message: string): string | undefined {
  if (/^InternalError: (out of memory|string too long)/.test(message)) return NO_MEMORY;
  return /^(Internal|Syntax)Error: stack overflow/.test(message) ? NO_STACK : undefined;
}

type Imports = Record<string, Record<string, unknown>>;

// TypeScript declares WebAssembly only along with the DOM.
declare const WebAssembly: {
  compile(bytes: Uint8Array): Promise<object>;
  Instance: new (module: object, imports: Imports) => object;
  Memory: new (limits: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
};

const PAGES = SCRIPT_LIMITS.memoryBytes / 65_536;
const TM_GMTOFF_OFFSET = 36;

/** One instance of QuickJS, with a memory of its own that cannot grow. */
export interface Wasm {
  module: QuickJSEmscriptenModule;
  ffi: QuickJSFFI;
  bytes: Buffer;
  words: Uint32Array;
  /** What the instance takes for the time. */
  clock: { now: number };
}

/** The names of Emscripten's imports are minified, so each is known by what it calls. */
function replaceImport(imports: Imports, call: string, replacement: (...args: never[]) => unknown): void {
  const found = Object.values(imports).flatMap((group) =>
    Object.keys(group).flatMap((name) => (String(group[name]).includes(call) ? [{ group, name }] : [])),
  );
  if (found.length !== 1) throw new Error(`This build of QuickJS has ${found.length} imports that call ${call}`);
  found[0]!.group[found[0]!.name] = replacement;
}

/** Compiles QuickJS once, and gives a function that makes instances of it. */
export async function loadQuickJs(): Promise<() => Promise<Wasm>> {
  const library = createRequire(import.meta.url).resolve('quickjs-emscripten');
  const binary = createRequire(library).resolve('@jitl/quickjs-wasmfile-release-sync/wasm');
  const [compiled, load, Ffi] = await Promise.all([
    readFile(binary).then((code) => WebAssembly.compile(code)),
    RELEASE_SYNC.importModuleLoader(),
    RELEASE_SYNC.importFFI(),
  ]);
  if (typeof load !== 'function') throw new Error('This build of QuickJS has no loader');

  return async () => {
    const wasmMemory = new WebAssembly.Memory({ initial: PAGES, maximum: PAGES });
    const words = new Uint32Array(wasmMemory.buffer);
    const clock = { now: 0 };
    const module = await load({
      wasmMemory,
      instantiateWasm(imports: Imports, receive) {
        replaceImport(imports, 'Date.now(', () => clock.now);
        // localtime(): QuickJS reads only the offset from UTC.
        replaceImport(imports, '.getSeconds(', (_: bigint, tm: number) => (words[(tm + TM_GMTOFF_OFFSET) / 4] = 0));
        // An exception of the host unwinds through QuickJS, so no script can catch it.
        replaceImport(imports, '.grow(', () => {
          throw new OutOfMemory(NO_MEMORY);
        });
        receive(new WebAssembly.Instance(compiled, imports));
        return {};
      },
    });
    return { module, ffi: new Ffi(module), bytes: Buffer.from(wasmMemory.buffer), words, clock };
  };
}

/** Memory holds the statics, then the C stack, which is empty between calls, then the heap. */
const C_STACK_BYTES = 5 * 2 ** 20;
/** More than the C library allocates as it starts. */
const START_UP_BYTES = 1024;
/** The statics end with their variables, which take under half of this. All before those are constants. */
export const VARIABLE_BYTES = 8 * 1024;
const PROBE_BYTES = 64 * 1024;

interface MemoryLayout {
  staticsEnd: number;
  heapStart: number;
  /** The index of the word in which `sbrk` keeps the end of the heap. */
  heapEndWord: number;
}

/** The whole state of QuickJS. It can be restored into any instance. */
export interface Snapshot {
  layout: MemoryLayout;
  statics: Uint8Array;
  heap: Uint8Array;
}

/** Finds the layout of a new instance. The build exports none of these addresses. */
export function findLayout({ module, words }: Wasm): MemoryLayout {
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

export const takeSnapshot = ({ bytes, words }: Wasm, layout: MemoryLayout): Snapshot => ({
  layout,
  statics: new Uint8Array(bytes.subarray(0, layout.staticsEnd)),
  heap: new Uint8Array(bytes.subarray(layout.heapStart, words[layout.heapEndWord])),
});

/**
 * Restores a snapshot. When the table changes, the constants are restored too, in case a bug in QuickJS let a script
 * write there.
 */
export function restoreSnapshot({ bytes }: Wasm, { layout, statics, heap }: Snapshot, wasLast: boolean): void {
  const start = wasLast ? statics.length - VARIABLE_BYTES : 0;
  bytes.set(statics.subarray(start), start);
  bytes.set(heap, layout.heapStart);
}
