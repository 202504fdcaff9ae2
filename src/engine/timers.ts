import type { Item, Timer } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import { nameRow } from '../model/row.ts';
import type { Row } from '../model/table.ts';
import type { Table } from './table/compile.ts';
import { addDuration, nextOccurrence, parseDuration, roughMs, type Duration, type Schedule } from './duration.ts';
import type { EventContext } from './context.ts';

/** How many dates an `at` row remembers, and how many it may catch up on at once. */
const MAX_FIRED = 1000;

function checkedDuration(text: string): Duration {
  const duration = parseDuration(text);
  if (!duration) throw new Error(`a published table holds the bad duration "${text}"`);
  return duration;
}

export const scheduleOf = (since: number, { after, every = '' }: Row): Schedule => ({
  since,
  after: after === undefined ? undefined : checkedDuration(after),
  every: checkedDuration(every),
});

function setTimer(item: Item, timer: Timer): void {
  const others = item.timers.filter(({ row }) => row !== timer.row);
  item.timers = timer.dueAt === null && !timer.fired ? others : [...others, timer];
}

/** The timer of an `after` or `every` row that began to count at this moment. */
export function timerSince(since: number, row: Row, { calendar }: Table): Timer & { dueAt: number } {
  const wait = checkedDuration(row.after ?? row.every ?? '');
  return { row: row.index, dueAt: addDuration(since, wait, calendar), since };
}

/**
 * Starts the timers of the state that the item enters. The dates that `at` rows have fired for are kept, or else a row
 * that re-enters its state would fire for ever.
 */
export function restartTimers({ item, input }: EventContext, table: Table): void {
  item.timers = item.timers.filter((timer) => timer.fired).map((timer) => ({ ...timer, dueAt: null }));
  for (const row of table.rowsFor('onTimer', item.state)) {
    if (row.at === undefined) item.timers.push(timerSince(input.now, row, table));
  }
}

/** Points an `at` row's timer at a date, unless it has already fired for that one. */
export function setAtTimer({ item, input }: EventContext, row: Row, date: number | null): void {
  const { fired, restless: earlier = 0 } = item.timers.find((timer) => timer.row === row.index) ?? {};
  const dueAt = date !== null && fired?.includes(date) ? null : date;
  const restless = input.event.type === 'timer' && dueAt !== null && dueAt <= input.now ? earlier + 1 : undefined;
  if (restless && restless > MAX_FIRED) {
    const detail = `${nameRow(row)}, at: it gave a new date in the past ${MAX_FIRED} times running.`;
    throw new Refusal('script_limit', detail);
  }
  setTimer(item, { row: row.index, dueAt, fired, restless });
}

/** Gives the row of the earliest timer that is due, and moves that timer on to its next occurrence. */
export function takeDueTimer({ item, input: { now } }: EventContext, table: Table): Row | undefined {
  const [timer] = item.timers
    .flatMap(({ dueAt, ...rest }) => (dueAt !== null && dueAt <= now ? { dueAt, ...rest } : []))
    .sort((a, b) => a.dueAt - b.dueAt || a.row - b.row);
  const row = timer && table.rows[timer.row];
  if (!row) return undefined;
  const { dueAt, first = dueAt, fired = [], restless, since = item.enteredAt } = timer;
  if (row.every === undefined) {
    const dates = row.at === undefined ? undefined : [...fired, dueAt].slice(-MAX_FIRED);
    setTimer(item, { row: row.index, dueAt: null, fired: dates, restless });
  } else {
    const schedule = scheduleOf(since, row);
    // A stored time may be a little off the schedule, as when a zone's rules have changed. It must not fire twice.
    const next = nextOccurrence(
      schedule,
      Math.max(now, dueAt + Math.floor(roughMs(schedule.every) / 2)),
      table.calendar,
    );
    setTimer(item, { row: row.index, dueAt: next, since, first });
  }
  return row;
}
