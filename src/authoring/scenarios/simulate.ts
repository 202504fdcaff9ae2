import type { DecidedEvent } from '../../engine/job.ts';
import { pendingOf } from '../../engine/requests/tally.ts';
import { recipientsOf, type Letter } from '../../model/letter.ts';
import { describeReading } from '../../replies/describe.ts';
import { describeExchanges } from '../../model/exchanges.ts';
import { explainRows, waitingOf } from '../explain.ts';
import { decisionsOf, TestEnvironment } from './environment.ts';
import { bodyOf, filesOf } from './expectations.ts';
import type { Expectation } from './format.ts';
import { tryStep, type ScenarioOptions } from './play.ts';
import type { PreparedSuite } from './prepare.ts';
import {
  truncated,
  MAX_STEPS,
  type SimulatedEvent,
  type SimulatedMail,
  type Simulation,
  type SimulatedStep,
} from './report.ts';

/** The most events and mails reported for a step, and the most remarks for an event. */
const MAX_REPORTED = 20;
const MAX_VERDICTS = 100;
const MAX_MAIL_LENGTH = 5000;

const unique = (names: string[]) => [...new Set(names)];
const timeOf = (at: number) => new Date(at).toISOString();
const stateOf = ({ item }: TestEnvironment) => (item && !item.deleted ? item.state : null);

function describeEvent({ table, lastStep }: TestEnvironment, decision: DecidedEvent): SimulatedEvent {
  const { entry, incidents } = decision;
  const { at, event, result, from, to, details } = entry;
  const { reason, notes = [] } = details;
  const remarks = [
    ...describeReading(details),
    ...(reason && !decision.problem ? [reason] : []),
    ...incidents.map(({ detail }) => `An incident is raised: ${detail}`),
    ...describeExchanges(details),
    ...notes.map(({ text }) => text),
  ];
  const rows = explainRows(entry, table, { all: decision === lastStep.own }).slice(0, MAX_VERDICTS);
  return { at, event, result, from, to, remarks: remarks.slice(0, MAX_REPORTED).map(truncated), rows };
}

function describeMail(letter: Letter): SimulatedMail {
  const body = bodyOf(letter);
  const text = body.length > MAX_MAIL_LENGTH ? `${body.slice(0, MAX_MAIL_LENGTH)}…` : body;
  return { to: recipientsOf(letter), subject: letter.subject, text, attachments: filesOf(letter) };
}

/** Builds an `expect` that this step passes, and that fails once the table behaves differently. */
function expectationOf(env: TestEnvironment, decisions: DecidedEvent[]): Expectation {
  const { item, lastStep } = env;
  const incidents = unique(decisions.flatMap(({ incidents }) => incidents.map(({ detail }) => detail)));
  const [pending, mailed] = [item?.request ? pendingOf(item.request) : [], unique(lastStep.mail.flatMap(recipientsOf))];
  return {
    state: stateOf(env),
    ...(lastStep.own?.problem && { refused: lastStep.own.problem.code }),
    ...(incidents.length > 0 && { incident: incidents }),
    ...(pending.length > 0 && { pending }),
    ...(mailed.length > 0 ? { mail: { to: mailed } } : { noMail: true }),
  };
}

function describeStep(env: TestEnvironment): SimulatedStep {
  const { own, mail } = env.lastStep;
  const decisions = decisionsOf(env.lastStep);
  return {
    now: timeOf(env.now),
    refusal: own?.problem?.detail,
    events: decisions.slice(-MAX_REPORTED).map((decision) => describeEvent(env, decision)),
    eventCount: decisions.length,
    mail: mail.slice(-MAX_REPORTED).map(describeMail),
    mailCount: mail.length,
    expect: expectationOf(env, decisions),
  };
}

function describeItem(env: TestEnvironment): Simulation['item'] {
  const { item, table, sent, queued } = env;
  if (!item) return null;
  const state = stateOf(env);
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
      .slice(0, MAX_REPORTED)
      .map(({ letter, sendAt }) => ({ to: recipientsOf(letter), sendAt: timeOf(sendAt) })),
  };
}

/** Plays the first scenario and reports what each step did, without checking its expectations. */
export async function simulate(
  prepared: PreparedSuite,
  { beforeEvent, ...options }: ScenarioOptions,
): Promise<Simulation> {
  const scenario = prepared.file.scenarios[0]!;
  const steps: SimulatedStep[] = [];
  const env = new TestEnvironment(prepared, scenario, { ...options, beforeEvent: () => beforeEvent(steps.length) });
  const halted = scenario.steps.length > MAX_STEPS ? `a simulation has ${MAX_STEPS} steps at most` : undefined;
  let item: Simulation['item'] = null;
  for (const step of scenario.steps.slice(0, MAX_STEPS)) {
    const error = await tryStep(env, step);
    if (error !== undefined) return { errors: [], steps, halted: error, item };
    steps.push(describeStep(env));
    item = describeItem(env);
  }
  return { errors: [], steps, halted, item };
}
