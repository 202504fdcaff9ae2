import type { Entry } from '../../model/audit.ts';
import type { ItemSummary } from '../../model/item.ts';
import { own, sameJson, type JsonObject } from '../../model/json.ts';
import type { Ending, Handling, Parting } from './report.ts';

/** An event, and how it left the item. */
export interface Beat {
  /** Its place among the item's steps. A timer has none, since each table has its own. */
  step: number | undefined;
  entry: Entry;
  state: string | null;
  fields: JsonObject;
}

/** The life of an item under one table. */
export class Timeline {
  readonly beats: Beat[] = [];

  /** A timer that only sends mail leaves nothing to compare. */
  add(beat: Beat): void {
    const last = this.beats.at(-1);
    const isIdle = beat.step === undefined && last?.state === beat.state && sameJson(last.fields, beat.fields);
    if (!isIdle) this.beats.push(beat);
  }
}

export function endingOf(item: ItemSummary | undefined): Ending | null {
  if (!item) return null;
  const { state, deleted, movedTo, request, fields } = item;
  return { state, deleted, ...(movedTo && { movedTo: movedTo.folder }), outcome: request?.outcome ?? null, fields };
}

const movedIn = ({ entry }: Beat) => entry.details.routedTo?.find(({ how }) => how === 'move')?.folder;

export const differingFields = (a: JsonObject, b: JsonObject): string[] =>
  [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((name) => !sameJson(own(a, name), own(b, name)));

const outcomeIn = ({ entry }: Beat) => entry.details.answer?.outcome ?? null;

const agree = (a: Beat, b: Beat) =>
  a.step === b.step &&
  a.state === b.state &&
  movedIn(a) === movedIn(b) &&
  outcomeIn(a) === outcomeIn(b) &&
  sameJson(a.fields, b.fields);

function handlingOf(beat: Beat | undefined): Handling | null {
  if (!beat) return null;
  const { result, row, details } = beat.entry;
  const { reason, tried, webhooks, routedTo } = details;
  const routes = routedTo?.map(({ folder, how }) => ({ folder, how }));
  return { result, row, state: beat.state, reason, tried, routes, webhooks };
}

function deed(beat: Beat): string {
  const {
    entry: { event, result, row, from, details },
    state,
  } = beat;
  if (result !== 'applied') return `${result}${details.reason ? ` (${details.reason})` : ', with no row for it'}`;
  if (movedIn(beat)) return `"${row}" moves the item to ${movedIn(beat)}`;
  const move = state === from ? `stays in ${state}` : state === null ? 'deletes the item' : `leads to ${state}`;
  if (row !== null) return `"${row}" ${move}`;
  return state === null ? 'applied, with no table' : `${event} ${move}`;
}

function whyApart(was: Beat | undefined, would: Beat | undefined): string {
  if (!was || !would) {
    const [only, other] = was ? ['Before', 'Draft'] : ['Draft', 'Before'];
    return `${only}: ${deed((was ?? would) as Beat)}. ${other}: nothing changes at this time.`;
  }
  const passedOver = would.entry.details.tried?.find(({ row }) => row === was.entry.row);
  const fields = would.entry.result === 'applied' ? differingFields(was.fields, would.fields) : [];
  return [
    `Before: ${deed(was)}. Draft: ${deed(would)}.`,
    passedOver && `It passes over "${passedOver.row}": ${passedOver.reason}.`,
    outcomeIn(was) !== outcomeIn(would) &&
      `The outcome is ${outcomeIn(would) ?? 'none'}, not ${outcomeIn(was) ?? 'none'}.`,
    fields.length > 0 && `These fields differ: ${fields.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Of two beats that are not the same event, the one that came first. A timer precedes the step that follows it. */
function earlier(was: Beat | undefined, would: Beat | undefined): [Beat | undefined, Beat | undefined] {
  if (!was || !would) return [was, would];
  if (was.step !== would.step) return was.step === undefined ? [was, undefined] : [undefined, would];
  if (was.entry.at === would.entry.at) return [was, would];
  return was.entry.at < would.entry.at ? [was, undefined] : [undefined, would];
}

/** The first event after which the two differ in state, fields or outcome. */
export function partingOf({ beats: before }: Timeline, { beats: drafted }: Timeline): Parting | undefined {
  for (let index = 0; index < Math.max(before.length, drafted.length); index++) {
    const [a, b] = [before[index], drafted[index]];
    if (a && b && agree(a, b) && a.entry.at === b.entry.at) continue;
    const [was, would] = earlier(a, b);
    const { at, event, actor } = ((was ?? would) as Beat).entry;
    return { at, event, actor, was: handlingOf(was), would: handlingOf(would), why: whyApart(was, would) };
  }
  return undefined;
}
