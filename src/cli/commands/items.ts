// The commands that work on items: submit, list, show, answer, transition and erase.
import type { Command } from 'commander';
import type { ItemView } from '../../api/views/items.ts';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';
import type { Snippet } from '../../search/views.ts';
import { ApiFailure, isRefusal, path } from '../api.ts';
import { clientCommand, repeatable, withApi, type ClientOptions } from '../command.ts';
import { uploadOf } from '../files.ts';
import { dryRun, dryRunOption, itemLines, itemOutput, type DryRunOptions } from '../item-lines.ts';
import { columns, Failure } from '../terminal.ts';
import { saveSheet } from './lists.ts';

interface ContentOptions {
  field?: string[];
  fields?: string;
  attach?: string[];
}

const FIELD_RULE = `
In --field, a plain decimal such as 42 or -84.50 is a number, and true and false are booleans.
All else is text, such as 007, 1,200 or 1e3. To choose the type yourself: --fields '{"order": "42"}'.`;

const withFieldOptions = (command: Command): Command =>
  command
    .option('--field <name=value>', 'set a field; may be repeated', repeatable)
    .option('--fields <json>', 'set fields from a JSON object')
    .addHelpText('after', FIELD_RULE);

const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** A JavaScript number holds only this many digits exactly, so a longer one stays text. */
const MAX_DIGITS = 15;

function valueOf(text: string): Json {
  if (text === 'true' || text === 'false') return text === 'true';
  return DECIMAL.test(text) && text.replace(/\D/g, '').length <= MAX_DIGITS ? Number(text) : text;
}

export async function fieldsOf({ field = [], fields = '{}' }: ContentOptions): Promise<JsonObject> {
  const { JsonDocument } = await import('../json-document.ts');
  const { value } = new JsonDocument('--fields', fields);
  if (!isObject(value)) throw new Failure('--fields must be a JSON object, such as {"amount": 42}.');
  const all = new Map(Object.entries(value));
  for (const pair of field) {
    const equals = pair.indexOf('=');
    const name = pair.slice(0, Math.max(equals, 0)).trim();
    if (!name) throw new Failure(`--field must be name=value, not "${pair}".`);
    if (all.has(name)) throw new Failure(`The field "${name}" is given twice.`);
    all.set(name, valueOf(pair.slice(equals + 1)));
  }
  return Object.fromEntries(all);
}

const attachmentsOf = ({ attach = [] }: ContentOptions) => Promise.all(attach.map(uploadOf));

interface SubmitOptions extends ClientOptions, DryRunOptions, ContentOptions {
  subject?: string;
  text?: string;
  quiet?: boolean;
}

const submit = (folder: string, options: SubmitOptions) =>
  withApi(options, async (api) => {
    const { subject, text, quiet } = options;
    const body = { subject, text, fields: await fieldsOf(options), attachments: await attachmentsOf(options) };
    const route = path`/folders/${folder}/items`;
    if (options.dryRun) return dryRun(api, route, body);
    const item = await api.post<ItemView>(route, body);
    return quiet ? { value: item.id, lines: [item.id] } : itemOutput(item);
  });

const submitCommand = () =>
  withFieldOptions(clientCommand('submit'))
    .description('submit an item to a folder')
    .argument('<folder>', "the folder's name")
    .option('--subject <text>', 'its subject')
    .option('--text <text>', 'its text')
    .option('--attach <file>', 'attach a file; may be repeated', repeatable)
    .option('-q, --quiet', "print only the item's id")
    .addOption(dryRunOption())
    .action(submit);

interface ListOptions extends ClientOptions {
  state?: string;
  open?: boolean;
  search?: string;
  sort?: string;
  limit?: string;
  cursor?: string;
  parent?: string;
  output?: string;
  columns?: string;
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

/** A match in the subject is left out, since the item's row already shows the subject. */
const matchesIn = ({ snippets = [] }: Listed): string[] =>
  snippets
    .filter(({ place }) => place !== 'subject')
    .map(({ place, field, attachment, text }) => `  ${field ?? attachment?.filename ?? place}: ${text}`);

function tableOf(items: Listed[]): string[] {
  const [heading = '', ...rows] = columns([HEADINGS, ...items.map(rowOf)]);
  return [heading, ...items.flatMap((item, place) => [rows[place] ?? '', ...matchesIn(item)])];
}

const list = (folder: string | undefined, { state, open, search, sort, limit, cursor, ...options }: ListOptions) =>
  withApi(options, async (api) => {
    const query = { folder, state, open, parent: options.parent, q: search, sort, limit, cursor };
    if (options.output) return saveSheet(api, '/items', { ...query, columns: options.columns }, options.output);
    const page = await api.get<{ items: Listed[]; next: string | null }>('/items', query);
    const table = page.items.length ? tableOf(page.items) : ['There are no such items.'];
    return { value: page, lines: page.next ? [...table, `For more, add --cursor ${page.next}`] : table };
  });

const listCommand = () =>
  clientCommand('list')
    .description('list or search the items that you may read, newest first')
    .argument('[folder]', 'only those in this folder')
    .option('--state <state>', 'only those in this state')
    .option('--open', 'only those that are not in a final state')
    .option('--search <query>', 'only those with these words, "phrases" or field:values, in attachments too')
    .option('--sort <column>', 'such as subject, date or fields.amount; after a "-", falling')
    .option('--limit <count>', 'how many, up to 1000 (default: 100)')
    .option('--cursor <cursor>', 'go on from an earlier page')
    .option('--parent <item>', 'only the children of this item')
    .option('-o, --output <file>', 'save all that match in a .csv or .xlsx file')
    .option('--columns <names>', 'for --output, such as subject,state,fields.amount')
    .action(list);

const showCommand = () =>
  clientCommand('show')
    .description('show an item, with its request and answers')
    .argument('<item>', "the item's id")
    .action((id: string, options: ClientOptions) =>
      withApi(options, async (api) => itemOutput(await api.get<ItemView>(path`/items/${id}`))),
    );

interface AnswerOptions extends ClientOptions, DryRunOptions, ContentOptions {
  comment?: string;
  request?: string;
}

/**
 * The request's id is never filled in automatically, because giving it confirms that the person has seen the request.
 */
const answer = (id: string, choice: string, { comment, request, ...options }: AnswerOptions) =>
  withApi(options, async (api) => {
    const fields = (options.field ?? options.fields) ? await fieldsOf(options) : undefined;
    const [route, body] = [path`/items/${id}/answers`, { choice, comment, request, fields }];
    if (options.dryRun) return dryRun(api, route, body);
    try {
      return itemOutput(await api.post<ItemView>(route, body));
    } catch (error) {
      if (!isRefusal(error, 'version_conflict')) throw error;
      const item = await api.get<ItemView>(path`/items/${id}`);
      const advice = item.request?.status === 'open' ? ['', `To answer this, add --request ${item.request.id}`] : [];
      const heading = 'Your answer was not counted. This is the item now:';
      throw new ApiFailure(error.problem, [heading, '', ...itemLines(item), ...advice]);
    }
  });

const answerCommand = () =>
  withFieldOptions(clientCommand('answer'))
    .description("answer an item's request, or fill in a task")
    .argument('<item>', "the item's id")
    .argument('<choice>', 'one of the choices, such as approve')
    .option('--comment <text>', 'a comment to go with it')
    .option('--request <id>', 'the request that you saw; needed if an earlier one was about other content')
    .addOption(dryRunOption())
    .action(answer);

interface TransitionOptions extends ClientOptions, DryRunOptions, ContentOptions {
  comment?: string;
}

const transition = (id: string, name: string, options: TransitionOptions) =>
  withApi(options, async (api) => {
    const body = { name, comment: options.comment, fields: await fieldsOf(options) };
    const route = path`/items/${id}/transitions`;
    return options.dryRun ? dryRun(api, route, body) : itemOutput(await api.post<ItemView>(route, body));
  });

const transitionCommand = () =>
  withFieldOptions(clientCommand('transition'))
    .alias('move')
    .description("fire a row of an item's table, such as Withdraw")
    .argument('<item>', "the item's id")
    .argument('<row>', "the row's name")
    .option('--comment <text>', 'a comment for the audit trail')
    .addOption(dryRunOption())
    .action(transition);

const erase = (item: string, { reason, ...options }: ClientOptions & { reason: string }) =>
  withApi(options, async (api) => ({
    value: await api.post(path`/items/${item}/erase`, { reason }),
    lines: [`Erased ${item}. Who did what, and when, stays in its audit trail.`],
  }));

export const eraseCommand = () =>
  clientCommand('erase')
    .description('erase all that an item says or ever said; this cannot be undone')
    .argument('<item>', "the item's id")
    .requiredOption('--reason <text>', 'why; it stays in the audit trail for good')
    .action(erase);

export const itemCommands = (): Command[] => [
  submitCommand(),
  listCommand(),
  showCommand(),
  answerCommand(),
  transitionCommand(),
];
