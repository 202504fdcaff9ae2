import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { RELEASE_SYNC, type QuickJSEmscriptenModule, type QuickJSFFI } from 'quickjs-emscripten';
import { SCRIPT_LIMITS } from '../../model/limits.ts';
import { NO_MEMORY, OutOfRoom } from './limits.ts';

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
          throw new OutOfRoom(NO_MEMORY);
        });
        receive(new WebAssembly.Instance(compiled, imports));
        return {};
      },
    });
    return { module, ffi: new Ffi(module), bytes: Buffer.from(wasmMemory.buffer), words, clock };
  };
}
