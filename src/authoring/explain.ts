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

type Finding = [verdict: RowVerdict['verdict'], reason: string];

/** As much of an audit entry as tells what became of the rows. */
export type Story = Pick<Entry, 'event' | 'row' | 'from' | 'result' | 'details'>;

const wasUndone = ({ result }: Story) => result === 'refused' || result === 'failed';
const ending = ({ result }: Story) => (result === 'failed' ? 'failed' : `was ${result}`);

function candidatesOf({ event, from, details }: Story, table: Table): readonly Row[] {
  const kind = ROW_EVENTS.find((one) => one === event);
  const rows = kind ? table.rowsFor(kind, from) : [];
  return kind === 'onTimer' ? rows.filter(({ index }) => index === details.timer) : rows;
}

/** Names need not be unique, but the engine tries the candidates in order, and the entry keeps that order. */
function choiceIn(story: Story, table: Table, found: Map<Row, Finding>): Row | undefined {
  const { tried = [] } = story.details;
  let chosen: Row | undefined;
  for (const [place, row] of candidatesOf(story, table).entries()) {
    const attempt = tried[place];
    if (attempt?.row === row.label) found.set(row, ['passed', attempt.reason]);
    else if (chosen) found.set(row, ['unreached', `"${chosen.label}" comes before it, and was chosen`]);
    else if (row.label !== story.row) found.set(row, ['unreached', `the event ${ending(story)} before it was chosen`]);
    else {
      chosen = row;
      found.set(
        row,
        wasUndone(story) ? ['undone', `the event got to it, and then ${ending(story)}`] : ['fired', 'it was chosen'],
      );
    }
  }
  return chosen;
}

function exitAndEntryIn(story: Story, table: Table, chosen: Row, found: Map<Row, Finding>): void {
  const { ran = [], skipped } = story.details;
  const { newState, event } = chosen;
  const leaves = story.from !== null && (newState !== undefined || event === 'onDelete');
  const exits = leaves ? table.rowsFor('onExit', story.from) : [];
  const entries = newState === undefined ? [] : table.rowsFor('onEnter', newState);
  const wasFalse = new Set(skipped);
  let next = 0;
  for (const row of [...exits, ...entries]) {
    if (!wasFalse.has(row.index) && ran[next] === row.label) {
      next++;
      found.set(
        row,
        wasUndone(story)
          ? ['undone', `it started, and the event ${ending(story)}`]
          : ['ran', row.event === 'onExit' ? `the item left ${story.from}` : `the item entered ${newState}`],
      );
    } else if (wasFalse.has(row.index) || !wasUndone(story)) found.set(row, ['skipped', 'its condition is false']);
    else found.set(row, ['unreached', `the event ${ending(story)} before it ran`]);
  }
}

/** Why a row had no part in an event. */
function whyOther(story: Story, row: Row, chosen: Row | undefined): string {
  const states = row.states.join(', ');
  if (story.event === 'migrate') return 'a migration fires no row';
  if (row.event === 'onEnter') {
    if (chosen?.newState === undefined) return 'no state was entered';
    return `it is for entering ${states}, and the row chosen leads to ${chosen.newState}`;
  }
  if (row.event !== 'onExit' && row.event !== story.event) return `it is for ${row.event}, and this was ${story.event}`;
  if (story.from === null) return 'the item was new, and had no state to leave';
  if (!row.states.some((state) => state === '*' || state === story.from)) {
    return `it is for ${states}, and the item was in ${story.from}`;
  }
  return row.event === 'onExit' ? 'no state was left' : 'it was not its timer that was due';
}

export interface RowOptions {
  /** Also the rows for other states and events. */
  all?: boolean;
  /** A table's scripts are not for everyone who may read an item. */
  showsConditions?: boolean;
}

/** What became of the rows in one event, read from its entry: first those that had a part, in the order of trying. */
export function explainRows(story: Story, table: Table, { all, showsConditions }: RowOptions = {}): RowVerdict[] {
  const found = new Map<Row, Finding>();
  const chosen = choiceIn(story, table, found);
  if (chosen) exitAndEntryIn(story, table, chosen, found);
  for (const row of all ? table.rows : []) {
    if (!found.has(row)) found.set(row, ['other', whyOther(story, row, chosen)]);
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
