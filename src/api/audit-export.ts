import type { EntryView } from './views.ts';

const COLUMNS = [
  'seq',
  'at',
  'itemId',
  'folder',
  'event',
  'actor',
  'issuedBy',
  'row',
  'from',
  'to',
  'result',
  'choice',
  'comment',
  'reason',
  'hash',
  'details',
];

function csvRow(entry: EntryView) {
  const { seq, at, itemId, folder, event, actor, row, from, to, result, hash, position: _position, ...details } = entry;
  const { credential, answer, comment = answer?.comment, reason } = details;
  const issuedBy = credential && 'issuedBy' in credential ? credential.issuedBy : undefined;
  const facts = { seq, at, itemId, folder, event, actor, row, from, to, result, hash };
  return { ...facts, issuedBy, choice: answer?.choice, comment, reason, details: JSON.stringify(details) };
}

export interface Layout {
  head: string[];
  linesOf(this: void, entry: EntryView): string[];
}

/** The lines of an export. Each must still be made `harmless`. */
export async function exportLayout(format: 'jsonl' | 'csv'): Promise<Layout & { contentType: string }> {
  if (format === 'jsonl')
    return { contentType: 'application/x-ndjson', head: [], linesOf: (entry) => [JSON.stringify(entry)] };
  const { stringify } = await import('csv-stringify/sync');
  // Spreadsheets need the byte order mark to see UTF-8, and some split at semicolons that are not in quotes.
  const options = { columns: COLUMNS, escape_formulas: true, quoted_string: true, eof: false };
  return {
    contentType: 'text/csv',
    head: [stringify([COLUMNS], { bom: true, eof: false })],
    linesOf: (entry) => [stringify([csvRow(entry)], options)],
  };
}
