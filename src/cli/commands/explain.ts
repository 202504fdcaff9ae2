import type { Explained, Explanation } from '../../api/routes/history.ts';
import type { SampleReading } from '../../api/routes/replies.ts';
import type { RowVerdict } from '../../authoring/explain.ts';
import { path, type Api } from '../api.ts';
import { clientCommand, withApi, type ClientOptions } from '../command.ts';
import { timerText, verdictLines } from '../item-lines.ts';
import { columns, Failure } from '../terminal.ts';
import { entryLines } from '../trail.ts';

interface Options extends ClientOptions {
  row?: string;
  all?: boolean;
  reply?: string;
  from?: string;
  choice?: string[];
}

async function readExplanation(api: Api, item: string): Promise<Explanation> {
  const pages = await Array.fromAsync(api.pages<Explanation>(path`/items/${item}/explanation`, { limit: '1000' }));
  return { ...(pages.at(-1) as Explanation), events: pages.flatMap(({ events }) => events) };
}

async function onlyRow(events: Explained[], wanted: string): Promise<Explained[]> {
  const isWanted = ({ row, number }: RowVerdict) => [row, `${number}`, `row ${number}`].includes(wanted);
  const narrowed = events.map((event) => ({ ...event, rows: event.rows.filter(isWanted) }));
  if (narrowed.some(({ rows }) => rows.length)) return narrowed;
  const { didYouMean } = await import('../../model/schema.ts');
  const known = [...new Set(events.flatMap(({ rows }) => rows.map(({ row }) => row)))];
  const advice = didYouMean(wanted, known) ?? 'an item stays on the version that it began with until it is migrated.';
  throw new Failure(`The item's table has no row "${wanted}"; ${advice}`);
}

interface Mail {
  direction: 'in' | 'out';
  at: string;
  to: string[];
  cc: string[];
  subject: string;
  status?: string;
}

async function queuedMail(api: Api, item: string): Promise<Mail[]> {
  const pages = await Array.fromAsync(api.pages<{ messages: Mail[] }>(path`/items/${item}/messages`));
  return pages.flatMap(({ messages }) => messages).filter(({ direction }) => direction === 'out');
}

const mailLine = ({ to, cc, subject, status }: Mail) =>
  `    mail to ${[...to, ...cc].join(', ') || 'blind copies only'}: ${JSON.stringify(subject)} (${status})`;

/**
 * An audit entry does not name the mail that it sent, but both have the same time. So each mail is printed after the
 * last event at its time.
 */
function eventLines(events: Explained[], mail: Mail[], showsAll: boolean): string[] {
  let printed = 0;
  return events.flatMap((event, index) => {
    const rows = event.rows.filter(({ verdict }) => showsAll || verdict !== 'other');
    const [first, next] = [printed, events[index + 1]];
    while (printed < mail.length && (!next || mail[printed]!.at < next.at)) printed += 1;
    return [
      ...entryLines({ ...event, tried: [] }),
      ...verdictLines(rows),
      ...mail.slice(first, printed).map(mailLine),
      '',
    ];
  });
}

function waitingLines({ state, open, deleted, waiting }: Explanation): string[] {
  if (deleted) return ['The item has been deleted.'];
  const { people, children, calls, timers, transitions, incidents } = waiting;
  const rows = [
    ...people.map((person) => ['Answer', `from ${person}`]),
    ...children.map((id) => ['Child', id]),
    ...calls.map((name) => ['Result', `from ${name}`]),
    ...timers.map((timer) => ['Timer', timerText(timer)]),
    ...incidents.map(({ kind, id, detail }) => ['Incident', id ? `${id}: ${detail}` : `${kind}, for an administrator`]),
  ];
  const place = `The item is in ${state ?? 'a plain store'}${open ? '' : ', a final state'}`;
  return [
    rows.length ? `${place}, and is waiting for:` : `${place}. It is waiting for no answer and no timer.`,
    ...columns(rows).map((line) => `    ${line}`),
    ...(transitions.length ? [`You can fire: ${transitions.join(', ')}`] : []),
  ];
}

function readingLines({ choice, comment, likely, why, text }: SampleReading): string[] {
  const verdict = likely ? `It would need a confirmation of "${likely}".` : 'It would make no choice.';
  return [
    choice === null ? `${verdict} ${why}` : `It would count at once as "${choice}".`,
    `Their own words: ${JSON.stringify(text)}`,
    ...(comment ? [`Comment: ${JSON.stringify(comment)}`] : []),
  ];
}

async function explainReply(api: Api, item: string | undefined, { reply: text, from, choice }: Options) {
  const asked = item && (await api.get<{ request: { choices: string[] } | null }>(path`/items/${item}`));
  if (asked && !asked.request && !choice) throw new Failure('Nobody has been asked about this item. Give --choice.');
  const choices = choice ?? (asked ? asked.request?.choices : undefined);
  const reading = await api.post<SampleReading>('/replies/read', { text, from, choices });
  return { value: reading, lines: readingLines(reading) };
}

const explain = (item: string | undefined, { row, all = false, ...options }: Options) =>
  withApi(options, async (api) => {
    if (options.reply !== undefined) return explainReply(api, item, options);
    if (item === undefined) throw new Failure("Give an item's id, or --reply with a text.");
    const explanation = await readExplanation(api, item);
    const events = row === undefined ? explanation.events : await onlyRow(explanation.events, row);
    const mail = row !== undefined || explanation.deleted ? [] : await queuedMail(api, item);
    const lines = eventLines(events, mail, all || row !== undefined);
    return { value: { ...explanation, events }, lines: [...lines, ...waitingLines(explanation)] };
  });

export const explainCommand = () =>
  clientCommand('explain')
    .description('say why each row fired or did not and what an item is waiting for, or how a reply would be read')
    .argument('[item]', "the item's id")
    .option('--row <name>', 'only this row, by name or number, in every event')
    .option('--all', 'the rows for other states and events too')
    .option('--reply <text>', "say how this reply would be read, by the choices of the item's request if one is given")
    .option('--from <address>', 'who writes that reply (default: you)')
    .option('--choice <choices...>', 'the choices to read it by (default: approve reject)')
    .action(explain);
