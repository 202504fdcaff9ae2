import type { BacktestLine, Summary } from '../../../authoring/backtest/report.ts';
import { checkTable } from '../../../engine/check/check.ts';
import { Refusal } from '../../../model/problem.ts';
import type { TableSource } from '../../../model/table.ts';
import { ApiFailure, path } from '../../client/api.ts';
import type { ClientOptions } from '../../client/command.ts';
import { connect } from '../../client/connect.ts';
import { readEnvironment } from '../../client/environment.ts';
import { Failure } from '../../client/failure.ts';
import { findingLine } from '../../client/table-file.ts';
import { print } from '../../client/terminal.ts';
import { describeLine } from './backtest-lines.ts';
import type { MboxOptions } from './backtest-mbox.ts';
import { readDraftFile } from './table-operand.ts';

export interface BacktestOptions extends ClientOptions, MboxOptions {
  mbox?: string;
  since?: string;
  until?: string;
  check?: boolean;
}

async function* linesOf(table: TableSource, options: BacktestOptions): AsyncGenerator<BacktestLine> {
  const { mbox, folder, since, until, senders, against, people } = options;
  if (mbox !== undefined) return yield* (await import('./backtest-mbox.ts')).mboxLines(mbox, table, options);
  if (senders ?? against ?? people) throw new Failure('--senders, --against and --people go with --mbox.');
  if (folder === undefined) throw new Failure('Say what to replay: --folder NAME, or --mbox FILE.');
  const api = await connect(await readEnvironment(), options.url);
  yield* api.lines<BacktestLine>(path`/folders/${folder}/backtest`, { table, since, until });
}

/** On a terminal, one line that is written over. */
function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

export async function backtest(draft: string, options: BacktestOptions): Promise<void> {
  const { source, place } = await readDraftFile(draft);
  const { errors } = checkTable(source);
  if (errors.length) throw new Failure(errors.map((one) => findingLine(place(one), 'error')));
  let summary: Summary | undefined;
  try {
    for await (const line of linesOf(source, options)) {
      showProgress(line.type === 'progress' ? `Replayed ${line.done} of ${line.of} items` : '');
      if (line.type !== 'progress') print(options.json ? [JSON.stringify(line)] : describeLine(line));
      if (line.type === 'summary') summary = line;
    }
  } catch (error) {
    throw error instanceof Refusal ? new ApiFailure(error.problem) : error;
  } finally {
    showProgress('');
  }
  if (!summary) throw new Failure('The backtest broke off, so the list is not complete.');
  if (options.check && summary.different + summary.failed > 0) process.exitCode = 1;
}
