import type { Outcome } from '../../engine/job.ts';
import type { Finding } from '../../model/problem.ts';
import { Halt, outcomesOf, Stage, type Machinery } from './environment.ts';
import { describeLetter, mismatches, rowsFired } from './expectations.ts';
import type { Step } from './format.ts';
import type { Prepared } from './prepare.ts';
import { clipped, failed, stepPath, type Played } from './report.ts';
import { playStep } from './steps.ts';

const MAX_EVENTS = 6;
const MAX_LINES = 20;

const timeOf = (at: number | string) => new Date(at).toISOString().replace('T', ' ').slice(0, 19);

/** The start and the end of a long list, each part in its own lines. */
function abridged<T>(parts: T[], most: number, tell: (part: T) => string | string[]): string[] {
  if (parts.length <= most) return parts.flatMap(tell);
  const [start, end] = [parts.slice(0, most / 2), parts.slice(-most / 2)];
  return [...start.flatMap(tell), `… ${parts.length - most} more …`, ...end.flatMap(tell)];
}

function tellEvent(outcome: Outcome): string[] {
  if (!outcome.entry) return ['It reached no item: the item is deleted, or this person may not read it or sign in.'];
  const { at, event, actor, row, from, to, result, details } = outcome.entry;
  const { tried = [], ran = [], reason, notes = [], answer, routedTo = [], webhooks = [] } = details;
  const move = to === from ? '' : `, now ${to ?? (outcome.item?.movedTo ? 'moved' : 'deleted')}`;
  const lines = [
    ...(answer ? [`counted the answer "${answer.choice}" for ${answer.for}`] : []),
    ...abridged(tried, MAX_LINES, (one) => `passed over ${one.row}: ${one.reason}`),
    ...(row === null ? [] : [`chose ${row}`]),
    ...(ran.length ? [`also ran ${clipped(ran.join(', '))}`] : []),
    ...routedTo.map(({ how, folder }) => `${how === 'move' ? 'moved' : 'copied'} it to ${folder}`),
    ...abridged(webhooks, MAX_LINES, (name) => `called the webhook ${name}`),
    ...(reason ? [clipped(reason)] : []),
    ...abridged(notes, MAX_LINES, ({ text }) => `noted: ${clipped(text)}`),
  ];
  const head = `${timeOf(at)} ${event}${actor ? ` by ${actor}` : ''}${from ? ` in ${from}` : ''}: ${result}${move}`;
  return [head, ...lines.map((line) => `  ${line}`)];
}

/** What happened in the latest step, and why. Times are in UTC. */
export function storyOf({ happened, now, item, table }: Stage, hasWaited: boolean): string[] {
  const timers = (item?.timers ?? []).flatMap(({ row, dueAt }) =>
    dueAt === null ? [] : `${table.rows[row]?.label} is due at ${timeOf(dueAt)}`,
  );
  return [
    ...abridged(outcomesOf(happened), MAX_EVENTS, tellEvent),
    ...abridged(happened.mail, MAX_EVENTS, (letter) => `sent ${describeLetter(letter)}`),
    ...(hasWaited ? [`It is now ${timeOf(now)}; ${clipped(timers.join(', ')) || 'no timer is running'}.`] : []),
  ];
}

/** `pace` is told which step is being played. */
export type Pacing = Omit<Machinery, 'pace'> & { pace(this: void, step: number): void };

/** Plays a step, and says why if it cannot be played to its end. */
export async function haltOf(stage: Stage, step: Step): Promise<string | undefined> {
  try {
    await playStep(stage, step);
    return undefined;
  } catch (error) {
    if (error instanceof Halt) return error.message;
    throw error;
  }
}

async function problemsOf(stage: Stage, step: Step): Promise<Finding[]> {
  const message = await haltOf(stage, step);
  return message === undefined ? mismatches(step.expect ?? {}, stage) : [{ path: '', message }];
}

/** Plays one scenario, up to the first step that goes wrong. */
export async function play(prepared: Prepared, number: number, { pace, ...machinery }: Pacing): Promise<Played> {
  const scenario = prepared.file.scenarios[number]!;
  const covered = new Set<number>();
  let current = 0;
  const stage = new Stage(prepared, scenario, { ...machinery, pace: () => pace(current) });
  for (const [index, step] of scenario.steps.entries()) {
    current = index;
    const problems = await problemsOf(stage, step);
    if (problems.length) {
      const placed = problems.map(({ path, message }) => ({ path: stepPath(number, index) + path, message }));
      return failed(placed, index + 1, storyOf(stage, step.wait !== undefined));
    }
    for (const { entry } of outcomesOf(stage.happened)) {
      for (const row of entry ? rowsFired(stage.table, entry) : []) covered.add(row.index);
    }
  }
  if (scenario.steps.every(({ expect = {} }) => Object.keys(expect).length === 0)) {
    const message = 'it expects nothing, so it proves nothing; give a step "expect"';
    return failed([{ path: `/tests/scenarios/${number}`, message }]);
  }
  return { passed: true, problems: [], story: [], covered: [...covered] };
}
