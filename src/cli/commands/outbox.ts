import { Command } from 'commander';
import type { OutgoingView, WholeOutgoingView } from '../../api/views/outbox.ts';
import { Refusal } from '../../model/problem.ts';
import { path, type Api } from '../api.ts';
import { clientCommand, repeatable, withApi, type ClientOptions, type Output } from '../command.ts';
import { readBytes, readText } from '../files.ts';
import { JsonDocument } from '../json-document.ts';
import { columns, Failure, quoted } from '../terminal.ts';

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
type FilterOptions = Partial<Record<keyof typeof FILTERS, string>>;

const withFilter = (command: Command): Command =>
  Object.entries(FILTERS).reduce((all, [name, help]) => all.option(`--${name} <${name}>`, help), command);

const filterOf = (options: FilterOptions): FilterOptions =>
  Object.fromEntries(Object.entries(options).filter(([name]) => name in FILTERS));

type ChangeOptions = ClientOptions & FilterOptions & { all?: true; now?: true; to?: string[] };

async function change(api: Api, verb: string, past: string, ids: string[], options: ChangeOptions): Promise<Output> {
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

const changeCommand = (verb: string, past: string, description: string): Command =>
  withFilter(clientCommand(verb))
    .description(description)
    .argument('[ids...]', 'the messages')
    .option('--all', 'all that it can apply to')
    .action((ids: string[], options: ChangeOptions) =>
      withApi(options, (api) => change(api, verb, past, ids, options)),
    );

const changeCommands = (): Command[] => [
  changeCommand('hold', 'held', 'keep queued mail from going until it is released'),
  changeCommand('release', 'released', 'let held mail go').option('--now', 'at once, whatever its send time'),
  changeCommand('cancel', 'cancelled', 'give up mail that is queued, held or failed'),
  changeCommand('resend', 'queued again', 'try failed mail again, for those who did not get it').option(
    '--to <address>',
    'in place of those in To who did not get it; may be repeated',
    repeatable,
  ),
];

async function readSet(file: string): Promise<unknown> {
  if (!/\.xml$/i.test(file)) return new JsonDocument(file, await readText(file)).value;
  const { mailSetFromXml } = await import('../../api/mail-set-xml.ts');
  return mailSetFromXml(await readBytes(file)).catch((error: unknown) => {
    throw error instanceof Refusal ? new Failure(`${file}: ${error.message}`) : error;
  });
}

const send = (file: string, { held, key, ...options }: ClientOptions & { held?: true; key?: string }) =>
  withApi(options, async (api) => {
    const set = (await readSet(file)) as { messages?: unknown };
    // Every message is marked, or one that says "held": false would be sent despite --held.
    if (held && Array.isArray(set?.messages)) set.messages = set.messages.map((one: object) => ({ ...one, held }));
    const value = await api.post<{ set: string; messages: { status: string }[] }>('/outbox', set, key);
    const waiting = value.messages.filter(({ status }) => status === 'held').length;
    const lines = [`Set ${value.set}: ${value.messages.length - waiting} queued, ${waiting} held.`];
    const next = waiting ? 'To send what is held: buckslip outbox release' : 'To follow it: buckslip outbox list';
    return { value, lines: [...lines, `${next} --set ${value.set}`] };
  });

const HEADINGS = ['MESSAGE', 'STATUS', 'TRIES', 'TO', 'SUBJECT'];

function rowOf({ id, status, attempts, to, subject, recipients }: OutgoingView): string[] {
  const doubt = recipients.some((one) => one.status === 'unknown') ? ' (fate unknown)' : '';
  const others = recipients.length > 1 ? ` +${recipients.length - 1}` : '';
  return [id, status + doubt, String(attempts.length), (to[0] ?? '-') + others, subject];
}

const list = (options: ClientOptions & FilterOptions & { limit?: string; cursor?: string }) =>
  withApi(options, async (api) => {
    const [filter, { limit, cursor }] = [filterOf(options), options];
    const page = await api.get<{ messages: OutgoingView[]; next: string | null }>('/outbox', {
      ...filter,
      limit,
      cursor,
    });
    const counts = await api.get<Record<string, number>>('/outbox/counts', filter);
    const totals = Object.entries(counts).flatMap(([status, count]) => (count ? `${count} ${status}` : []));
    const table = [...columns([HEADINGS, ...page.messages.map(rowOf)]), '', `In all: ${totals.join(', ')}.`];
    const lines = page.messages.length ? table : ['There are no such messages.'];
    return { value: { ...page, counts }, lines: page.next ? [...lines, `For more, add --cursor ${page.next}`] : lines };
  });

const show = (id: string, options: ClientOptions) =>
  withApi(options, async (api) => {
    const value = await api.get<WholeOutgoingView>(path`/outbox/${id}`);
    const { subject, from, status, dueAt, set, itemId, digest, recipients, attachments, attempts, text } = value;
    const facts = { Subject: subject, From: from, Status: status, Due: dueAt, Set: set, Item: itemId, Digest: digest };
    const tries = attempts.flatMap(({ at, transport = '-', recipients: results }) =>
      results.map((one) => [at, one.transport ?? transport, one.address, one.status, one.reply]),
    );
    const lines = columns([
      ...Object.entries(facts).flatMap(([name, fact]) => (fact ? [[name, fact]] : [])),
      ...recipients.map((one) => ['To', `${one.address} (${one.status})`]),
      ...attachments.map(({ filename, size }) => ['Attached', `${filename} (${size} bytes)`]),
    ]);
    if (text) lines.push('', ...quoted(text));
    if (tries.length) lines.push('', ...columns([['TRIED', 'TRANSPORT', 'TO', 'FATE', 'REPLY'], ...tries]));
    return { value, lines };
  });

export function outboxCommand(): Command {
  const outbox = new Command('outbox').description('send sets of mail, and list and steer what is going out');
  const commands = [
    clientCommand('send')
      .description('queue a set of messages, all or none')
      .argument('<file>', 'the set, in JSON, or in XML if its name ends in .xml')
      .option('--held', 'hold every message until it is released')
      .option('--key <key>', 'for a day, the same set with this key is not queued again')
      .action(send),
    withFilter(clientCommand('list'))
      .description('list outgoing messages, newest first')
      .option('--limit <count>', 'how many, up to 1000 (default: 100)')
      .option('--cursor <cursor>', 'go on from an earlier page')
      .action(list),
    clientCommand('show').description('show a message, and each attempt to send it').argument('<id>').action(show),
    ...changeCommands(),
  ];
  for (const command of commands) outbox.addCommand(command);
  return outbox;
}
