import { statSync } from 'node:fs';
import { readableTable } from '../../../authoring/drafts.ts';
import { Refusal } from '../../../model/problem.ts';
import type { SharedScript, TableSource, WorkflowRef } from '../../../model/table.ts';
import { isRefusal, path } from '../../client/api.ts';
import { connect } from '../../client/connect.ts';
import { readEnvironment } from '../../client/environment.ts';
import { Failure } from '../../client/failure.ts';
import { findingLine, readTableFile } from '../../client/table-file.ts';

const PUBLISHED = /^([a-z0-9][a-z0-9_-]*)(?:@([1-9]\d*))?$/;

/** A table file that has the right shape, with its script file inlined. */
export async function readDraftFile(file: string) {
  const { table, text, place } = await readTableFile(file);
  try {
    return { source: readableTable(table).source, text, place };
  } catch (error) {
    if (!(error instanceof Refusal) || !error.problem.problems) throw error;
    throw new Failure(error.problem.problems.map((one) => findingLine(place(one), 'error')));
  }
}

interface Operand {
  source: TableSource;
  uses?: SharedScript[];
  /** Where it was found, in words. */
  origin: string;
}

/** FILE, or NAME or NAME@VERSION on the server. A file of that name comes first. */
export async function readOperand(operand: string, url?: string): Promise<Operand> {
  const [, name, version] = PUBLISHED.exec(operand) ?? [];
  if (!name || statSync(operand, { throwIfNoEntry: false })?.isFile()) {
    return { ...(await readDraftFile(operand)), origin: `the file ${operand}` };
  }
  try {
    const api = await connect(await readEnvironment(), url);
    const found = await api.get<Omit<Operand, 'origin'> & WorkflowRef>(path`/workflows/${name}`, { version });
    return { ...found, origin: `the published table ${name}, version ${found.version}` };
  } catch (error) {
    if (isRefusal(error, 'not_found')) throw new Failure(`"${operand}" is neither a file nor a published table.`);
    if (!(error instanceof Failure)) throw error;
    throw new Failure([`There is no file "${operand}", and the server could not be asked for it.`, ...error.lines]);
  }
}
