// The rows of an action table. This file has no schemas, so that the console and script processes load it quickly.

/** The events that tell an item of something that happened elsewhere. They have no actor. */
export const NOTIFYING_EVENTS = ['onChild', 'onParent', 'onResult'] as const;

export const ROW_EVENTS = [
  ...(['onCreate', 'onChange', 'onDelete', 'onTimer', 'onReceive', 'onEnter', 'onExit'] as const),
  ...NOTIFYING_EVENTS,
] as const;
export type RowEvent = (typeof ROW_EVENTS)[number];

export const eventNamed = (name: string): RowEvent | undefined =>
  ROW_EVENTS.find((event) => event.toLowerCase() === name.toLowerCase());

/** The events whose rows can take an item from one state to another. */
export const MOVING_EVENTS: RowEvent[] = ['onChange', 'onReceive', 'onTimer', ...NOTIFYING_EVENTS];

export const WITH_ACTOR: RowEvent[] = ['onCreate', 'onChange', 'onDelete', 'onReceive'];

/** The keys that only some kinds of row take. */
export const KEY_PLACES: [RowKey, RowEvent[]][] = [
  ['manual', ['onChange']],
  ['outcome', ['onReceive']],
  ['after', ['onTimer']],
  ['every', ['onTimer']],
  ['at', ['onTimer']],
  ['by', WITH_ACTOR],
  ['edits', WITH_ACTOR],
  ['newState', ['onCreate', ...MOVING_EVENTS]],
];

const ON_ANY_ROW = ['name', 'description', 'event', 'condition', 'action', 'compensate'] as const;

export type RowKey =
  (typeof ON_ANY_ROW)[number] | 'state' | 'manual' | 'outcome' | 'after' | 'every' | 'at' | 'by' | 'edits' | 'newState';

export const keysFor = (event: RowEvent): RowKey[] => [
  ...ON_ANY_ROW,
  ...(event === 'onCreate' ? [] : (['state'] as const)),
  ...KEY_PLACES.flatMap(([key, events]) => (events.includes(event) ? key : [])),
];

/** A row with its alternative spellings resolved. */
export interface Row {
  index: number;
  /** Its name, or "row N", counting from 1. */
  label: string;
  name?: string;
  event: RowEvent;
  /** Empty for onCreate. May hold "*". */
  states: string[];
  condition?: string;
  action?: string;
  compensate?: string;
  newState?: string;
  manual: boolean;
  outcome?: string;
  by?: string[];
  edits: string[];
  after?: string;
  every?: string;
  at?: string;
}

/** Names a row at the start of a sentence. */
export const nameRow = ({ name, index }: Row): string => (name === undefined ? `Row ${index + 1}` : `Row "${name}"`);
