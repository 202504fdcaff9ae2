// The process in which the privileged scripts of one event run. It ends with the event.
import { readSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { QUERY_NAMES, VALUE_NAMES, type Scope } from '../../engine/scripts.ts';
import type { Json } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { createFunctions, createHtmlTag, createOutputs, createViews } from '../guest/globals.ts';
import { createGuards, createValues } from '../guest/guards.ts';
import { FILENAME, isStatements, link, slotOf, type RowScripts } from '../link.ts';
import { NAME_LISTS, ScriptHost } from '../script-host.ts';
import {
  QUERY_FD,
  STORE_METHODS,
  type PlainScope,
  type ScriptCall,
  type ScriptQuery,
  type ScriptReport,
  type ScriptRequest,
  type ScriptSetup,
} from './protocol.ts';

/** Blocks until the server answers, since `user()` gives its result at once in both modes. */
function askServer(query: ScriptQuery): Json {
  const line = Buffer.from(`${JSON.stringify(query)}\n`);
  for (let sent = 0; sent < line.length;) sent += writeSync(QUERY_FD, line, sent);
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const chunk = Buffer.allocUnsafe(65_536);
    const length = readSync(QUERY_FD, chunk);
    if (length === 0) process.exit(1);
    chunks.push(chunk.subarray(0, length));
  }
  const { value = null, error } = JSON.parse(Buffer.concat(chunks).toString()) as { value?: Json; error?: string };
  if (error !== undefined) throw new Error(error);
  return value;
}

function scopeOf({ text, values, children, ...rest }: PlainScope): Scope {
  const getters = VALUE_NAMES.map((name) => [name, () => values[name]]);
  const queries = QUERY_NAMES.map((name) => [name, (...args: Json[]) => askServer({ name, args })]);
  const given = { text: () => text, reads: [], children: (key: string) => children[key] ?? [] };
  return { ...rest, ...Object.fromEntries([...getters, ...queries]), ...given };
}

class PrivilegedSession extends ScriptHost {
  readonly #rows: readonly Row[];
  readonly #source: string;
  readonly #values = createValues();
  readonly #guards = createGuards(this, this.#values);
  readonly #views = createViews(this, this.#values, this.#guards, NAME_LISTS);
  readonly #outputs;
  #scriptAt: RowScripts | undefined;

  constructor({ program, scope }: ScriptSetup) {
    const { source, spans } = link(program, 'async function');
    super(scopeOf(scope), spans);
    this.#rows = program.rows;
    this.#source = source;
    const functions = createFunctions(this, this.#guards, NAME_LISTS, createHtmlTag());
    const require = createRequire(join(process.cwd(), 'script.js'));
    const all = { ...functions, store: this.#store(), require };
    const reservedNames = [...NAME_LISTS.reservedNames, 'store', 'require'];
    this.#outputs = createOutputs(this, this.#values, this.#views, all, { ...NAME_LISTS, reservedNames });
  }

  async run(call: ScriptCall): Promise<ScriptReport> {
    const row = this.#rows[call.row] as Row;
    Object.assign(this, { row, to: call.to });
    if (call.state !== null) this.enter(call.state);
    let value: ScriptReport['value'];
    try {
      this.#scriptAt ??= await (
        runInThisContext(`'use strict';${this.#source}`, FILENAME) as () => Promise<RowScripts>
      )();
      this.script = call.script;
      value = await this.#evaluate(this.#scriptAt.call(slotOf(row, call.script)));
    } catch (error) {
      this.#outputs.report(error);
    }
    const problem = this.failure instanceof Refusal ? this.failure.problem : undefined;
    return { value, problem, results: isStatements(call.script) ? this.soFar() : undefined };
  }

  random(): number {
    return Math.random();
  }

  protected limitNamedBy(): undefined {}

  async #evaluate(script: () => unknown): Promise<ScriptReport['value']> {
    this.#guards.beginScript(isStatements(this.script));
    try {
      const value = await script();
      if (this.script === 'condition') return this.#outputs.condition(value) === 'true';
      return this.script === 'at' ? this.dateIn(this.#outputs.at(value)) : undefined;
    } finally {
      // Even after a throw, since compensation needs what the action had noted in the item.
      this.#guards.endScript(this.#views.item);
    }
  }

  #store() {
    const method = (name: ScriptQuery['name'], args: Json[]) => {
      const isRead = name === 'get' || name === 'list';
      if (!isRead && this.script !== 'action') this.#guards.refuse(`only an action can call store.${name}()`);
      return askServer({ name, args });
    };
    return Object.fromEntries(STORE_METHODS.map((name) => [name, (...args: Json[]) => method(name, args)]));
  }
}

let session: PrivilegedSession | undefined;
process.on('disconnect', () => process.exit(1));
process.on('message', ({ setup, call }: ScriptRequest) => {
  if (setup) session = new PrivilegedSession(setup);
  void session?.run(call).then((report) => process.send?.({ report }));
});
