import { Command, Option } from 'commander';
import { clientCommand, show, type ClientOptions } from '../../client/command.ts';
import { about, withOutputOptions, writeDocument, type OutputOptions } from './document-output.ts';
import type { ImportOptions } from './rows-import.ts';

const TABLE = 'a table file, or NAME or NAME@VERSION of a published table';

async function load(operand: string, { url }: ClientOptions) {
  const { readOperand } = await import('./table-operand.ts');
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
      const { source } = await load(table, options);
      const isSvg = options.format ? options.format === 'svg' : /\.svg$/i.test(options.output ?? '');
      const draw = isSvg
        ? (await import('../../../authoring/diagram/svg.ts')).drawSvg
        : (await import('../../../authoring/diagram/mermaid.ts')).drawMermaid;
      await writeDocument(
        about(table, () => draw(source)),
        options,
      );
    });

const diffCommand = () =>
  clientCommand('diff')
    .description('show what differs in meaning between two tables')
    .argument('<old>', TABLE)
    .argument('<new>', 'the same')
    .option('--exit-code', 'exit with 1 if they differ')
    .action(async (from: string, to: string, options: ClientOptions & { exitCode?: boolean }) => {
      const { diffTables } = await import('../../../authoring/diff/diff-tables.ts');
      const { diffLines } = await import('../../../authoring/diff/report.ts');
      const [older, newer] = [await load(from, options), await load(to, options)];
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
      const { exportRows } = await import('../../../authoring/csv/export-rows.ts');
      await writeDocument(exportRows((await load(table, options)).source), options);
    });

const importCommand = () =>
  new Command('import')
    .description("read rows from CSV, with Buckslip's or Exchange 2000's column names")
    .argument('<csv>', 'the CSV file')
    .option('--into <file>', 'the table file to put them in; it keeps its other keys (default: print a table)')
    .option('--force', 'replace the rows that the table file has')
    .action(async (file: string, options: ImportOptions) => {
      const { importFile } = await import('./rows-import.ts');
      await importFile(file, options);
    });

export const drawingCommands = (): Command[] => [
  diagramCommand(),
  diffCommand(),
  new Command('rows')
    .description("take a table's rows to a spreadsheet and back")
    .helpCommand(false)
    .addCommand(exportCommand())
    .addCommand(importCommand()),
];
