import { Type, type Static } from 'typebox';
import { RESULTS } from '../../model/audit.ts';
import { AnyObject, Nullable } from '../../model/schema.ts';
import { RowVerdict } from '../explain/rows.ts';
import { TimerView } from '../explain/waiting.ts';
import { ExpectSchema } from './format.ts';
import { ScenarioReportSchema } from './report.ts';

export const MAX_STEPS = 100;

const { Optional } = Type;
const Text = Type.String();
const Texts = (description: string) => Type.Array(Text, { description });

const EventTold = Type.Object({
  at: Text,
  event: Text,
  result: Type.Enum(RESULTS),
  from: Nullable(Text),
  to: Nullable(Text),
  remarks: Texts('Its reason, notes, incidents, routes and webhooks.'),
  rows: Type.Array(RowVerdict),
});

const MailTold = Type.Object({
  to: Texts('With those in Cc and Bcc.'),
  subject: Text,
  text: Text,
  attachments: Texts('File names.'),
});

const StepTold = Type.Object({
  now: Type.String({ description: 'The clock after the step.' }),
  refusal: Optional(Text),
  events: Type.Array(EventTold, { description: 'The last of them.' }),
  eventCount: Type.Integer(),
  mail: Type.Array(MailTold, { description: 'The last of what went out.' }),
  mailCount: Type.Integer(),
  expect: Type.Unsafe<Static<typeof ExpectSchema>>({ ...ExpectSchema, description: 'What a test of it may expect.' }),
});

const ItemTold = Type.Object({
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
  steps: Type.Array(StepTold, { description: 'Those that were played.' }),
  halted: Optional(Type.String({ description: 'Why the next step could not be played.' })),
  item: Nullable(ItemTold),
});

export type Simulation = Static<typeof SimulationSchema>;
export type StepTold = Static<typeof StepTold>;
export type EventTold = Static<typeof EventTold>;
export type MailTold = Static<typeof MailTold>;
