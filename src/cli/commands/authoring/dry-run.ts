import { Option } from 'commander';
import type { DryRunView } from '../../../api/submit.ts';
import type { Trace } from '../../../authoring/trace.ts';
import { fieldChangeLines } from '../../../model/changes.ts';
import type { Api } from '../../client/api.ts';
import type { Output } from '../../client/command.ts';
import { momentText } from '../../client/item-lines.ts';
import { columns } from '../../client/terminal.ts';
import { timerText, verdictLines } from './verdict-lines.ts';

export interface DryRunOptions {
  dryRun?: boolean;
}

export const dryRunOption = () => new Option('--dry-run', 'show what would happen, and change nothing');

const json = (value: unknown) => (value === undefined ? 'nothing' : JSON.stringify(value));

function effectRows({ at, changes, notes, asked, mail = [], webhooks, routes, timers, incidents }: Trace): string[][] {
  const { fields = {}, ...parts } = changes;
  const notices = mail.filter(({ kind }) => kind !== 'request');
  return [
    ...Object.keys(parts).map((part) => ['Sets', part]),
    ...fieldChangeLines(fields).map((line) => ['Sets', line]),
    ...asked.map(({ person, for: owner }) => ['Asks', person === owner ? person : `${person} for ${owner}`]),
    ...notices.map(({ to, cc, bcc = [], subject, sendAt }) => {
      const recipients = [...to, ...cc.map((one) => `cc ${one}`), ...bcc.map((one) => `bcc ${one}`)];
      return ['Mails', `${json(subject)} to ${recipients.join(', ')}${sendAt > at ? ` at ${momentText(sendAt)}` : ''}`];
    }),
    ...webhooks.map(({ endpoint }) => ['Calls', `the webhook ${endpoint}`]),
    ...routes.map(({ folder, how }) => [how === 'move' ? 'Moves' : 'Copies', `the item to ${folder}`]),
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
