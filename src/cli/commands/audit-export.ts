import type { EntryView } from '../../api/views.ts';
import { print, warn } from '../client/terminal.ts';
import { entryLines } from '../client/trail.ts';

export const FORMATS = ['text', 'jsonl', 'csv'] as const;
export type Format = (typeof FORMATS)[number];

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

interface Layout {
  head: string[];
  linesOf(entry: EntryView): string[];
}

async function layoutOf(format: Format, namesItem: boolean): Promise<Layout> {
  if (format === 'text') return { head: [], linesOf: (entry) => entryLines(entry, { namesItem }) };
  if (format === 'jsonl') return { head: [], linesOf: (entry) => [JSON.stringify(entry)] };
  const { stringify } = await import('csv-stringify/sync');
  // Spreadsheets need the byte order mark to see UTF-8, and some split at semicolons that are not in quotes.
  const options = { columns: COLUMNS, escape_formulas: true, quoted_string: true, eof: false };
  return {
    head: [stringify([COLUMNS], { bom: true, eof: false })],
    linesOf: (entry) => [stringify([csvRow(entry)], options)],
  };
}

/** It says, once all that was printed has been taken, whether anyone is still reading. */
const isRead = () => new Promise<boolean>((resolve) => process.stdout.write('', (error) => resolve(!error)));

/** Prints no faster than the reader reads, and stops when it has gone. It gives what is left to say. */
export async function printTrail(
  pages: AsyncIterable<EntryView[]>,
  format: Format,
  namesItem: boolean,
): Promise<string[]> {
  const layout = await layoutOf(format, namesItem);
  let [isFirst, isEmpty, isClosed] = [true, true, false];
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    isClosed = true;
    if (error.code === 'EPIPE') return;
    warn([`Not all could be written: ${error.message}`]);
    process.exitCode = 1;
  });
  for await (const page of pages) {
    print([...(isFirst ? layout.head : []), ...page.flatMap((entry) => layout.linesOf(entry))]);
    [isFirst, isEmpty] = [false, isEmpty && page.length === 0];
    if (!(await isRead()) || isClosed) break;
  }
  return isEmpty && format === 'text' ? ['There are no such entries.'] : [];
}
