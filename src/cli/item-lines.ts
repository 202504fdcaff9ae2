// How items, the verdicts on rows, and dry runs are printed.
import { Option } from 'commander';
import type { DryRunView } from '../api/submit.ts';
import type { ItemView } from '../api/views/items.ts';
import type { RowVerdict, TimerView } from '../authoring/explain.ts';
import type { Trace } from '../authoring/trace.ts';
import { fieldChangeLines } from '../model/changes.ts';
import type { Api } from './api.ts';
import type { Output } from './command.ts';
import { columns, quoted } from './terminal.ts';

export const momentText = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)}Z`;

function requestRows({ id, status, outcome, choices, fields, pending, answers }: NonNullable<ItemView['request']>) {
  return [
    ['Request', `${id} (${outcome === null ? status : `${status}: ${outcome}`})`],
    ['Choices', status === 'open' ? choices.join(', ') : ''],
    ['Fill in', (status === 'open' && fields?.join(', ')) || ''],
    ['Waiting for', status === 'open' ? pending.join(', ') : ''],
    ...answers.map(({ from, for: owner, choice, via, comment }) => [
      'Answer',
      `${choice}, from ${from}${owner === from ? '' : ` for ${owner}`} by ${via}` +
        (comment && `: ${JSON.stringify(comment)}`),
    ]),
  ];
}

export function itemLines(item: ItemView): string[] {
  const { workflow, request, text } = item;
  const rows = [
    ['Item', item.id],
    ['Subject', item.subject],
    ['State', item.state ?? ''],
    ['Folder', workflow ? `${item.folder} (table ${workflow.name}, version ${workflow.version})` : item.folder],
    ['Created', `${momentText(item.createdAt)} by ${item.createdBy ?? `${item.from ?? 'a sender'} (not verified)`}`],
    ...Object.entries(item.fields).map(([name, value]) => ['Field', `${name} = ${JSON.stringify(value)}`]),
    ...item.attachments.map(({ filename, contentType, size }) => [
      'File',
      `${filename} (${contentType}, ${size} bytes)`,
    ]),
    ['Parent', item.parent ?? ''],
    ...item.children.map(({ id, folder, state }) => ['Child', `${id} in ${folder}: ${state ?? '-'}`]),
    ...(request ? requestRows(request) : []),
    ['Transitions', item.transitions.join(', ')],
  ];
  return [...columns(rows.filter(([, value]) => value)), ...(text ? ['', ...quoted(text)] : [])];
}

export const itemOutput = (item: ItemView): Output => ({ value: item, lines: itemLines(item) });

const VERDICT_WORDS: Record<RowVerdict['verdict'], string> = {
  fired: 'FIRED',
  ran: 'ran',
  undone: 'undone',
  passed: 'passed over',
  skipped: 'skipped',
  unreached: 'not reached',
  other: 'not for this',
};

const why = ({ reason, condition }: RowVerdict) =>
  condition && reason.includes('condition') ? `${reason}: ${condition.replace(/\s+/g, ' ')}` : reason;

const title = ({ number, row, event }: RowVerdict) =>
  row === `row ${number}` ? `${row} (${event})` : `row ${number} "${row}"`;

export const verdictLines = (rows: RowVerdict[]): string[] =>
  columns(rows.map((row) => [title(row), VERDICT_WORDS[row.verdict], why(row)])).map((line) => `    ${line}`);

export const timerText = ({ row, dueAt, newState }: TimerView): string =>
  `"${row}" at ${momentText(dueAt)}${newState ? `, which leads to ${newState}` : ''}`;

export interface DryRunOptions {
  dryRun?: boolean;
}

export const dryRunOption = () => new Option('--dry-run', 'show what would happen, and change nothing');

const json = (value: unknown) => (value === undefined ? 'nothing' : JSON.stringify(value));

const ROUTES = {
  move: ['Moves', 'the item to'],
  copy: ['Copies', 'the item to'],
  spawn: ['Makes', 'a child in'],
} as const;

function effectRows(trace: Trace): string[][] {
  const { at, changes, notes, asked, mail = [], webhooks, calls, lists, found, routes, timers, incidents } = trace;
  const { fields = {}, ...parts } = changes;
  const notices = mail.filter(({ kind }) => kind !== 'request');
  return [
    ...lists.map(({ list, rows }) => [
      'Looks up',
      `${list}: ${rows.map(({ row }) => `row ${row}`).join(', ') || 'no row'}`,
    ]),
    ...found.map((id) => ['Finds', id]),
    ...Object.keys(parts).map((part) => ['Sets', part]),
    ...fieldChangeLines(fields).map((line) => ['Sets', line]),
    ...asked.map(({ person, for: owner }) => ['Asks', person === owner ? person : `${person} for ${owner}`]),
    ...notices.map(({ to, cc, bcc = [], subject, sendAt }) => {
      const recipients = [...to, ...cc.map((one) => `cc ${one}`), ...bcc.map((one) => `bcc ${one}`)];
      return ['Mails', `${json(subject)} to ${recipients.join(', ')}${sendAt > at ? ` at ${momentText(sendAt)}` : ''}`];
    }),
    ...webhooks.map(({ endpoint }) => ['Calls', `the webhook ${endpoint}`]),
    ...calls.map(({ connection, method, path }) => ['Calls', `${connection} ${method} ${path}`]),
    ...routes.map(({ folder, how }) => [ROUTES[how][0], `${ROUTES[how][1]} ${folder}`]),
    ...timers.set.map((timer) => ['Starts', `the timer ${timerText(timer)}`]),
    ...timers.cancelled.map(({ row }) => ['Cancels', `the timer "${row}"`]),
    ...incidents.map(({ detail }) => ['Incident', detail]),
    ...notes.map(({ text }) => ['Notes', text]),
  ];
}

function verdictText({ problem, trace }: DryRunView): string {
  if (problem) return `It would be refused. ${problem.detail} (${problem.code})`;
  if (!trace) return 'It would be accepted. You could then no longer read the item, so there is no trace.';
  const { row, from, to } = trace;
  const gone = trace.routes.some(({ how }) => how === 'move') ? '(moved)' : '(deleted)';
  const move = from === to ? '' : `: ${from ?? '(new)'} -> ${to ?? gone}`;
  return row ? `"${row}" would fire${move}` : 'It would be accepted, and no row would fire.';
}

/** Like the real command, it exits with 1 where the write would be refused. */
export async function dryRun(api: Api, route: string, body: unknown): Promise<Output> {
  const view = await api.post<DryRunView>(`${route}?dryRun=true`, body);
  const { trace, problem } = view;
  if (problem) process.exitCode = 1;
  const parts = [
    [verdictText(view), ...verdictLines(trace?.rows ?? [])],
    trace ? columns(effectRows(trace)) : [],
    ['This was a dry run. Nothing was changed.'],
  ];
  return { value: view, lines: parts.flatMap((part) => (part.length ? ['', ...part] : [])).slice(1) };
}
