import {
  EvalFlags,
  type EvalDetectModule,
  type HostRefId,
  type IntrinsicsFlags,
  type JSContextPointer,
  type JSValueConstPointer,
  type JSValueConstPointerPointer,
  type JSValuePointer,
  type OwnedHeapCharPointer,
} from 'quickjs-emscripten';
import type { Json } from '../../model/json.ts';
import type { Host } from '../guest/host.ts';
import { PARTS, PRELUDE, type EntryPoints } from './prelude.ts';
import { findLayout, restoreSnapshot, takeSnapshot, type Snapshot, type Wasm } from './wasm.ts';

const MAX_STACK_BYTES = 256 * 1024;
const HOST_CALLS = [
  'keys',
  'property',
  'value',
  'kept',
  'reads',
  'query',
  'random',
  'effect',
  'change',
  'changeField',
  'removeField',
  'fail',
  'threw',
] as const;

export type JsValue = JSValuePointer | JSValueConstPointer;

/** The host of a running script. It stops the script by throwing from any of its methods. */
export interface Supervisor extends Host {
  /** Called every few thousand steps. */
  poll(): void;
}

/** QuickJS with the prelude loaded. Its addresses hold in every snapshot made from it. */
export interface Base {
  snapshot: Snapshot;
  context: JSContextPointer;
  argv: JSValueConstPointerPointer;
  parseJson: JsValue;
  entry: Record<keyof EntryPoints, JsValue>;
}

/**
 * Calls into one instance of QuickJS. It works on the library's C interface, since handles cost more than a typical
 * script does and do not survive a restore. Only text is freed: the next restore takes care of the rest.
 */
export class Machine {
  readonly base: Base;
  /** An exception has unwound through QuickJS and left its stack pointer wrong, so this instance must be replaced. */
  broken = false;
  readonly #wasm: Wasm;
  readonly #context: JSContextPointer;
  readonly #argv: JSValueConstPointerPointer;
  #supervisor: Supervisor | undefined;
  #restored: Snapshot | undefined;

  constructor(wasm: Wasm, base?: Base) {
    const { module, ffi } = (this.#wasm = wasm);
    const noModules = () => {
      throw new Error('The sandbox loads no modules');
    };
    module.callbacks = {
      callFunction: (_, _context, _this, argc, argv, id) => this.#answer(HOST_CALLS[id - 1]!, argc, argv),
      shouldInterrupt: () => {
        this.#supervisor?.poll();
        return 0;
      },
      freeHostRef() {},
      loadModuleSource: noModules,
      normalizeModule: noModules,
    };
    if (base) {
      this.#context = base.context;
      this.#argv = base.argv;
      this.base = base;
      return;
    }
    const layout = findLayout(wasm);
    const runtime = ffi.QTS_NewRuntime();
    ffi.QTS_RuntimeSetMaxStackSize(runtime, MAX_STACK_BYTES);
    ffi.QTS_RuntimeEnableInterruptHandler(runtime);
    const context = (this.#context = ffi.QTS_NewContext(runtime, 0 as IntrinsicsFlags));
    const argv = (this.#argv = module._malloc(4) as JSValueConstPointerPointer);
    const parseJson = this.evaluate('JSON.parse', 'prelude');
    const entry = this.#loadPrelude();
    this.base = { context, argv, parseJson, entry, snapshot: takeSnapshot(wasm, layout) };
  }

  /** Puts the machine in the state of a snapshot, for one event or one compilation. */
  restore(snapshot: Snapshot, supervisor?: Supervisor, now = 0): void {
    restoreSnapshot(this.#wasm, snapshot, snapshot === this.#restored);
    this.#restored = snapshot;
    this.#supervisor = supervisor;
    this.#wasm.clock.now = now;
  }

  snapshot(): Snapshot {
    return takeSnapshot(this.#wasm, this.base.snapshot.layout);
  }

  /** Gives the value of strict code. What the code throws becomes a SyntaxError, with the stack that QuickJS gave. */
  evaluate(source: string, filename: string): JsValue {
    const { ffi, module } = this.#wasm;
    const text = this.#write(source);
    const flags = EvalFlags.JS_EVAL_FLAG_STRICT as EvalFlags;
    const value = ffi.QTS_Eval(this.#context, text, Buffer.byteLength(source), filename, 0 as EvalDetectModule, flags);
    module._free(text);
    const error = ffi.QTS_ResolveException(this.#context, value);
    if (!error) return value;
    const stack = this.#read(this.#property(error, 'stack'));
    throw Object.assign(new SyntaxError(this.#read(error)), { stack });
  }

  /** Gives the entry's JSON text, or undefined if it threw. */
  enter(name: keyof EntryPoints, argument: JsValue): string | undefined {
    return this.#read(this.#call(this.base.entry[name], argument));
  }

  number(value: number): JSValuePointer {
    return this.#wasm.ffi.QTS_NewFloat64(this.#context, value);
  }

  #loadPrelude(): Base['entry'] {
    const { ffi } = this.#wasm;
    const [host, parts] = [ffi.QTS_NewObject(this.#context), ffi.QTS_NewObject(this.#context)];
    HOST_CALLS.forEach((name, i) => {
      const call = ffi.QTS_NewFunction(this.#context, name, 0, false, (i + 1) as HostRefId);
      ffi.QTS_SetProp(this.#context, host, this.#string(name), call);
    });
    ffi.QTS_SetProp(this.#context, parts, this.#string('host'), host);
    for (const [name, source] of Object.entries(PARTS)) {
      ffi.QTS_SetProp(this.#context, parts, this.#string(name), this.evaluate(source, 'prelude'));
    }
    const entry = this.#call(this.evaluate(PRELUDE, 'prelude'), parts);
    const part = (name: keyof EntryPoints) => this.#property(entry, name);
    return { common: part('common'), condition: part('condition'), action: part('action'), at: part('at') };
  }

  #answer(name: keyof Host, argc: number, argv: JSValueConstPointer): JSValuePointer {
    const argument = (i: number) =>
      i < argc ? this.#read(this.#wasm.ffi.QTS_ArgvGetJSValueConstPointer(argv, i)) : undefined;
    const host = this.#supervisor as unknown as Record<keyof Host, (a?: string, b?: string) => Json | undefined>;
    return this.#copyIn(host[name](argument(0), argument(1)));
  }

  #copyIn(value: Json | undefined): JSValuePointer {
    const { ffi } = this.#wasm;
    if (value === undefined) return 0 as JSValuePointer;
    if (value === null) return ffi.QTS_DupValuePointer(this.#context, ffi.QTS_GetNull());
    if (typeof value === 'number') return this.number(value);
    if (typeof value === 'boolean') {
      return ffi.QTS_DupValuePointer(this.#context, value ? ffi.QTS_GetTrue() : ffi.QTS_GetFalse());
    }
    // A C string holds neither NUL nor half a surrogate pair.
    if (typeof value === 'string' && !value.includes('\0') && value.isWellFormed()) return this.#string(value);
    const json = this.#string(JSON.stringify(value));
    const parsed = this.#call(this.base.parseJson, json);
    ffi.QTS_FreeValuePointer(this.#context, json);
    return parsed;
  }

  #call(callee: JsValue, argument: JsValue): JSValuePointer {
    const { ffi, words } = this.#wasm;
    words[this.#argv / 4] = argument;
    return ffi.QTS_Call(this.#context, callee, ffi.QTS_GetUndefined(), 1, this.#argv);
  }

  #property(object: JsValue, key: string): JsValue {
    return this.#wasm.ffi.QTS_GetProp(this.#context, object, this.#string(key));
  }

  #write(text: string): OwnedHeapCharPointer {
    const { module, bytes } = this.#wasm;
    const length = Buffer.byteLength(text);
    const start = module._malloc(length + 1);
    bytes.write(text, start, length);
    bytes[start + length] = 0;
    return start as OwnedHeapCharPointer;
  }

  #string(text: string): JSValuePointer {
    const start = this.#write(text);
    const value = this.#wasm.ffi.QTS_NewString(this.#context, start);
    this.#wasm.module._free(start);
    return value;
  }

  #read(value: JsValue): string | undefined {
    const { ffi, bytes } = this.#wasm;
    const start = ffi.QTS_GetString(this.#context, value);
    if (!start) return undefined;
    const text = bytes.toString('utf8', start, bytes.indexOf(0, start));
    ffi.QTS_FreeCString(this.#context, start);
    return text;
  }
}
