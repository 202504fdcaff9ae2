import type { ItemView } from '../../api/views.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { columns } from '../client/terminal.ts';

interface Options extends ClientOptions {
  state?: string;
  open?: boolean;
  limit?: string;
  cursor?: string;
}

const HEADINGS = ['ITEM', 'FOLDER', 'STATE', 'CREATED BY', 'SUBJECT'];

const rowOf = ({ id, folder, state, createdBy, subject }: ItemView) => [
  id,
  folder,
  state ?? '-',
  createdBy ?? '-',
  subject,
];

const list = (folder: string | undefined, { state, open, limit, cursor, ...options }: Options) =>
  withApi(options, async (api) => {
    const query = { folder, state, open, limit, cursor };
    const page = await api.get<{ items: ItemView[]; next: string | null }>('/items', query);
    const table = page.items.length ? columns([HEADINGS, ...page.items.map(rowOf)]) : ['There are no such items.'];
    return { value: page, lines: page.next ? [...table, `For more, add --cursor ${page.next}`] : table };
  });

export const listCommand = () =>
  clientCommand('list')
    .description('list the items that you may read, newest first')
    .argument('[folder]', 'only those in this folder')
    .option('--state <state>', 'only those in this state')
    .option('--open', 'only those that are not in a final state')
    .option('--limit <count>', 'how many, up to 1000 (default: 100)')
    .option('--cursor <cursor>', 'go on from an earlier page')
    .action(list);
