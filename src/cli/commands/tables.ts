// The commands for writing and publishing tables. The longer ones do their work in the -run files.
import { Command, Option } from 'commander';
import { isRefusal, path, type Api } from '../api.ts';
import { clientCommand, show, withApi, type ClientOptions } from '../command.ts';
import { withFileErrors, withOutputOptions, writeDocument, type OutputOptions } from '../files.ts';
import { Failure, printJson, warn } from '../terminal.ts';
import type { BacktestOptions } from './backtest-run.ts';
import { explainCommand } from './explain.ts';
import { migrateCommand } from './migrate.ts';
import type { CheckOptions, RowImportOptions } from './tables-run.ts';
import type { TestOptions } from './test-run.ts';

interface Folder {
  workflow: string | null;
  address: string;
}

async function findFolder(api: Api, name: string): Promise<Folder | undefined> {
  return api.get<Folder>(path`/folders/${name}`).catch((error: unknown) => {
    if (!isRefusal(error, 'not_found')) throw error;
    return undefined;
  });
}

/** Creates a folder with the table's name unless there is one, and returns a sentence that says what happened. */
async function ensureFolder(api: Api, name: string): Promise<string> {
  const found = await findFolder(api, name);
  if (found?.workflow === name) return `New items in the folder ${name} use it.`;
  if (found) return `The folder ${name} does not use it, and is left as it is.`;
  try {
    const { address } = await api.put<Folder>(path`/folders/${name}`, { workflow: name });
    return `Created the folder ${name}, at ${address}. Anyone may submit to it.`;
  } catch (error) {
    if (isRefusal(error, 'forbidden')) return 'An administrator can set up a folder for it.';
    if (isRefusal(error, 'conflict')) return `No folder was created: ${error.problem.detail}`;
    throw error;
  }
}

/** A fault in one file does not stop the others from being published. */
async function publish(api: Api, files: string[]) {
  const { publishFile, tablesAmong } = await import('../table-file.ts');
  const results = [];
  const lines = [];
  for (const file of tablesAmong(files)) {
    try {
      const { name, version, warnings } = await publishFile(api, file);
      warn(warnings);
      lines.push(`Published ${name}, version ${version}.`);
      lines.push(await ensureFolder(api, name));
      results.push({ file, name, version, warnings });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      warn(error.lines);
      results.push({ file, problems: error.lines });
      process.exitCode = 1;
    }
  }
  return { value: { results }, lines };
}

export const publishCommand = () =>
  clientCommand('publish')
    .description('check and publish action tables, and give each a folder if it has none')
    .argument('<file...>', 'a table in JSON; comments and trailing commas are fine')
    .action((files: string[], options: ClientOptions) => withApi(options, (api) => publish(api, files)));

const checkCommand = () =>
  new Command('check')
    .description('check action tables and prove their rules, with no server')
    .argument('<file...>', 'a table in JSON; comments and trailing commas are fine')
    .option('--strict', 'fail on warnings too')
    .option('--json', 'print JSON')
    .action(async (files: string[], options: CheckOptions) => {
      const { checkFiles } = await import('./tables-run.ts');
      const output = await checkFiles(files, options);
      show(options, output);
      if (!output.value.ok) process.exitCode = 1;
    });

const initCommand = () =>
  new Command('init')
    .description('write a starter table, its script, its scenarios and what an editor needs to complete them')
    .argument('[name]', "the table's name", 'approvals')
    .action(async (name: string) => (await import('./tables-run.ts')).writeStarter(name));

async function test(paths: string[], { schema, ...options }: TestOptions & { schema?: boolean }): Promise<void> {
  if (schema) return printJson((await import('../../authoring/scenarios/format.ts')).ScenarioFileSchema);
  const { testPaths } = await import('./test-run.ts');
  if (!(await testPaths(paths.length ? paths : ['.'], options))) process.exitCode = 1;
}

const testCommand = () =>
  new Command('test')
    .description('play the scenarios in NAME.test.json against the table NAME.json, with no server')
    .argument('[path...]', 'a table, a scenario file, or a folder to search (default: this one)')
    .addOption(new Option('--cover', 'also fail if a row fires in no scenario').conflicts('only'))
    .option('--only <text>', 'play only the scenarios with this in their name')
    .option('--json', 'print JSON')
    .option('--schema', 'print the JSON Schema of a scenario file, for editors')
    .action(test);

const forMbox = (flags: string, description: string) => new Option(flags, description).helpGroup('For an mbox:');

const backtestCommand = () =>
  new Command('backtest')
    .description("replay a folder's history, or an mbox, through a draft, and list what would end differently")
    .argument('<draft>', 'a table file')
    .option('--folder <name>', 'the folder whose history is replayed; for an mbox, whose table and settings are used')
    .addOption(new Option('--since <date>', 'only items created from then on').conflicts('mbox'))
    .addOption(new Option('--until <date>', 'only items created up to then').conflicts('mbox'))
    .option('--check', 'exit with 1 if an item would end differently, or its replay failed')
    .option('--url <url>', "the server's address (default: BUCKSLIP_URL, or the server on this machine)")
    .option('--json', 'print JSON Lines')
    .addOption(forMbox('--mbox <file>', 'replay this mail in place of the history'))
    .addOption(forMbox('--senders <trust>', 'how senders count').choices(['verified', 'unverified']))
    .addOption(forMbox('--against <table>', "a table file, or NAME[@VERSION], to compare with (default: the folder's)"))
    .addOption(
      forMbox('--people <file>', "the directory, as a JSON object of users by address (default: the server's)"),
    )
    .action(async (draft: string, options: BacktestOptions) =>
      (await import('./backtest-run.ts')).backtest(draft, options),
    );

const TABLE = 'a table file, or NAME or NAME@VERSION of a published table';

async function loadTable(operand: string, { url }: ClientOptions) {
  const { readOperand } = await import('../table-operand.ts');
  return readOperand(operand, url);
}

const diagramCommand = () =>
  withOutputOptions(new Command('diagram'))
    .description("draw a table's states and transitions, as Mermaid or SVG")
    .argument('<table>', TABLE)
    .addOption(
      new Option('--format <format>', 'default: svg for a .svg file, else mermaid').choices(['mermaid', 'svg']),
    )
    .action(async (table: string, options: OutputOptions & ClientOptions & { format?: string }) => {
      const { source } = await loadTable(table, options);
      const isSvg = options.format ? options.format === 'svg' : /\.svg$/i.test(options.output ?? '');
      const draw = isSvg
        ? (await import('../../authoring/diagram/svg.ts')).drawSvg
        : (await import('../../authoring/diagram/mermaid.ts')).drawMermaid;
      const diagram = withFileErrors(table, () => draw(source));
      await writeDocument(diagram, options);
    });

const diffCommand = () =>
  clientCommand('diff')
    .description('show what differs in meaning between two tables')
    .argument('<old>', TABLE)
    .argument('<new>', 'the same')
    .option('--exit-code', 'exit with 1 if they differ')
    .action(async (from: string, to: string, options: ClientOptions & { exitCode?: boolean }) => {
      const { diffTables } = await import('../../authoring/diff/diff-tables.ts');
      const { diffLines } = await import('../../authoring/diff/report.ts');
      const [older, newer] = [await loadTable(from, options), await loadTable(to, options)];
      const diff = diffTables(older, newer);
      const sides = [`Old: ${older.origin}`, `New: ${newer.origin}`, ''];
      show(options, { value: diff, lines: [...sides, ...diffLines(diff)] });
      if (options.exitCode && !diff.same) process.exitCode = 1;
    });

const exportCommand = () =>
  withOutputOptions(new Command('export'))
    .description("write a table's rows as CSV")
    .argument('<table>', TABLE)
    .action(async (table: string, options: OutputOptions & ClientOptions) => {
      const { exportRows } = await import('../../authoring/csv/export-rows.ts');
      await writeDocument(exportRows((await loadTable(table, options)).source), options);
    });

const importCommand = () =>
  new Command('import')
    .description("read rows from CSV, with Buckslip's or Exchange 2000's column names")
    .argument('<csv>', 'the CSV file')
    .option('--into <file>', 'the table file to put them in; it keeps its other keys (default: print a table)')
    .option('--force', 'replace the rows that the table file has')
    .action(async (file: string, options: RowImportOptions) =>
      (await import('./tables-run.ts')).importFile(file, options),
    );

const rowsCommand = () =>
  new Command('rows')
    .description("take a table's rows to a spreadsheet and back")
    .helpCommand(false)
    .addCommand(exportCommand())
    .addCommand(importCommand());

export const authoringCommands = (): Command[] => [
  initCommand(),
  checkCommand(),
  testCommand(),
  explainCommand(),
  migrateCommand(),
  backtestCommand(),
  diagramCommand(),
  diffCommand(),
  rowsCommand(),
];
