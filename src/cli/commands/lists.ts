// The commands that show, download and upload lists.
import { open, rm } from 'node:fs/promises';
import { extname } from 'node:path';
import { Option, type Command } from 'commander';
import type * as Client from '../../client/types.generated.ts';
import type { Query } from '../../client/connection.ts';
import { messageOf } from '../../model/problem.ts';
import { path, type Api } from '../api.ts';
import { clientCommand, withApi, type ClientOptions } from '../command.ts';
import { readBytes } from '../files.ts';
import { dryRunOption, momentText, type DryRunOptions } from '../item-lines.ts';
import { columns, Failure } from '../terminal.ts';

/** Downloads a spreadsheet into a new file, whose name says which kind. */
export async function saveSheet(api: Api, route: string, query: Query, file: string) {
  const format = extname(file).slice(1).toLowerCase();
  if (format !== 'csv' && format !== 'xlsx') throw new Failure(`The name "${file}" must end in .csv or .xlsx.`);
  const bytes = await api.stream(route, { ...query, format });
  await using handle = await open(file, 'wx').catch((error: NodeJS.ErrnoException) => {
    throw new Failure(`Cannot write ${file}: ${error.code === 'EEXIST' ? 'it exists already' : messageOf(error)}.`);
  });
  await handle.writeFile(bytes).catch(async (error: unknown) => {
    await rm(file);
    throw new Failure(`The download broke off: ${messageOf(error)}.`);
  });
  return { value: { file }, lines: [`Wrote ${file}.`] };
}

interface ListOptions extends ClientOptions, DryRunOptions, Pick<Client.ListEditQuery, 'decimal' | 'dates'> {
  upload?: string;
  output?: string;
}

async function overview(api: Api) {
  const { lists } = await api.get<{ lists: Client.ListSummary[] }>('/lists');
  const rows = lists.map(({ name, version, size, changedBy, changedAt }) => [
    name,
    `${version}`,
    `${size}`,
    changedBy,
    momentText(changedAt),
  ]);
  return {
    value: lists,
    lines: rows.length ? columns([['LIST', 'VERSION', 'ROWS', 'CHANGED BY', 'AT'], ...rows]) : ['There are no lists.'],
  };
}

async function upload(api: Api, route: string, file: string, { dryRun, decimal, dates }: ListOptions) {
  const value = await api.put<Client.ListChange>(route, await readBytes(file), { dryRun, decimal, dates });
  const { changes, counts, warnings, version } = value;
  const described = changes.map(({ kind, row, from, to }) => [
    kind,
    `row ${row}`,
    [from, to].flatMap((one) => (one ? JSON.stringify(one) : [])).join(' -> '),
  ]);
  const counted = Object.entries(counts)
    .map(([kind, count]) => `${count} ${kind}`)
    .join(', ');
  const outcome = dryRun ? 'This was a dry run. Nothing was changed.' : `The list is at version ${version}.`;
  return { value, lines: [...columns(described), ...warnings, `${counted}. ${outcome}`] };
}

const lists = (name: string | undefined, options: ListOptions) =>
  withApi(options, async (api) => {
    if (name === undefined && (options.upload ?? options.output)) throw new Failure("Give the list's name.");
    if (name === undefined) return overview(api);
    const route = path`/lists/${name}`;
    if (options.upload) return upload(api, route, options.upload, options);
    if (options.output) return saveSheet(api, route, {}, options.output);
    const list = await api.get<Client.List>(route);
    const rows = list.rows.map((row) => list.columns.map((column) => String(row[column] ?? '')));
    return { value: list, lines: columns([list.columns, ...rows]) };
  });

export const listsCommand = (): Command =>
  clientCommand('lists')
    .description('show, download or upload the lists that scripts look things up in')
    .argument('[name]', 'the name of one list')
    .option('--upload <file>', 'replace its rows with those of a CSV or XLSX file')
    .option('-o, --output <file>', 'save it in a .csv or .xlsx file')
    .addOption(new Option('--decimal <mark>', 'how to read 1.000 in a range').choices(['point', 'comma']))
    .addOption(new Option('--dates <order>', 'how to read 01/02/2027 in a range').choices(['dmy', 'mdy']))
    .addOption(dryRunOption())
    .action(lists);
