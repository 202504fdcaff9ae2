import type { DecidedEvent } from '../../engine/job.ts';
import { pendingOf } from '../../engine/requests/tally.ts';
import { recipientsOf, type Letter } from '../../model/letter.ts';
import { describeReading } from '../../replies/describe.ts';
import { explainRows, waitingOf } from '../explain.ts';
import { outcomesOf, Stage } from './environment.ts';
import { bodyOf, filesOf } from './expectations.ts';
import type { Expectation } from './format.ts';
import { haltOf, type Pacing } from './play.ts';
import type { Prepared } from './prepare.ts';
import { clipped, MAX_STEPS, type EventTold, type MailTold, type Simulation, type StepTold } from './report.ts';

/** Of each step's events and mail, and of each event's remarks. */
const MAX_TOLD = 20;
const MAX_VERDICTS = 100;
const LONGEST_MAIL = 5000;

const unique = (names: string[]) => [...new Set(names)];
const timeOf = (at: number) => new Date(at).toISOString();
const stateOf = ({ item }: Stage) => (item && !item.deleted ? item.state : null);

function tellEvent({ table, happened }: Stage, decision: DecidedEvent): EventTold {
  const { entry, incidents } = decision;
  const { at, event, result, from, to, details } = entry;
  const { reason, notes = [], routedTo = [], webhooks = [] } = details;
  const remarks = [
    ...describeReading(details),
    ...(reason && !decision.problem ? [reason] : []),
    ...incidents.map(({ detail }) => `An incident is raised: ${detail}`),
    ...routedTo.map(({ how, folder }) => `It is ${how === 'move' ? 'moved' : 'copied'} to ${folder}.`),
    ...webhooks.map((name) => `The webhook ${name} is called.`),
    ...notes.map(({ text }) => text),
  ];
  const rows = explainRows(entry, table, { all: decision === happened.own }).slice(0, MAX_VERDICTS);
  return { at, event, result, from, to, remarks: remarks.slice(0, MAX_TOLD).map(clipped), rows };
}

function tellMail(letter: Letter): MailTold {
  const body = bodyOf(letter);
  const text = body.length > LONGEST_MAIL ? `${body.slice(0, LONGEST_MAIL)}…` : body;
  return { to: recipientsOf(letter), subject: letter.subject, text, attachments: filesOf(letter) };
}

/** With this as its `expect`, the step passes, and fails once the table does otherwise. */
function expectationOf(stage: Stage, decisions: DecidedEvent[]): Expectation {
  const { item, happened } = stage;
  const incidents = unique(decisions.flatMap(({ incidents }) => incidents.map(({ detail }) => detail)));
  const [pending, mailed] = [item?.request ? pendingOf(item.request) : [], unique(happened.mail.flatMap(recipientsOf))];
  return {
    state: stateOf(stage),
    ...(happened.own?.problem && { refused: happened.own.problem.code }),
    ...(incidents.length > 0 && { incident: incidents }),
    ...(pending.length > 0 && { pending }),
    ...(mailed.length > 0 ? { mail: { to: mailed } } : { noMail: true }),
  };
}

function tellStep(stage: Stage): StepTold {
  const { own, mail } = stage.happened;
  const decisions = outcomesOf(stage.happened).filter((outcome) => outcome.entry !== undefined);
  return {
    now: timeOf(stage.now),
    refusal: own?.problem?.detail,
    events: decisions.slice(-MAX_TOLD).map((decision) => tellEvent(stage, decision)),
    eventCount: decisions.length,
    mail: mail.slice(-MAX_TOLD).map(tellMail),
    mailCount: mail.length,
    expect: expectationOf(stage, decisions),
  };
}

function tellItem(stage: Stage): Simulation['item'] {
  const { item, table, sent, queued } = stage;
  if (!item) return null;
  const state = stateOf(stage);
  const { people: pending, timers } = waitingOf(item, table);
  const rows = state === null ? [] : table.rowsFor('onChange', state);
  return {
    state,
    open: item.open,
    fields: item.fields,
    pending,
    choices: item.request?.terms.choices ?? [],
    asked: unique(sent.flatMap((letter) => (letter.kind === 'request' ? letter.to : []))),
    transitions: unique(rows.flatMap(({ manual, label }) => (manual ? label : []))),
    timers,
    delayed: queued
      .slice(0, MAX_TOLD)
      .map(({ letter, sendAt }) => ({ to: recipientsOf(letter), sendAt: timeOf(sendAt) })),
  };
}

/** Plays the first scenario and tells what each step did, whatever was expected of it. */
export async function simulate(prepared: Prepared, { pace, ...machinery }: Pacing): Promise<Simulation> {
  const scenario = prepared.file.scenarios[0]!;
  const steps: StepTold[] = [];
  const stage = new Stage(prepared, scenario, { ...machinery, pace: () => pace(steps.length) });
  const halted = scenario.steps.length > MAX_STEPS ? `a simulation has ${MAX_STEPS} steps at most` : undefined;
  let item: Simulation['item'] = null;
  for (const step of scenario.steps.slice(0, MAX_STEPS)) {
    const halt = await haltOf(stage, step);
    if (halt !== undefined) return { errors: [], steps, halted: halt, item };
    steps.push(tellStep(stage));
    item = tellItem(stage);
  }
  return { errors: [], steps, halted, item };
}
