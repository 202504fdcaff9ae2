import type { JsonObject } from '../model/json.ts';
import { ANY_VALUE, comparable } from '../model/list.ts';
import { Refusal, type Finding, type TriedRow } from '../model/problem.ts';
import { nameRow } from '../model/row.ts';
import { describeFindings } from '../model/schema.ts';
import { isAdhoc, type Row, type RowEvent } from '../model/table.ts';
import type { EventContext } from './context.ts';
import { applyEffects, applyItem } from './effects.ts';
import { lookUpRows } from './inputs.ts';
import { closeRequest } from './requests/open.ts';
import { recordEvent, remember } from './renewal/recorded-event.ts';
import { recordChanges, recordEditor, renewIfOutdated } from './renewal/renew.ts';
import { checkAdhocMail, checkPrivilege } from './rights.ts';
import { scopeOf, type EventDetails } from './scope.ts';
import type { Scope, ScriptResults, ScriptSession } from './scripts.ts';
import type { Table } from './table/compile.ts';
import type { ListChoice } from './table/fields.ts';
import { areAlternatives, renewingRows } from './table/rows.ts';
import { setAtTimer, restartTimers } from './timers.ts';

/** Gives the reason why a row is not for this event or this actor, or nothing if it is. */
type RowFilter = (row: Row) => string | undefined;

/** The values that are none of their list's choices. One that the item had before stays good when the list drops it. */
function unlisted(ctx: EventContext, table: Table, choices: ListChoice[]): Finding[] {
  if (choices.length === 0) return [];
  const keyOf = ({ list, column, value }: ListChoice) => JSON.stringify([list, column, value]);
  const held = new Set(ctx.input.item ? table.checkFields(ctx.input.item.fields).choices.map(keyOf) : []);
  return choices.flatMap((choice) => {
    const { list, column, value, path } = choice;
    if (held.has(keyOf(choice))) return [];
    const { columns, rows } = lookUpRows(ctx, { list, values: { [column]: value }, all: true });
    const index = columns.findIndex((one) => comparable(one) === comparable(column));
    const isListed = value !== ANY_VALUE && rows.some(({ cells }) => String(cells[index]) === String(value));
    return isListed
      ? []
      : { path, message: `is ${JSON.stringify(value).slice(0, 100)}, which is not in the list "${list}"` };
  });
}

export function checkFields(ctx: EventContext, table: Table): void {
  const { findings, choices } = table.checkFields(ctx.item.fields);
  const problems = findings.length ? findings : unlisted(ctx, table, choices);
  if (problems.length === 0) return;
  throw new Refusal('invalid_fields', `The fields do not fit: ${describeFindings(problems)}.`, { problems });
}

/** Chooses and fires a table's rows for one event. No sandbox is opened until a row has a script to run. */
export class RowRunner {
  readonly #ctx: EventContext;
  readonly #table: Table;
  readonly #cause: EventDetails;
  readonly #tried: TriedRow[] = [];
  /** The rows that were skipped only because the actor may not fire them. Their conditions have not been run. */
  readonly #forbidden: { row: Row; reason: string }[] = [];
  /**
   * Lists the rows that fit the event and that the actor may fire. It is a function, since few events need the list.
   */
  #candidates = (): readonly Row[] => [];
  #scope: Scope | undefined;
  #session: ScriptSession | undefined;
  #acted = false;

  constructor(ctx: EventContext, table: Table, cause: EventDetails) {
    checkPrivilege(ctx, table);
    this.#ctx = ctx;
    this.#table = table;
    this.#cause = cause;
  }

  /** The first of these rows that fits the event, is open to the actor, and whose condition holds. */
  async choose(rows: readonly Row[], unfit?: RowFilter, forbidden?: RowFilter): Promise<Row | undefined> {
    this.#candidates = () => rows.filter((row) => !unfit?.(row) && !forbidden?.(row));
    for (const row of rows) {
      let reason = unfit?.(row);
      if (!reason && (reason = forbidden?.(row))) this.#forbidden.push({ row, reason });
      if (!reason && (await this.#holds(row, this.#destination(row)))) return row;
      this.#tried.push({ row: row.label, reason: reason ?? 'its condition is false' });
      this.#ctx.entry.details.tried = this.#tried;
    }
    return undefined;
  }

  /** Explains why `choose` found no row. */
  async refusal(what: string): Promise<Refusal> {
    const tried = this.#tried;
    for (const { row, reason } of this.#forbidden) {
      if (!(await this.#holds(row, this.#destination(row)))) continue;
      return new Refusal('forbidden', `${nameRow(row)} would allow ${what}, but ${reason}.`, { tried });
    }
    const { state } = this.#ctx.item;
    return new Refusal('no_matching_row', `No row allows ${what}${state ? ` in state ${state}` : ''}.`, { tried });
  }

  /** Runs the exit rows, the action and the entry rows, and applies what they did. */
  async fire(row: Row): Promise<void> {
    const ctx = this.#ctx;
    const { item } = ctx;
    const to = this.#destination(row);
    const leaves = row.newState !== undefined || row.event === 'onDelete';
    ctx.entry.row = row.label;
    ctx.entry.result = 'applied';

    if (leaves && item.state !== null) await this.#actOnAll(this.#table.rowsFor('onExit', item.state), to);
    await this.#act(row, to);
    let itemOnEntry: JsonObject | null = null;
    if (row.newState !== undefined) {
      this.#session?.enter(row.newState);
      item.state = row.newState;
      item.open = !this.#table.final.has(row.newState);
      item.enteredAt = item.version + 1;
      item.stateSince = ctx.at;
      if (row.event === 'onChange' || row.event === 'onReceive') item.advancedBy = ctx.actor?.email ?? null;
      restartTimers(ctx, this.#table);
      const entryRows = this.#table.rowsFor('onEnter', row.newState);
      if (this.#acted && entryRows.length) itemOnEntry = (await (await this.#scripts()).results()).item;
      await this.#actOnAll(entryRows, to);
    }
    if (row.event === 'onDelete') item.deleted = true;

    const results = this.#acted ? await (await this.#scripts()).results() : undefined;
    const [asking, escalating] = results ? this.#recordings(row, itemOnEntry, results) : [];
    if (results) applyItem(ctx, this.#table, row, results.item);
    // This comes before timers and effects use the fields, so that bad input is not reported as a script's mistake.
    if (!item.deleted) checkFields(ctx, this.#table);
    await this.setAtTimers(to);
    recordEditor(ctx, this.#cause);
    const changed = recordChanges(ctx);
    if (leaves) closeRequest(ctx);
    if (results) applyEffects(ctx, this.#table, results.effects);
    if (item.request?.status === 'open') remember(item.request, asking, escalating);
    if (!item.deleted && changed.length) await renewIfOutdated(ctx, this.#table, changed);
    if (isAdhoc(item.workflow)) checkAdhocMail(ctx);
    if (item.deleted) this.#finishDeletion();
  }

  /** Records this event for its `ask` and for its `escalate`, so that an edit can run the same scripts again. */
  #recordings(fired: Row, itemOnEntry: JsonObject | null, { item: itemAtEnd, effects }: ScriptResults) {
    return ['ask', 'escalate'].map((wanted) => {
      const call = effects.find(({ name }) => name === wanted);
      if (!call || !this.#scope || !this.#isRenewable()) return undefined;
      const rows = fired.event === 'onTimer' ? this.#timersLike(fired) : this.#candidates();
      const caller = this.#table.rows[call.row] as Row;
      return recordEvent({ scope: this.#scope, about: this.#cause.about, rows, caller, itemOnEntry, itemAtEnd });
    });
  }

  #isRenewable(): boolean {
    return !this.#table.privileged && renewingRows(this.#table.rowsFor, this.#ctx.item.state).length > 0;
  }

  /**
   * The timer that fired, and its alternatives. Each timer is an event of its own, so `choose` has not seen them
   * together.
   */
  #timersLike(fired: Row): Row[] {
    const timers = this.#table.rowsFor('onTimer', this.#ctx.entry.from);
    const isLike = (row: Row) => areAlternatives(row, fired) && row.newState === fired.newState;
    return [fired, ...timers.filter((row) => row !== fired && isLike(row))];
  }

  /** Runs the `at` expressions of the item's state, and sets their timers. */
  async setAtTimers(to: string | null): Promise<void> {
    const { item } = this.#ctx;
    if (item.deleted) return;
    for (const row of this.#table.rowsFor('onTimer', item.state)) {
      if (row.at !== undefined) setAtTimer(this.#ctx, row, await (await this.#scripts()).dueAt(row, to));
    }
  }

  #destination(row: Row): string | null {
    return row.event === 'onDelete' ? null : (row.newState ?? this.#ctx.item.state);
  }

  async #scripts(): Promise<ScriptSession> {
    this.#scope ??= scopeOf(this.#ctx, this.#cause);
    this.#session ??= await this.#ctx.input.scripts.open(this.#table, this.#scope);
    return this.#session;
  }

  async #holds(row: Row, to: string | null): Promise<boolean> {
    return row.condition === undefined || (await this.#scripts()).condition(row, to);
  }

  async #act(row: Row, to: string | null): Promise<void> {
    if (row.action === undefined) return;
    this.#acted = true;
    await (await this.#scripts()).action(row, to);
  }

  async #actOnAll(rows: readonly Row[], to: string | null): Promise<void> {
    const { details } = this.#ctx.entry;
    for (const row of rows) {
      if (await this.#holds(row, to)) {
        (details.ran ??= []).push(row.label);
        await this.#act(row, to);
      } else (details.skipped ??= []).push(row.index);
    }
  }

  #finishDeletion(): void {
    const ctx = this.#ctx;
    closeRequest(ctx);
    ctx.item.open = false;
    ctx.item.timers = [];
    // A deleted item's request cannot be answered, so its mail is not sent.
    ctx.letters = ctx.letters.filter(({ letter }) => letter.kind !== 'request');
    ctx.entry.details.asked = undefined;
  }
}

/** Fires the first row that takes an event which has no actor, and says whether there was one. */
export async function fireFirstRow(ctx: EventContext, event: RowEvent, details: EventDetails): Promise<boolean> {
  const { table } = ctx.input;
  if (!table) return false;
  const rows = new RowRunner(ctx, table, details);
  const row = await rows.choose(table.rowsFor(event, ctx.item.state));
  if (row) await rows.fire(row);
  return row !== undefined;
}
