import type { Outcome } from '../../engine/job.ts';
import { describeLetter } from './letters.ts';
import { clipped } from './report.ts';
import { outcomesOf, type Stage } from './stage.ts';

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
