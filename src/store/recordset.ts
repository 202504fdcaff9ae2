// Sends many rows as one parameter: a line for each, with tabs between its cells, and nothing for NULL. The plain way,
// json_to_recordset, parses each document three times. It makes a large commit cost PostgreSQL about half as much CPU
// time again, and saves Node.js little.

/** A text that would be ambiguous in a cell is sent as a JSON string. */
const needsQuotes = (text: string) => text === '' || text[0] === '"' || text.includes('\t') || text.includes('\n');
const UNREADABLE_ESCAPE = /(?<!\\)(?:\\\\)*\\u(?:0000|d[89a-f])/;

const unstorable = () => new Error('A NUL or half a surrogate pair cannot be stored.');

function textCell(text: string): string {
  if (!text.isWellFormed()) throw unstorable();
  return needsQuotes(text) ? JSON.stringify(text) : text;
}

/** PostgreSQL would store those escapes as `json`, and then fail every statement that looks into the row. */
function jsonCell(value: unknown): string {
  const json = JSON.stringify(value);
  if (json.includes('\\u') && UNREADABLE_ESCAPE.test(json)) throw unstorable();
  return json;
}

const escapeElement = (text: string) => text.replaceAll('\\', '\\\\').replaceAll('"', '\\"');
const listCell = (texts: string[]) => textCell(texts.length ? `{"${texts.map(escapeElement).join('","')}"}` : '{}');

type ToCell = (value: never) => string;

/** A value of any other type is sent as it is. One that would need quotes is invalid, and PostgreSQL refuses it. */
const CELLS: Record<string, ToCell> = { text: textCell, 'text[]': listCell, json: jsonCell, jsonb: jsonCell };
const plainCell = (value: string | number | boolean) => (typeof value === 'string' ? textCell(value) : String(value));

export interface Recordset {
  /** A query with one parameter, which gives the rows. */
  sql: string;
  parameterOf(rows: readonly object[]): string;
}

/** `columns` is like `id uuid, "dueAt" timestamptz`, and names the keys of the rows. One of them must never be null. */
export function recordset(columns: string): Recordset {
  const parsed = columns.split(',').map((column, index) => {
    const [name = '', type = ''] = column.trim().split(' ');
    const cell = `cells[${index + 1}]`;
    const unquoted = `CASE WHEN starts_with(${cell}, '"') THEN ${cell}::json #>> '{}' ELSE ${cell} END`;
    const sql = `(${type.startsWith('text') ? unquoted : cell})::${type} AS ${name}`;
    return { key: name.replaceAll('"', ''), toCell: CELLS[type] ?? plainCell, sql };
  });
  function parameterOf(rows: readonly object[]): string {
    const pieces: string[] = [];
    for (const row of rows) {
      for (const { key, toCell } of parsed) {
        const value = (row as Record<string, unknown>)[key];
        pieces.push(value === null || value === undefined ? '' : toCell(value as never), '\t');
      }
      pieces[pieces.length - 1] = '\n';
    }
    pieces.pop();
    return pieces.join('');
  }
  return {
    // OFFSET 0 has each line split once, and not once for each column.
    sql: `SELECT ${parsed.map(({ sql }) => sql).join(', ')}
      FROM (SELECT string_to_array(line, E'\\t', '') AS cells FROM string_to_table(?, E'\\n') line OFFSET 0) lines`,
    parameterOf,
  };
}
