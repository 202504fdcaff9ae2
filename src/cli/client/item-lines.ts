import type { ItemView } from '../../api/views/items.ts';
import type { Output } from './command.ts';
import { columns, quoted } from './terminal.ts';

export const momentText = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)}Z`;

function requestRows({ id, status, outcome, choices, pending, answers }: NonNullable<ItemView['request']>) {
  return [
    ['Request', `${id} (${outcome === null ? status : `${status}: ${outcome}`})`],
    ['Choices', status === 'open' ? choices.join(', ') : ''],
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
    ...(request ? requestRows(request) : []),
    ['Transitions', item.transitions.join(', ')],
  ];
  return [...columns(rows.filter(([, value]) => value)), ...(text ? ['', ...quoted(text)] : [])];
}

export const itemOutput = (item: ItemView): Output => ({ value: item, lines: itemLines(item) });
