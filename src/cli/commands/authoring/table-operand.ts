import { statSync } from 'node:fs';
import { readableTable } from '../../../authoring/diagram/readable.ts';
import { Refusal } from '../../../model/problem.ts';
import type { SharedScript, TableSource } from '../../../model/table.ts';
import { isRefusal, path } from '../../client/api.ts';
import { connect } from '../../client/connect.ts';
import { readEnvironment } from '../../client/environment.ts';
import { Failure } from '../../client/failure.ts';
import { findingLine, readTableFile } from '../../client/table-file.ts';

const PUBLISHED = /^([a-z0-9][a-z0-9_-]*)(?:@([1-9]\d*))?$/;

/** A table file that has the right shape, with its script file inlined. */
export async function readDraftFile(file: string): Promise<{ source: TableSource; text: string }> {
  const { table, text, place } = await readTableFile(file);
  try {
    return { source: readableTable(table).source, text };
  } catch (error) {
    if (!(error instanceof Refusal) || !error.problem.problems) throw error;
    throw new Failure(error.problem.problems.map((one) => findingLine(place(one), 'error')));
  }
}

/** FILE, or NAME or NAME@VERSION on the server. A file of that name comes first. */
export async function readOperand(
  operand: string,
  url?: string,
): Promise<{ source: TableSource; uses?: SharedScript[] }> {
  const [, name, version] = PUBLISHED.exec(operand) ?? [];
  if (!name || statSync(operand, { throwIfNoEntry: false })?.isFile()) return readDraftFile(operand);
  try {
    const api = await connect(await readEnvironment(), url);
    return await api.get(path`/workflows/${name}`, { version });
  } catch (error) {
    if (isRefusal(error, 'not_found')) throw new Failure(`"${operand}" is neither a file nor a published table.`);
    if (!(error instanceof Failure)) throw error;
    throw new Failure([`There is no file "${operand}", and the server could not be asked for it.`, ...error.lines]);
  }
}
