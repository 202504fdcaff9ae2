import { statSync } from 'node:fs';
import { readableTable } from '../authoring/drafts.ts';
import { Refusal } from '../model/problem.ts';
import type { SharedScript, TableSource, WorkflowRef } from '../model/table.ts';
import { connect, isRefusal, path } from './api.ts';
import { readEnvironment } from './environment.ts';
import { findingLine, readTableFile } from './table-file.ts';
import { Failure } from './terminal.ts';

const PUBLISHED = /^([a-z0-9][a-z0-9_-]*)(?:@([1-9]\d*))?$/;

/** Reads a table file, and checks only its shape. */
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
  /** Says where the table was found, for messages. */
  origin: string;
}

/** Reads the table that an argument names: a file if there is one, or else NAME or NAME@VERSION on the server. */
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
