import type { Entry } from '../../model/audit.ts';
import type { ItemSummary } from '../../model/item.ts';
import { own, sameJson, type JsonObject } from '../../model/json.ts';
import type { FinalState, EventHandling, Divergence } from './report.ts';

/** An event, and the state and fields that the item had after it. */
interface TimelineEntry {
  /** The index of the step. A timer event has none, because each table has its own timers. */
  step: number | undefined;
  entry: Entry;
  state: string | null;
  fields: JsonObject;
}

/** What happened to an item under one table, kept so that two tables can be compared. */
export class Timeline {
  readonly events: TimelineEntry[] = [];

  /** A timer that changes neither state nor fields, such as a reminder, is left out of the comparison. */
  add(event: TimelineEntry): void {
    const last = this.events.at(-1);
    const isIdle = event.step === undefined && last?.state === event.state && sameJson(last.fields, event.fields);
    if (!isIdle) this.events.push(event);
  }
}

export function finalStateOf(item: ItemSummary | undefined): FinalState | null {
  if (!item) return null;
  const { state, deleted, movedTo, request, fields } = item;
  return { state, deleted, ...(movedTo && { movedTo: movedTo.folder }), outcome: request?.outcome ?? null, fields };
}

const movedIn = ({ entry }: TimelineEntry) => entry.details.routedTo?.find(({ how }) => how === 'move')?.folder;

export const differingFields = (a: JsonObject, b: JsonObject): string[] =>
  [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((name) => !sameJson(own(a, name), own(b, name)));

const outcomeIn = ({ entry }: TimelineEntry) => entry.details.answer?.outcome ?? null;

const haveSameEffect = (a: TimelineEntry, b: TimelineEntry) =>
  a.step === b.step &&
  a.state === b.state &&
  movedIn(a) === movedIn(b) &&
  outcomeIn(a) === outcomeIn(b) &&
  sameJson(a.fields, b.fields);

function handlingOf(event: TimelineEntry | undefined): EventHandling | null {
  if (!event) return null;
  const { result, row, details } = event.entry;
  const { reason, tried, webhooks, calls, routedTo } = details;
  const routes = routedTo?.map(({ folder, how }) => ({ folder, how }));
  return { result, row, state: event.state, reason, tried, routes, webhooks, calls };
}

function describeEvent(happened: TimelineEntry): string {
  const { entry, state } = happened;
  const { event, result, row, from, details } = entry;
  if (result !== 'applied') return `${result}${details.reason ? ` (${details.reason})` : ', with no row for it'}`;
  if (movedIn(happened)) return `"${row}" moves the item to ${movedIn(happened)}`;
  const move = state === from ? `stays in ${state}` : state === null ? 'deletes the item' : `leads to ${state}`;
  if (row !== null) return `"${row}" ${move}`;
  return state === null ? 'applied, with no table' : `${event} ${move}`;
}

function describeDivergence(was: TimelineEntry | undefined, would: TimelineEntry | undefined): string {
  if (!was || !would) {
    const [only, other] = was ? ['Before', 'Draft'] : ['Draft', 'Before'];
    return `${only}: ${describeEvent((was ?? would) as TimelineEntry)}. ${other}: nothing changes at this time.`;
  }
  const passedOver = would.entry.details.tried?.find(({ row }) => row === was.entry.row);
  const fields = would.entry.result === 'applied' ? differingFields(was.fields, would.fields) : [];
  return [
    `Before: ${describeEvent(was)}. Draft: ${describeEvent(would)}.`,
    passedOver && `It passes over "${passedOver.row}": ${passedOver.reason}.`,
    outcomeIn(was) !== outcomeIn(would) &&
      `The outcome is ${outcomeIn(would) ?? 'none'}, not ${outcomeIn(was) ?? 'none'}.`,
    fields.length > 0 && `These fields differ: ${fields.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Of two different events, keeps only the one that came first. A timer comes before the next step. */
function earlier(
  was: TimelineEntry | undefined,
  would: TimelineEntry | undefined,
): [TimelineEntry | undefined, TimelineEntry | undefined] {
  if (!was || !would) return [was, would];
  if (was.step !== would.step) return was.step === undefined ? [was, undefined] : [undefined, would];
  if (was.entry.at === would.entry.at) return [was, would];
  return was.entry.at < would.entry.at ? [was, undefined] : [undefined, would];
}

/** Finds the first event after which two timelines differ in state, fields or outcome. */
export function firstDivergence({ events: before }: Timeline, { events: drafted }: Timeline): Divergence | undefined {
  for (let index = 0; index < Math.max(before.length, drafted.length); index++) {
    const [a, b] = [before[index], drafted[index]];
    if (a && b && haveSameEffect(a, b) && a.entry.at === b.entry.at) continue;
    const [was, would] = earlier(a, b);
    const { at, event, actor } = ((was ?? would) as TimelineEntry).entry;
    return { at, event, actor, was: handlingOf(was), would: handlingOf(would), why: describeDivergence(was, would) };
  }
  return undefined;
}
