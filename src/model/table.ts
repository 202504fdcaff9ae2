import { Type, type Static } from 'typebox';
import { READING_KINDS } from './attachment.ts';
import { KeysSchema } from './keys.ts';
import { ROW_EVENTS, type Row, type RowEvent } from './row.ts';
import { AnyObject, Name, OneOrMany, Options, Principal, PrincipalOrFolder, Strict } from './schema.ts';

export { ROW_EVENTS, type Row, type RowEvent };

export const MAX_ROWS = 5000;

const { Optional } = Type;
const Label = (description: string) => Type.String({ minLength: 1, maxLength: 200, description });
const described = <T extends object>(schema: T, description: string): T => ({ ...schema, description });
const Script = (description: string) => OneOrMany(Type.String(), { description });

export const RowSchema = Strict({
  name: Optional(Label('Shown in the audit trail, in errors and on buttons.')),
  description: Optional(Type.String({ description: 'A comment.' })),
  event: Type.String({ description: 'What the row answers to, in any letter case.', examples: [...ROW_EVENTS] }),
  state: Optional(OneOrMany(Label('A state.'), { description: 'A state, a list of states, or "*" for any.' })),
  condition: Optional(Script('A JavaScript expression that gives true or false.')),
  action: Optional(Script('JavaScript statements.')),
  compensate: Optional(Script('Privileged mode: statements that undo the action.')),
  newState: Optional(Label('The state to go to. Without it the item stays where it is.')),
  manual: Optional(Type.Boolean({ description: 'onChange: fires only when asked for, never on a plain edit.' })),
  outcome: Optional(Label('onReceive: fires only for the answer that decides a request this way.')),
  by: Optional(Type.Array(Principal, { description: 'Who may fire this row.' })),
  edits: Optional(Type.Array(Type.String(), { description: 'The fields that those in "by" may set in firing it.' })),
  after: Optional(Type.String({ description: 'onTimer: fires this long after entry, as in "90s", "2d" or "8bh".' })),
  every: Optional(Type.String({ description: 'onTimer: fires again at this interval.' })),
  at: Optional(Script('onTimer: an expression that gives the date to fire at, or null.')),
});

const Time = Type.String({ description: 'A time of day such as "09:00".' });
const Hours = Type.Union([Type.String(), Options({ from: Time, to: Time, start: Time, end: Time })]);

export const CalendarSchema = Options({
  timeZone: Type.String({ description: 'An IANA name such as "Europe/Berlin". Default: UTC.' }),
  days: Type.Array(Type.Union([Type.String(), Type.Integer()]), { description: 'Default: Monday to Friday.' }),
  hours: Type.Union([...Hours.anyOf, Type.Array(Hours)], {
    description: 'One span or several. Default: "09:00-17:00".',
  }),
  holidays: Type.Array(Type.String(), { description: 'Dates such as "2027-12-25".' }),
});

const States = (description: string) =>
  Type.Union([Label('A state.'), Type.Array(Label('A state.'), { minItems: 1 })], { description });

const MilestoneSchema = Options({
  outcome: Label('A row takes this outcome of a request, in the state that "in" names.'),
  in: States('With "outcome": the state in which the request is decided, or a list of which any will do.'),
  state: Label('The item enters this state.'),
  row: Label('A row of this name fires.'),
});

const Milestones = (description: string) =>
  Type.Union([MilestoneSchema, Type.Array(MilestoneSchema, { minItems: 1, maxItems: 50 })], { description });

const RuleSchema = Strict({
  description: Optional(Type.String({ description: 'A comment.' })),
  state: States('The state that the rule is about, or a list.'),
  onlyThrough: Optional(Milestones('No item reaches the state without passing this, or one of a list.')),
  onlyAfter: Optional(Milestones('As "onlyThrough", and nothing is edited from there until the state is reached.')),
  notByCreatorAlone: Optional(
    Type.Literal(true, { description: 'No item reaches the state unless someone else acts.' }),
  ),
  frozen: Optional(Type.Literal(true, { description: 'Nothing is edited once an item has reached the state.' })),
  covers: Optional(
    Type.Array(Type.String(), {
      minItems: 1,
      description: 'What "onlyAfter" and "frozen" keep unchanged. Default: subject, text, attachments and all fields.',
    }),
  ),
});

export const TableSchema = Strict({
  $schema: Optional(Type.String({ description: 'Where an editor finds the schema of tables.' })),
  name: Optional(described(Name, 'Default: the name in the URL, or that of the file.')),
  description: Optional(Type.String({ description: 'A comment.' })),
  mode: Optional(
    Type.Enum(['restricted', 'privileged'], { description: 'Scripts run in a sandbox (the default), or in Node.js.' }),
  ),
  fields: Optional(described(AnyObject, 'A JSON Schema that item.fields must meet once the scripts have run.')),
  script: Optional(Script('The common script: declarations that every row may use.')),
  use: Optional(
    Type.Array(Name, {
      maxItems: 50,
      uniqueItems: true,
      description: 'Stored scripts, which run before the common script.',
    }),
  ),
  final: Optional(Type.Array(Label('A state.'), { description: 'The states in which the work is over.' })),
  protect: Optional(
    Type.Record(Type.String(), Type.Array(PrincipalOrFolder), { description: 'Who may set each field.' }),
  ),
  keys: Optional(KeysSchema),
  read: Optional(
    Type.Array(Type.Enum(READING_KINDS), { uniqueItems: true, description: 'What scripts can read of attachments.' }),
  ),
  calendar: Optional(described(CalendarSchema, 'The time zone and working hours, for business time.')),
  rules: Optional(Type.Array(RuleSchema, { maxItems: 100, description: 'What must be proved before publishing.' })),
  rows: Type.Array(RowSchema, { maxItems: MAX_ROWS, description: 'What may happen, tried from top to bottom.' }),
});

/** A table as its author wrote it. */
export type TableSource = Static<typeof TableSchema>;
export type RowSource = Static<typeof RowSchema>;
export type RuleSource = Static<typeof RuleSchema>;
export type Milestone = Static<typeof MilestoneSchema>;
export type CalendarSource = Static<typeof CalendarSchema>;

/** One published version of a table. */
export interface WorkflowRef {
  name: string;
  version: number;
}

export const workflowKey = ({ name, version }: WorkflowRef): string => `${name}@${version}`;

/** One version of a script that several tables share. */
export interface SharedScript {
  name: string;
  version: number;
  source: string;
  publishedBy: string;
}

/** All that one version of a table consists of. It never changes. */
export interface Published extends WorkflowRef {
  source: TableSource;
  /** The scripts that it names in `use`, as they were when it was published. */
  uses: SharedScript[];
  publishedBy: string;
}

/** A table that came with an item is named by this and its hash. No published name can hold a colon. */
export const ADHOC_PREFIX = 'adhoc:';

export const isAdhoc = (workflow: WorkflowRef | null): boolean => workflow?.name.startsWith(ADHOC_PREFIX) ?? false;
