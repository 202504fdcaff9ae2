import { Type, type Static } from 'typebox';
import { RESULTS } from '../../model/audit.ts';
import { HopSchema } from '../../model/folder.ts';
import { AnyObject, Nullable } from '../../model/schema.ts';

const Text = Type.String();
const Count = (description: string) => Type.Integer({ description });

const FinalState = Type.Object({
  state: Nullable(Text),
  deleted: Type.Boolean(),
  movedTo: Type.Optional(Type.String({ description: 'A folder. The item then counts as deleted here.' })),
  outcome: Nullable(Text),
  fields: AnyObject,
});

/** How one table handled an event. */
const EventHandling = Type.Object({
  result: Type.Enum(RESULTS),
  row: Nullable(Text),
  state: Nullable(Text),
  reason: Type.Optional(Text),
  routes: Type.Optional(Type.Array(Type.Omit(HopSchema, ['itemId']))),
  calls: Type.Optional(Type.Array(Text, { description: 'The calls to connections.' })),
  webhooks: Type.Optional(Type.Array(Text, { description: 'The endpoints that were called.' })),
  tried: Type.Optional(Type.Array(Type.Object({ row: Text, reason: Text }))),
});

const eventProperties = { at: Text, event: Text, actor: Nullable(Text) };
const Divergence = Type.Object({
  ...eventProperties,
  was: Nullable(EventHandling),
  would: Nullable(EventHandling),
  why: Text,
});
const UncountedAnswer = Type.Object({ at: Text, from: Text, choice: Text, why: Text });
const itemProperties = { item: Type.String({ description: 'Its id, or "message N" of an mbox.' }), subject: Text };

const ItemDifference = Type.Object({
  type: Type.Enum(['different', 'same'], { description: '`same` is listed only for its answers that do not fit.' }),
  ...itemProperties,
  was: Nullable(FinalState),
  would: Nullable(FinalState),
  parting: Type.Optional(Divergence),
  misfits: Type.Array(UncountedAnswer),
  doubt: Type.Optional(Type.String({ description: 'Why the draft may not be the cause.' })),
});

const OmittedItem = Type.Object({ type: Type.Enum(['failed', 'skipped']), ...itemProperties, why: Text });

const BacktestSummary = Type.Object({
  type: Type.Literal('summary'),
  items: Count('The sum of the next four.'),
  same: Count('Items that would end the same.'),
  different: Count('Items that would end differently.'),
  failed: Count('Items whose replay had to be stopped.'),
  skipped: Count('Items that cannot be replayed.'),
  events: Count('Events that were put to the draft, its timers included.'),
  misfits: Count('Old answers that the draft would not count.'),
  notReplayed: Count('Old events that were refused, failed or were ignored.'),
});

const Progress = Type.Object({ type: Type.Literal('progress'), done: Type.Integer(), of: Type.Integer() });

export const BacktestLine = Type.Union([Progress, ItemDifference, OmittedItem, BacktestSummary]);

export type BacktestLine = Static<typeof BacktestLine>;
export type FinalState = Static<typeof FinalState>;
export type EventHandling = Static<typeof EventHandling>;
export type Divergence = Static<typeof Divergence>;
export type UncountedAnswer = Static<typeof UncountedAnswer>;
export type ItemDifference = Static<typeof ItemDifference>;
export type OmittedItem = Static<typeof OmittedItem>;
export type BacktestSummary = Static<typeof BacktestSummary>;

/** The result for one item. It has no line if the item ends the same and all its answers still count. */
export interface ItemResult {
  line?: ItemDifference | OmittedItem;
  events: number;
  notReplayed: number;
}

export const omitted = (line: OmittedItem): ItemResult => ({ line, events: 0, notReplayed: 0 });
