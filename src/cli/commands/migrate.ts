import { InvalidArgumentError } from 'commander';
import type { MigrationResult, MigrationPage } from '../../authoring/migrate.ts';
import { ALLOWANCES } from '../../model/event.ts';
import { path, type Api } from '../api.ts';
import { clientCommand, repeatable, withApi, type ClientOptions } from '../command.ts';
import { counted, Failure, warn } from '../terminal.ts';

interface Options extends ClientOptions {
  to?: number;
  from?: number;
  folder?: string;
  item?: string[];
  includeClosed?: boolean;
  map?: string[];
  allow?: string[];
  reason?: string;
  apply?: boolean;
}

const IDS_SHOWN = 5;
const PROGRESS_EVERY = 1000;

function version(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('A version is a whole number, from 1.');
  return Number(text);
}

function stateMap(pairs: string[]): Record<string, string> {
  const states = new Map<string, string>();
  for (const pair of pairs) {
    const [old, next, ...more] = pair.split('=').map((state) => state.trim());
    if (!old || !next || more.length) throw new Failure(`--map must be OLD=NEW, not "${pair}".`);
    if (states.has(old)) throw new Failure(`The state "${old}" is mapped twice.`);
    states.set(old, next);
  }
  return Object.fromEntries(states);
}

/** The first page fixes the target version, so that a version published meanwhile changes nothing. */
async function runPages(api: Api, table: string, options: Options): Promise<Omit<MigrationPage, 'next'>> {
  const { from, folder, item, includeClosed, allow, reason, apply } = options;
  const states = stateMap(options.map ?? []);
  const plan = { from, folder, items: item, includeClosed, states, allow, reason, apply };
  const items: MigrationResult[] = [];
  for (let [to, cursor, reported] = [options.to, undefined as string | undefined, 0]; ;) {
    const page = await api.post<MigrationPage>(path`/workflows/${table}/migrations`, { ...plan, to, cursor });
    items.push(...page.items);
    if (page.next === null) return { to: page.to, applied: page.applied, items };
    [to, cursor] = [page.to, page.next];
    if (items.length - reported >= PROGRESS_EVERY) warn([`${(reported = items.length)} items so far…`]);
  }
}

/** Groups the items by text. An item may have several texts, and is then in several groups. */
function groupByText(
  items: MigrationResult[],
  textsOf: (item: MigrationResult) => string[],
): [string, MigrationResult[]][] {
  const groups = new Map<string, MigrationResult[]>();
  for (const item of items) {
    for (const text of textsOf(item)) groups.getOrInsert(text, []).push(item);
  }
  return [...groups];
}

const goingLines = (going: MigrationResult[]) =>
  groupByText(going, ({ version, from, to }) => [
    `${from} on version ${version}${from === to ? '' : ` -> ${to}`}`,
  ]).flatMap(([move, items]) => [
    `  ${move}: ${counted(items.length, 'item')}`,
    ...groupByText(items, ({ notes }) => notes).map(([note, some]) => `      ${counted(some.length, 'item')}: ${note}`),
  ]);

const firstOf = (ids: string[]) => [
  ...ids.slice(0, IDS_SHOWN).map((id) => `      ${id}`),
  ...(ids.length > IDS_SHOWN ? [`      and ${ids.length - IDS_SHOWN} more, which --json lists`] : []),
];

const stayingLines = (staying: MigrationResult[]) =>
  groupByText(staying, ({ version, from, obstacle }) => [`${from} on version ${version}: ${obstacle}`]).flatMap(
    ([why, items]) => [`  ${counted(items.length, 'item')} in ${why}`, ...firstOf(items.map(({ id }) => id))],
  );

function reportLines(table: string, { to, applied, items }: Omit<MigrationPage, 'next'>): string[] {
  if (items.length === 0) return [`No item is left to migrate to version ${to} of ${table}.`];
  const [going, staying] = [items.filter(({ obstacle }) => !obstacle), items.filter(({ obstacle }) => obstacle)];
  const incidents = going.flatMap((item) => item.incidents);
  const reason = going.some((item) => item.from !== item.to) ? ' and a --reason' : '';
  return [
    `${counted(going.length, 'item')} ${applied ? 'went' : 'would go'} to version ${to} of ${table}.`,
    ...goingLines(going),
    ...(incidents.length ? ['  These incidents stay open until they are retried:', ...firstOf(incidents)] : []),
    ...(staying.length ? ['', `${counted(staying.length, 'item')} cannot go.`, ...stayingLines(staying)] : []),
    ...(applied ? [] : ['', `This was a dry run. To migrate, repeat it with --to ${to} --apply${reason}`]),
  ];
}

const migrate = (table: string, options: Options) =>
  withApi(options, async (api) => {
    const report = await runPages(api, table, options);
    if (report.items.some(({ obstacle }) => obstacle)) process.exitCode = 1;
    return { value: report, lines: reportLines(table, report) };
  });

export const migrateCommand = () =>
  clientCommand('migrate')
    .description('put running items on another version of their table; a dry run without --apply')
    .argument('<table>', "the table's name")
    .option('--to <version>', 'the version to go to; needed with --apply (default: the latest)', version)
    .option('--from <version>', 'only items on this version', version)
    .option('--folder <name>', 'only items in this folder')
    .option('--item <id>', 'only this item; may be repeated', repeatable)
    .option('--include-closed', 'items in a final state too')
    .option('--map <old=new>', 'put items that are in one state in another; may be repeated', repeatable)
    .option('--allow <what>', `one of ${ALLOWANCES.join(', ')}; may be repeated`, repeatable)
    .option('--reason <text>', 'why, for the audit trail; needed to apply a --map')
    .option('--apply', 'do it; if it is interrupted, run it again')
    .action(migrate);
