import { Type, type Static } from 'typebox';
import { RESULTS } from '../../model/audit.ts';
import { HopSchema } from '../../model/folder.ts';
import { AnyObject, Nullable } from '../../model/schema.ts';

const Text = Type.String();
const Count = (description: string) => Type.Integer({ description });

const Ending = Type.Object({
  state: Nullable(Text),
  deleted: Type.Boolean(),
  movedTo: Type.Optional(Type.String({ description: 'A folder. The item then counts as deleted here.' })),
  outcome: Nullable(Text),
  fields: AnyObject,
});

/** What one table made of an event. */
const Handling = Type.Object({
  result: Type.Enum(RESULTS),
  row: Nullable(Text),
  state: Nullable(Text),
  reason: Type.Optional(Text),
  routes: Type.Optional(Type.Array(Type.Omit(HopSchema, ['itemId']))),
  webhooks: Type.Optional(Type.Array(Text, { description: 'The endpoints that were called.' })),
  tried: Type.Optional(Type.Array(Type.Object({ row: Text, reason: Text }))),
});

const occasion = { at: Text, event: Text, actor: Nullable(Text) };
const Parting = Type.Object({ ...occasion, was: Nullable(Handling), would: Nullable(Handling), why: Text });
const Misfit = Type.Object({ at: Text, from: Text, choice: Text, why: Text });
const named = { item: Type.String({ description: 'Its id, or "message N" of an mbox.' }), subject: Text };

const Difference = Type.Object({
  type: Type.Enum(['different', 'same'], { description: '`same` is listed only for its answers that do not fit.' }),
  ...named,
  was: Nullable(Ending),
  would: Nullable(Ending),
  parting: Type.Optional(Parting),
  misfits: Type.Array(Misfit),
  doubt: Type.Optional(Type.String({ description: 'Why the draft may not be the cause.' })),
});

const Omission = Type.Object({ type: Type.Enum(['failed', 'skipped']), ...named, why: Text });

const Summary = Type.Object({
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

export const BacktestLine = Type.Union([Progress, Difference, Omission, Summary]);

export type BacktestLine = Static<typeof BacktestLine>;
export type Ending = Static<typeof Ending>;
export type Handling = Static<typeof Handling>;
export type Parting = Static<typeof Parting>;
export type Misfit = Static<typeof Misfit>;
export type Difference = Static<typeof Difference>;
export type Omission = Static<typeof Omission>;
export type Summary = Static<typeof Summary>;

/** What came of one item. With no line, it ends the same and all its answers fit. */
export interface Verdict {
  line?: Difference | Omission;
  events: number;
  notReplayed: number;
}

export const omitted = (line: Omission): Verdict => ({ line, events: 0, notReplayed: 0 });
