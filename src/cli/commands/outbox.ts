import { Command } from 'commander';
import type { OutgoingView, WholeOutgoingView } from '../../api/views/outbox.ts';
import { Refusal } from '../../model/problem.ts';
import { path } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { Failure } from '../client/failure.ts';
import { readBytes, readText } from '../client/files.ts';
import { JsonDocument } from '../client/json-document.ts';
import { columns, quoted } from '../client/terminal.ts';
import { filterOf, steerCommands, withFilter, type FilterOptions } from './outbox-steer.ts';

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
    // A message's own "held": false would otherwise go out.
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
    const tries = attempts.flatMap(({ at, transport = '-', recipients: fates }) =>
      fates.map((fate) => [at, fate.transport ?? transport, fate.address, fate.status, fate.reply]),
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

export function outboxCommands(): Command[] {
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
    ...steerCommands(),
  ];
  for (const command of commands) outbox.addCommand(command);
  return [outbox];
}
