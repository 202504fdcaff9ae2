import { normalAddress, normalPrincipal } from '../../model/address.ts';
import type { JsonObject } from '../../model/json.ts';
import { eventNamed } from '../../model/row.ts';
import type { Published, Row, TableSource } from '../../model/table.ts';
import type { Program } from '../scripts.ts';
import { Calendar } from '../calendar.ts';
import { fieldLabelsOf, fieldsChecker, type CheckedFields } from './fields.ts';
import { indexRows, joinScripts, namesFieldsOption, rowOf, scriptText, type RowsFor } from './rows.ts';

/** One version of a table, ready to decide events. */
export interface Table extends Program {
  rows: Row[];
  /** Its scripts run on the host, for as long as all of these people have the right to put them there. */
  privileged?: { authors: string[] };
  /** Its scripts may have taken an address from a Reply-To header. */
  readsReplyTo: boolean;
  /** Its scripts may give `ask` fields to set. The proof of its rules rests on this. */
  mayAskForFields: boolean;
  keys: readonly string[][];
  read: readonly string[];
  final: ReadonlySet<string>;
  protect: ReadonlyMap<string, string[]>;
  calendar: Calendar;
  /** The top-level properties of the fields schema, in order, each with its title or else its name. */
  fieldLabels: ReadonlyMap<string, string>;
  /** Gives the rows for an event and a state, in table order and with those for "*". The state is null for onCreate. */
  rowsFor: RowsFor;
  /** Checks fields against the schema. A `pattern` may never end, so call this only in a thread that can be killed. */
  checkFields(fields: JsonObject): CheckedFields;
}

/** Compiles a table that has passed `checkTable`. */
export function compileTable(source: TableSource): Table {
  const rows = source.rows.map((row, index) => rowOf(row, eventNamed(row.event)!, index));
  const protect = Object.entries(source.protect ?? {});
  return {
    script: scriptText(source.script),
    rows,
    readsReplyTo: /\breplyTo\b/.test(JSON.stringify([source.script, source.rows])),
    mayAskForFields: !source.rules || namesFieldsOption(source.script, rows),
    keys: source.keys ?? [],
    read: source.read ?? [],
    final: new Set(source.final),
    protect: new Map(protect.map(([field, principals]) => [field, principals.map(normalPrincipal)])),
    calendar: new Calendar(source.calendar),
    fieldLabels: fieldLabelsOf(source.fields),
    rowsFor: indexRows(rows),
    checkFields: source.fields ? fieldsChecker(source.fields) : () => ({ findings: [], choices: [] }),
  };
}

export function compilePublished({ source, uses, publishedBy }: Published): Table {
  const authors = [...new Set([publishedBy, ...uses.map((script) => script.publishedBy)].map(normalAddress))];
  const table = compileTable({ ...source, script: joinScripts(uses, source.script) });
  return source.mode === 'privileged' ? { ...table, privileged: { authors } } : table;
}
