import type { ItemView } from '../../api/views/items.ts';
import type { Snippet } from '../../search/views.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { columns } from '../client/terminal.ts';

interface Options extends ClientOptions {
  state?: string;
  open?: boolean;
  search?: string;
  sort?: string;
  limit?: string;
  cursor?: string;
}

type Listed = ItemView & { snippets?: Snippet[] };

const HEADINGS = ['ITEM', 'FOLDER', 'STATE', 'CREATED BY', 'SUBJECT'];

const rowOf = ({ id, folder, state, createdBy, subject }: ItemView) => [
  id,
  folder,
  state ?? '-',
  createdBy ?? '-',
  subject,
];

/** The subject is in the row already. */
const matchesIn = ({ snippets = [] }: Listed): string[] =>
  snippets
    .filter(({ place }) => place !== 'subject')
    .map(({ place, field, attachment, text }) => `  ${field ?? attachment?.filename ?? place}: ${text}`);

function tableOf(items: Listed[]): string[] {
  const [heading = '', ...rows] = columns([HEADINGS, ...items.map(rowOf)]);
  return [heading, ...items.flatMap((item, place) => [rows[place] ?? '', ...matchesIn(item)])];
}

const list = (folder: string | undefined, { state, open, search, sort, limit, cursor, ...options }: Options) =>
  withApi(options, async (api) => {
    const query = { folder, state, open, q: search, sort, limit, cursor };
    const page = await api.get<{ items: Listed[]; next: string | null }>('/items', query);
    const table = page.items.length ? tableOf(page.items) : ['There are no such items.'];
    return { value: page, lines: page.next ? [...table, `For more, add --cursor ${page.next}`] : table };
  });

export const listCommand = () =>
  clientCommand('list')
    .description('list or search the items that you may read, newest first')
    .argument('[folder]', 'only those in this folder')
    .option('--state <state>', 'only those in this state')
    .option('--open', 'only those that are not in a final state')
    .option('--search <query>', 'only those with these words, "phrases" or field:values, in attachments too')
    .option('--sort <column>', 'such as subject, date or fields.amount; after a "-", falling')
    .option('--limit <count>', 'how many, up to 1000 (default: 100)')
    .option('--cursor <cursor>', 'go on from an earlier page')
    .action(list);
