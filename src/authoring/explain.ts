import { Type, type Static } from 'typebox';
import { pendingOf } from '../engine/requests/tally.ts';
import type { Table } from '../engine/table/compile.ts';
import type { Entry } from '../model/audit.ts';
import type { ItemSummary } from '../model/item.ts';
import { ROW_EVENTS, type Row } from '../model/table.ts';

export const RowVerdict = Type.Object({
  number: Type.Integer({ description: 'Its place in the table, from 1.' }),
  row: Type.String(),
  event: Type.Enum(ROW_EVENTS),
  verdict: Type.Enum(['fired', 'ran', 'undone', 'passed', 'skipped', 'unreached', 'other']),
  reason: Type.String(),
  condition: Type.Optional(Type.String({ description: 'Only for those who may read tables.' })),
});
export type RowVerdict = Static<typeof RowVerdict>;

type Explanation = [verdict: RowVerdict['verdict'], reason: string];

/** The parts of an audit entry that show what happened to each row. */
type ExplainedEntry = Pick<Entry, 'event' | 'row' | 'from' | 'result' | 'details'>;

const wasUndone = ({ result }: ExplainedEntry) => result === 'refused' || result === 'failed';
const resultPhrase = ({ result }: ExplainedEntry) => (result === 'failed' ? 'failed' : `was ${result}`);

function candidatesOf({ event, from, details }: ExplainedEntry, table: Table): readonly Row[] {
  const kind = ROW_EVENTS.find((one) => one === event);
  const rows = kind ? table.rowsFor(kind, from) : [];
  return kind === 'onTimer' ? rows.filter(({ index }) => index === details.timer) : rows;
}

/** Rows are matched by position, since names need not be unique. The entry lists them in the order they were tried. */
function explainChoice(entry: ExplainedEntry, table: Table, found: Map<Row, Explanation>): Row | undefined {
  const { tried = [] } = entry.details;
  let chosen: Row | undefined;
  for (const [place, row] of candidatesOf(entry, table).entries()) {
    const attempt = tried[place];
    if (attempt?.row === row.label) found.set(row, ['passed', attempt.reason]);
    else if (chosen) found.set(row, ['unreached', `"${chosen.label}" comes before it, and was chosen`]);
    else if (row.label !== entry.row)
      found.set(row, ['unreached', `the event ${resultPhrase(entry)} before it was chosen`]);
    else {
      chosen = row;
      if (wasUndone(entry)) found.set(row, ['undone', `the event got to it, and then ${resultPhrase(entry)}`]);
      else found.set(row, ['fired', 'it was chosen']);
    }
  }
  return chosen;
}

function explainExitAndEntry(entry: ExplainedEntry, table: Table, chosen: Row, found: Map<Row, Explanation>): void {
  const { ran = [], skipped } = entry.details;
  const { newState, event } = chosen;
  const leaves = entry.from !== null && (newState !== undefined || event === 'onDelete');
  const exits = leaves ? table.rowsFor('onExit', entry.from) : [];
  const entries = newState === undefined ? [] : table.rowsFor('onEnter', newState);
  const wasFalse = new Set(skipped);
  let next = 0;
  for (const row of [...exits, ...entries]) {
    if (!wasFalse.has(row.index) && ran[next] === row.label) {
      next++;
      const move = row.event === 'onExit' ? `the item left ${entry.from}` : `the item entered ${newState}`;
      found.set(row, wasUndone(entry) ? ['undone', `it started, and the event ${resultPhrase(entry)}`] : ['ran', move]);
    } else if (wasFalse.has(row.index) || !wasUndone(entry)) found.set(row, ['skipped', 'its condition is false']);
    else found.set(row, ['unreached', `the event ${resultPhrase(entry)} before it ran`]);
  }
}

/** Says why a row was not a candidate for an event. */
function whyOther(entry: ExplainedEntry, row: Row, chosen: Row | undefined): string {
  const states = row.states.join(', ');
  if (entry.event === 'migrate') return 'a migration fires no row';
  if (row.event === 'onEnter') {
    if (chosen?.newState === undefined) return 'no state was entered';
    return `it is for entering ${states}, and the row chosen leads to ${chosen.newState}`;
  }
  if (row.event !== 'onExit' && row.event !== entry.event) return `it is for ${row.event}, and this was ${entry.event}`;
  if (entry.from === null) return 'the item was new, and had no state to leave';
  if (!row.states.some((state) => state === '*' || state === entry.from)) {
    return `it is for ${states}, and the item was in ${entry.from}`;
  }
  return row.event === 'onExit' ? 'no state was left' : 'it was not its timer that was due';
}

interface ExplainOptions {
  /** Includes the rows for other states and events. */
  all?: boolean;
  /** Includes the conditions, which not everyone who may read an item is allowed to see. */
  showsConditions?: boolean;
}

/** Explains what happened to each row in one event. The candidates come first, in the order they were tried. */
export function explainRows(
  entry: ExplainedEntry,
  table: Table,
  { all, showsConditions }: ExplainOptions = {},
): RowVerdict[] {
  const found = new Map<Row, Explanation>();
  const chosen = explainChoice(entry, table, found);
  if (chosen) explainExitAndEntry(entry, table, chosen, found);
  for (const row of all ? table.rows : []) {
    if (!found.has(row)) found.set(row, ['other', whyOther(entry, row, chosen)]);
  }
  return Array.from(found, ([{ index, label, event, condition }, [verdict, reason]]) => ({
    number: index + 1,
    row: label,
    event,
    verdict,
    reason,
    condition: showsConditions && verdict !== 'other' ? condition : undefined,
  }));
}

const Text = Type.String();

export const TimerView = Type.Object({
  number: Type.Integer({ description: "Its row's place in the table, from 1." }),
  row: Text,
  dueAt: Text,
  newState: Type.Optional(Text),
});
export type TimerView = Static<typeof TimerView>;

/** The timers that are running, soonest first. */
export function timersOf(item: Pick<ItemSummary, 'timers'> | null | undefined, table: Table | undefined): TimerView[] {
  const running = (item?.timers ?? []).flatMap(({ row: index, dueAt }) => {
    const row = table?.rows[index];
    return row && dueAt !== null ? { row, dueAt } : [];
  });
  return running
    .sort((a, b) => a.dueAt - b.dueAt || a.row.index - b.row.index)
    .map(({ row: { index, label, newState }, dueAt }) => ({
      number: index + 1,
      row: label,
      dueAt: new Date(dueAt).toISOString(),
      newState,
    }));
}

/** Whose answers and which timers an item is waiting for. */
export const waitingOf = (item: ItemSummary, table: Table | undefined): { people: string[]; timers: TimerView[] } => ({
  people: item.request?.status === 'open' ? pendingOf(item.request) : [],
  timers: timersOf(item, table),
});
