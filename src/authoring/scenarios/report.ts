import { Type, type Static } from 'typebox';
import { RESULTS } from '../../model/audit.ts';
import type { Finding } from '../../model/problem.ts';
import { AnyObject, Nullable } from '../../model/schema.ts';
import { RowVerdict, TimerView } from '../explain.ts';
import { ExpectSchema } from './format.ts';

const Lines = (description: string) => Type.Array(Type.String(), { description });
const Findings = (description: string) =>
  Type.Array(Type.Object({ path: Type.String(), message: Type.String() }), { description });

const ResultSchema = Type.Object({
  name: Type.String(),
  passed: Type.Boolean(),
  step: Type.Optional(Type.Integer({ description: 'The step that failed, counting from 1.' })),
  problems: Findings('What was expected, and what happened.'),
  story: Lines('The events of the step that failed, with the rows that were passed over.'),
});

export const ScenarioReportSchema = Type.Object({
  passed: Type.Boolean({ description: 'There are no errors, and every scenario passed.' }),
  errors: Findings('Faults of the table or the scenario file. With any, nothing is played.'),
  scenarios: Type.Array(ResultSchema),
  rows: Type.Integer(),
  uncovered: Type.Array(Type.Object({ path: Type.String(), row: Type.String() }), {
    description: 'The rows that fired in no scenario that passed.',
  }),
  privileged: Type.Boolean({ description: 'The table is privileged, and ran in the restricted sandbox.' }),
});

/** Each path in a report is a JSON Pointer into the `Suite`. */
export type ScenarioReport = Static<typeof ScenarioReportSchema>;
export type ScenarioResult = Static<typeof ResultSchema>;

/** A table and its scenarios, both unchecked. */
export interface Suite {
  table: unknown;
  tests: unknown;
  /** The name to use if the table has none of its own. */
  name?: string;
  /** The source of each script that the table names in `use`. */
  scripts?: Record<string, string>;
}

export type PlayResult = Omit<ScenarioResult, 'name'> & {
  /** The indexes of the rows that fired, if it passed. */
  covered: number[];
};

export const failed = (problems: Finding[], step?: number, story: string[] = []): PlayResult => ({
  passed: false,
  step,
  problems,
  story,
  covered: [],
});

export const stepPath = (scenario: number, step: number): string => `/tests/scenarios/${scenario}/steps/${step}`;

const MAX_SHOWN = 300;

export const truncated = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text);

export const quoted = (value: unknown): string => truncated(JSON.stringify(value));

export const mismatch = (key: string, expected: string, actual: string): Finding => ({
  path: `/expect/${key}`,
  message: `expected ${expected}, but ${actual}`,
});

export const MAX_STEPS = 100;

const { Optional } = Type;
const Text = Type.String();
const Texts = (description: string) => Type.Array(Text, { description });

const SimulatedEvent = Type.Object({
  at: Text,
  event: Text,
  result: Type.Enum(RESULTS),
  from: Nullable(Text),
  to: Nullable(Text),
  remarks: Texts('Its reason, notes, incidents, routes and webhooks.'),
  rows: Type.Array(RowVerdict),
});

const SimulatedMail = Type.Object({
  to: Texts('With those in Cc and Bcc.'),
  subject: Text,
  text: Text,
  attachments: Texts('File names.'),
});

const SimulatedStep = Type.Object({
  now: Type.String({ description: 'The clock after the step.' }),
  refusal: Optional(Text),
  events: Type.Array(SimulatedEvent, { description: 'The last of them.' }),
  eventCount: Type.Integer(),
  mail: Type.Array(SimulatedMail, { description: 'The last of what went out.' }),
  mailCount: Type.Integer(),
  expect: Type.Unsafe<Static<typeof ExpectSchema>>({ ...ExpectSchema, description: 'What a test of it may expect.' }),
});

const SimulatedItem = Type.Object({
  state: Nullable(Type.String({ description: 'Null once it is deleted or moved.' })),
  open: Type.Boolean(),
  fields: AnyObject,
  pending: Texts('Those who have yet to answer.'),
  choices: Texts('Those of the latest request.'),
  asked: Texts('Those who have request mail to reply to.'),
  transitions: Texts('The manual rows of its state, whoever they are for.'),
  timers: Type.Array(TimerView),
  delayed: Type.Array(Type.Object({ to: Type.Array(Text), sendAt: Text }), { description: 'Mail that is waiting.' }),
});

export const SimulationSchema = Type.Object({
  errors: ScenarioReportSchema.properties.errors,
  steps: Type.Array(SimulatedStep, { description: 'Those that were played.' }),
  halted: Optional(Type.String({ description: 'Why the next step could not be played.' })),
  item: Nullable(SimulatedItem),
});

export type Simulation = Static<typeof SimulationSchema>;
export type SimulatedStep = Static<typeof SimulatedStep>;
export type SimulatedEvent = Static<typeof SimulatedEvent>;
export type SimulatedMail = Static<typeof SimulatedMail>;
