import type { Command } from 'commander';
import type { OutgoingView } from '../../api/views/outbox.ts';
import { path, type Api } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions, type Output } from '../client/command.ts';
import { Failure } from '../client/failure.ts';

const FILTERS = {
  status: 'queued, held, sending, sent, failed or cancelled',
  recipient: 'only mail to this address',
  set: 'only the messages of this set',
  item: 'only those of this item',
  transport: 'only those that went to this transport, or wait for it',
  folder: 'only those of this folder',
  since: 'only those queued at or after this time',
  until: 'only those queued before this time',
};
export type FilterOptions = Partial<Record<keyof typeof FILTERS, string>>;

export const withFilter = (command: Command): Command =>
  Object.entries(FILTERS).reduce((all, [name, help]) => all.option(`--${name} <${name}>`, help), command);

export const filterOf = (options: FilterOptions): FilterOptions =>
  Object.fromEntries(Object.entries(options).filter(([name]) => name in FILTERS));

type Options = ClientOptions & FilterOptions & { all?: true; now?: true; to?: string[] };

async function steer(api: Api, verb: string, past: string, ids: string[], options: Options): Promise<Output> {
  const [filter, { all, now, to }] = [filterOf(options), options];
  const isFiltered = Object.keys(filter).length > 0;
  if (ids[0] && ids.length === 1 && !isFiltered) {
    const value = await api.post<OutgoingView>(path`/outbox/${ids[0]}/${verb}`, { now, to });
    return { value, lines: [`It is ${value.status}.`] };
  }
  if (to) throw new Failure('--to is for one message, given by its id.');
  if (!ids.length && !isFiltered && !all) throw new Failure('Say which: give ids, a filter such as --set, or --all.');
  const selection = { ...filter, ids: ids.length ? ids : undefined, all, now };
  const value = await api.post<{ changed: number; sending: string[]; more: boolean }>(`/outbox/${verb}`, selection);
  const lines = [`${value.changed} ${past}.`];
  if (value.sending.length) lines.push(`${value.sending.length} were being sent, and may arrive even so.`);
  if (value.more) lines.push('There are more. Repeat the command for those.');
  return { value, lines };
}

const steerCommand = (verb: string, past: string, description: string): Command =>
  withFilter(clientCommand(verb))
    .description(description)
    .argument('[ids...]', 'the messages')
    .option('--all', 'all that it can apply to')
    .action((ids: string[], options: Options) => withApi(options, (api) => steer(api, verb, past, ids, options)));

const another = (address: string, earlier: string[] = []) => [...earlier, address];

export const steerCommands = (): Command[] => [
  steerCommand('hold', 'held', 'keep queued mail from going until it is released'),
  steerCommand('release', 'released', 'let held mail go').option('--now', 'at once, whatever its send time'),
  steerCommand('cancel', 'cancelled', 'give up mail that is queued, held or failed'),
  steerCommand('resend', 'queued again', 'try failed mail again, for those who did not get it').option(
    '--to <address>',
    'in place of those in To who did not get it; may be repeated',
    another,
  ),
];
