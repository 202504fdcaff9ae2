import type { Outcome } from '../../engine/job.ts';
import type { Finding } from '../../model/problem.ts';
import { describeExchanges } from '../../model/exchanges.ts';
import { decisionsOf, StepError, outcomesOf, TestEnvironment, type PlayOptions } from './environment.ts';
import { describeLetter, mismatches, rowsFired } from './expectations.ts';
import type { ScenarioStep } from './format.ts';
import type { PreparedSuite } from './prepare.ts';
import { truncated, failed, stepPath, type PlayResult } from './report.ts';
import { playStep } from './steps.ts';

const MAX_EVENTS = 6;
const MAX_LINES = 20;

const timeOf = (at: number | string) => new Date(at).toISOString().replace('T', ' ').slice(0, 19);

/** Describes the parts of a list, leaving out the middle of a long one. */
function abridge<T>(parts: T[], max: number, describe: (part: T) => string | string[]): string[] {
  if (parts.length <= max) return parts.flatMap(describe);
  const [start, end] = [parts.slice(0, max / 2), parts.slice(-max / 2)];
  return [...start.flatMap(describe), `… ${parts.length - max} more …`, ...end.flatMap(describe)];
}

function describeEvent(outcome: Outcome): string[] {
  if (!outcome.entry) return ['It reached no item: the item is deleted, or this person may not read it or sign in.'];
  const { at, event, actor, row, from, to, result, details } = outcome.entry;
  const { tried = [], ran = [], reason, notes = [], answer } = details;
  const move = to === from ? '' : `, now ${to ?? (outcome.item?.movedTo ? 'moved' : 'deleted')}`;
  const lines = [
    ...(answer ? [`counted the answer "${answer.choice}" for ${answer.for}`] : []),
    ...abridge(tried, MAX_LINES, (one) => `passed over ${one.row}: ${one.reason}`),
    ...(row === null ? [] : [`chose ${row}`]),
    ...(ran.length ? [`also ran ${truncated(ran.join(', '))}`] : []),
    ...abridge(describeExchanges(details), MAX_LINES, truncated),
    ...(reason ? [truncated(reason)] : []),
    ...abridge(notes, MAX_LINES, ({ text }) => `noted: ${truncated(text)}`),
  ];
  const head = `${timeOf(at)} ${event}${actor ? ` by ${actor}` : ''}${from ? ` in ${from}` : ''}: ${result}${move}`;
  return [head, ...lines.map((line) => `  ${line}`)];
}

/** What happened in the latest step, and why. Times are in UTC. */
function describeLastStep({ lastStep, now, item, table }: TestEnvironment, hasWaited: boolean): string[] {
  const timers = (item?.timers ?? []).flatMap(({ row, dueAt }) =>
    dueAt === null ? [] : `${table.rows[row]?.label} is due at ${timeOf(dueAt)}`,
  );
  return [
    ...abridge(outcomesOf(lastStep), MAX_EVENTS, describeEvent),
    ...abridge(lastStep.mail, MAX_EVENTS, (letter) => `sent ${describeLetter(letter)}`),
    ...(hasWaited ? [`It is now ${timeOf(now)}; ${truncated(timers.join(', ')) || 'no timer is running'}.`] : []),
  ];
}

/** Here `beforeEvent` is given the index of the step that is being played. */
export type ScenarioOptions = Omit<PlayOptions, 'beforeEvent'> & { beforeEvent(this: void, step: number): void };

/** Plays a step, and returns the reason if it cannot be finished. */
export async function tryStep(env: TestEnvironment, step: ScenarioStep): Promise<string | undefined> {
  try {
    await playStep(env, step);
    return undefined;
  } catch (error) {
    if (error instanceof StepError) return error.message;
    throw error;
  }
}

async function problemsOf(env: TestEnvironment, step: ScenarioStep): Promise<Finding[]> {
  const message = await tryStep(env, step);
  return message === undefined ? mismatches(step.expect ?? {}, env) : [{ path: '', message }];
}

/** Plays one scenario, up to the first step that goes wrong. */
export async function play(
  prepared: PreparedSuite,
  number: number,
  { beforeEvent, ...options }: ScenarioOptions,
): Promise<PlayResult> {
  const scenario = prepared.file.scenarios[number]!;
  const covered = new Set<number>();
  let current = 0;
  const env = new TestEnvironment(prepared, scenario, { ...options, beforeEvent: () => beforeEvent(current) });
  for (const [index, step] of scenario.steps.entries()) {
    current = index;
    const problems = await problemsOf(env, step);
    if (problems.length) {
      const placed = problems.map(({ path, message }) => ({ path: stepPath(number, index) + path, message }));
      return failed(placed, index + 1, describeLastStep(env, step.wait !== undefined));
    }
    for (const row of decisionsOf(env.lastStep).flatMap(({ entry }) => rowsFired(env.table, entry)))
      covered.add(row.index);
  }
  if (scenario.steps.every(({ expect = {} }) => Object.keys(expect).length === 0)) {
    const message = 'it expects nothing, so it proves nothing; give a step "expect"';
    return failed([{ path: `/tests/scenarios/${number}`, message }]);
  }
  return { passed: true, problems: [], story: [], covered: [...covered] };
}
