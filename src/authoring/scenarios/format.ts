import { Type, type Static, type TSchema } from 'typebox';
import { RowSchema } from '../../lists/changes.ts';
import { ADDRESS_PATTERN } from '../../model/address.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { MAX_ATTACHMENTS, MAX_COMMENT, MAX_SUBJECT } from '../../model/limits.ts';
import { Moment } from '../../model/time.ts';
import { STATUS_OF, type ProblemCode } from '../../model/problem.ts';
import { StringMatching, Name, Nullable, OneOrMany, Options, ROLE_PATTERN, Strict } from '../../model/schema.ts';
import { UserSchema } from '../../model/user.ts';

const { Optional } = Type;
const about = <T extends TSchema>(description: string, schema: T): T => ({ ...schema, description });
const Text = (description: string, maxLength?: number) => Type.String({ description, ...(maxLength && { maxLength }) });
const Fields = (description: string) => Type.Unsafe<JsonObject>({ type: 'object', description });
const Words = Type.String({ minLength: 1 });
const Files = (description: string) => Type.Array(Words, { maxItems: MAX_ATTACHMENTS, description });
const Script = OneOrMany(Type.String());

const PERSON_PATTERN = `[\\p{L}\\p{M}\\p{N}_'+-]+(?:\\.[\\p{L}\\p{M}\\p{N}_'+-]+)*|${ADDRESS_PATTERN}`;
const Person = StringMatching('an address, or a short name such as "ann"', PERSON_PATTERN);
const Persons = OneOrMany(Person);
const Principals = Type.Array(
  StringMatching('a person, "role:NAME" or "anyone"', `role:${ROLE_PATTERN}|${PERSON_PATTERN}`),
);

const Profile = Options({
  ...UserSchema.properties,
  manager: Nullable(Person),
  aliases: Type.Array(Person),
  delegate: Nullable(Strict({ to: Person, from: Optional(Moment), until: Optional(Moment) })),
});
const People = Type.Record(Type.String(), Profile, { description: 'The directory, by address or short name.' });

const ExpectedMailSchema = Options({
  to: about('Each of these people gets such a mail.', Persons),
  subject: about('Text that its subject holds.', OneOrMany(Words)),
  text: about('Text that its body holds.', OneOrMany(Words)),
  attachments: Files('The names of exactly its files.'),
  reason: Type.Enum(['first', 'renewed', 'reminder', 'escalated', 'confirm', 'unclear', 'otherSender'], {
    description: 'It is request mail, sent for this reason.',
  }),
  count: Type.Integer({ minimum: 0, description: 'Exactly so many, for each person. Default: one or more.' }),
});

const ExpectedCallSchema = Strict({
  name: about('That of the endpoint.', Words),
  data: Optional(Type.Unknown({ description: 'Its data. Of an object, each of these keys has exactly this value.' })),
});

const ExpectedConnectionCall = Strict({
  connection: Words,
  method: Optional(Words),
  path: Optional(Type.String()),
  body: Optional(Type.Unknown({ description: 'Of an object, each of these keys has exactly this value.' })),
});

const ExpectedChild = Options({
  folder: Name,
  subject: Type.String(),
  fields: Fields('Each of these fields has exactly this value.'),
  attachments: Files('The names of exactly its files.'),
});

const otherItem = {
  state: Nullable(Words),
  open: Type.Boolean(),
  subject: Type.String(),
  fields: Fields('Its fields or, in a step, a merge patch of them.'),
};
const change = {
  state: about('Its new state. Null: it is deleted.', otherItem.state),
  open: Optional(about('Default: false.', otherItem.open)),
  fields: Optional(otherItem.fields),
};

const Code = Type.Enum(Object.keys(STATUS_OF) as ProblemCode[]);

export const ExpectSchema = Options({
  state: about('Null: the item is deleted or moved, or was never created.', Nullable(Words)),
  fields: Fields('Each of these fields has exactly this value. Null: it is absent.'),
  attachments: Files("The names of exactly the item's files."),
  pending: about('Exactly these people have yet to answer.', Persons),
  outcome: about('How the latest request was decided. Null: it is not.', Nullable(Words)),
  row: about('These rows fired in this step.', OneOrMany(Words)),
  result: Type.Enum(['applied', 'recorded', 'ignored'], { description: "That of the step's own audit entry." }),
  audit: about("Text in a note or reason of this step's audit entries.", OneOrMany(Words)),
  mail: about('Mail like this went out during this step.', OneOrMany(ExpectedMailSchema)),
  noMail: about('True, or the people to whom no mail went.', Type.Union([Type.Boolean(), ...Persons.anyOf])),
  movedTo: about('The folder that the item moved to in this step. Null: it did not move.', Nullable(Name)),
  copiedTo: about('Exactly these folders got a copy in this step.', OneOrMany(Name)),
  webhooks: Type.Array(ExpectedCallSchema, { description: 'Exactly these calls were made in this step, in order.' }),
  calls: Type.Array(ExpectedConnectionCall, {
    description: 'Exactly these connections were called in this step, in order.',
  }),
  children: Type.Array(ExpectedChild, { description: 'Exactly these children were made in this step, in order.' }),
  refused: about(
    'The step is refused with this code.',
    Type.Union([Type.Unsafe<ProblemCode>({ type: 'string', ...Code }), Strict({ code: Code, text: Optional(Words) })]),
  ),
  incident: about('The step raises an incident that holds this text.', OneOrMany(Words)),
});

export const StepSchema = Options({
  create: Text('Creates the item through the API, with this subject.', MAX_SUBJECT),
  mail: Text('The item arrives as mail, with this subject.', MAX_SUBJECT),
  edit: Fields('A plain edit, with this merge patch of the fields.'),
  transition: Text('Asks for the rows of this name.'),
  answer: Text('Answers through the API, with this choice.'),
  reply: Text('Replies to request mail, with these words.'),
  followUp: Text("Other mail in the item's thread, with these words."),
  reassign: about(
    'Gives a seat to someone else.',
    Strict({ from: Person, to: Person, external: Optional(Type.Boolean()) }),
  ),
  delete: Type.Unsafe<true>({ enum: [true], description: 'Deletes the item.' }),
  child: about(
    'The child with this number, from 1, changes state.',
    Strict({ number: Type.Integer({ minimum: 1 }), ...change }),
  ),
  parent: about('The parent changes state.', Strict(change)),
  result: about(
    'The oldest call that is still open ends so. A status of null: no answer came.',
    Strict({
      status: Nullable(Type.Integer({ minimum: 100, maximum: 599 })),
      body: Optional(Type.Unsafe<Json>({})),
      connection: Optional(Words),
    }),
  ),
  wait: Text('A duration such as "3bd", or a date to wait for.'),
  people: about('Adds or replaces these people.', People),

  by: about('Who does it.', Person),
  subject: Text('A new subject, or that of a reply.', MAX_SUBJECT),
  text: Text("The item's text."),
  fields: Fields("The item's fields, or with a transition or an answer, a merge patch of them."),
  attachments: Files('File names.'),
  comment: Text('What the person says with it.', MAX_COMMENT),
  onBehalfOf: Person,
  verified: Type.Boolean({ description: 'Whether the sender is verified. Default: true.' }),
  automatic: Type.Enum(['robot', 'list', 'autoReply', 'bounce', 'receipt', 'reaction'], {
    description: 'No person wrote the mail.',
  }),
  cc: Persons,
  sender: about('Who sends the mail on behalf of "by", as its Sender header says.', Person),
  sentTo: about('Whose request mail is replied to. Default: their own.', Person),
  earlier: Type.Integer({ minimum: 0, description: '1 replies to the request mail before the latest, and so on.' }),
  description: Type.String(),
  expect: ExpectSchema,
});

const setting = {
  people: Optional(People),
  folder: Optional(Options({ name: Name, managers: Principals, readers: Principals, submitters: Principals })),
  lists: Optional(Type.Record(Type.String(), Type.Array(RowSchema), { description: 'The rows of each list.' })),
  files: Optional(
    Type.Record(Type.String(), Options({ text: Type.String(), invoice: Fields('What it leaves out is null.') }), {
      description: 'What is read from the attachment of each name.',
    }),
  ),
  items: Optional(Type.Array(Options(otherItem), { description: "The folder's other items, for find()." })),
  parent: Optional(Options({ folder: Name, ...otherItem }, { description: 'Makes the item a child of this one.' })),
  start: Optional(about('When the clock starts, in ISO 8601. Default: 2030-03-04T09:00:00Z, a Monday.', Moment)),
};

const ScenarioSchema = Strict({
  name: Words,
  description: Optional(Type.String()),
  ...setting,
  steps: Type.Array(StepSchema, { minItems: 1, maxItems: 10_000 }),
});

/** A scenario file. It is plain JSON Schema, which editors can use as it is. */
export const ScenarioFileSchema = Strict({
  $schema: Optional(Type.String()),
  description: Optional(Type.String()),
  ...setting,
  scripts: Optional(Type.Record(Type.String(), Words, { description: 'The file of each script that the table uses.' })),
  standIns: Optional(
    Options(
      {
        script: Script,
        actions: Type.Record(Type.String(), Script),
        conditions: Type.Record(Type.String(), Script),
      },
      { description: "What runs in place of a privileged table's common script, and of rows' scripts, by row name." },
    ),
  ),
  scenarios: Type.Array(ScenarioSchema, { minItems: 1, maxItems: 1000 }),
});

export type ScenarioFile = Static<typeof ScenarioFileSchema>;
export type Scenario = Static<typeof ScenarioSchema>;
export type ScenarioStep = Static<typeof StepSchema>;
export type Expectation = Static<typeof ExpectSchema>;
export type ExpectedMail = Static<typeof ExpectedMailSchema>;
export type Profiles = Static<typeof People>;

const BY_MAIL = ['by', 'attachments', 'verified', 'automatic', 'cc', 'sender'] as const;

/** The kinds of step, and what else each takes. */
export const VERBS = {
  create: ['by', 'text', 'fields', 'attachments', 'onBehalfOf'],
  mail: [...BY_MAIL, 'text'],
  edit: ['by', 'subject', 'text', 'attachments'],
  transition: ['by', 'fields', 'attachments', 'comment'],
  answer: ['by', 'comment', 'fields'],
  reply: [...BY_MAIL, 'subject', 'sentTo', 'earlier'],
  followUp: BY_MAIL,
  reassign: ['by'],
  delete: ['by'],
  child: [],
  parent: [],
  result: [],
  wait: [],
  people: [],
} as const satisfies Partial<Record<keyof ScenarioStep, readonly (keyof ScenarioStep)[]>>;

type Verb = keyof typeof VERBS;

export const verbsIn = (step: ScenarioStep): Verb[] => Object.keys(step).filter((key): key is Verb => key in VERBS);
