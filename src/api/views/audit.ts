import { Type, type Static } from 'typebox';
import { RESULTS, type Details } from '../../model/audit.ts';
import { Nullable } from '../../model/schema.ts';
import type { StoredLink } from '../../store/audit/entries.ts';

const Text = Type.String();

export const EntryView = Type.Object(
  {
    seq: Type.Integer(),
    at: Text,
    itemId: Nullable(Text),
    folder: Nullable(Text),
    event: Text,
    actor: Nullable(Text),
    row: Nullable(Text),
    from: Nullable(Text),
    to: Nullable(Text),
    result: Type.Enum(RESULTS),
    notes: Type.Array(Type.Object({ text: Text, data: Type.Optional(Type.Unknown()) })),
    position: Type.Integer({ description: 'Its place in its chain, from 1.' }),
    hash: Text,
  },
  { description: 'An entry has more keys where they apply, such as reason, changes, answer and mail.' },
);
export type EntryView = Static<typeof EntryView> & Details;

export function entryView({ details, detailsHash: _hash, chain: _chain, ...facts }: StoredLink): EntryView {
  const stored = JSON.parse(details ?? '{}') as Details & { salt?: string; mac?: string };
  const { salt: _salt, mac: _mac, progress: _progress, ...more } = stored;
  return { ...facts, notes: [], ...more };
}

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

export interface ExportLayout {
  head: string[];
  linesOf(this: void, entry: EntryView): string[];
}

/** How to write an export in this format. The caller must still pass each line through `harmless`. */
export async function exportLayout(format: 'jsonl' | 'csv'): Promise<ExportLayout & { contentType: string }> {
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
