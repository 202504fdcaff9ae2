import type { Rows, Shown } from './view.ts';

type Cell = Shown & { text: string };

export interface Column {
  label: string;
  values: Cell[];
  isNumeric: boolean;
}

/** The width of a phone, and of the gap between two columns, in lower-case letters. */
const ROOM = 40;
const GAP = 1.5;

/** Line items as columns, if they all have the same plain values and those fit side by side. */
export function columnsOf(items: Shown[]): Column[] | null {
  const records = items.flatMap((item) => (item.kind === 'rows' && !item.omitted ? [item.rows] : []));
  const [first] = records;
  if (!first || records.length < items.length || records.some(({ length }) => length !== first.length)) return null;
  const columns = first.map(({ label }, at) =>
    column(
      label,
      records.map((record) => record[at]!),
    ),
  );
  if (columns.some(({ values }) => values.length < records.length)) return null;
  return columns.reduce((sum, one) => sum + leastWidth(one) + GAP, -GAP) <= ROOM ? columns : null;
}

function column(label: string, cells: Rows['rows']): Column {
  const values = cells.flatMap((cell) => (cell.label === label && 'text' in cell.value ? cell.value : []));
  const isNumeric = values.every(({ kind }) => kind !== 'text');
  return { label, isNumeric, values: isNumeric ? alignedAtPoint(values) : values };
}

/** 480 below 184.50 becomes 480.00. */
function alignedAtPoint(values: Cell[]): Cell[] {
  const parts = values.map(({ kind, text }) => (kind === 'number' && !text.includes('e') ? text.split('.') : []));
  const places = Math.max(...parts.map(([, fraction = '']) => fraction.length));
  return values.map((value, at) => {
    const [whole, fraction = ''] = parts[at] ?? [];
    return whole && places ? { ...value, text: `${whole}.${fraction.padEnd(places, '0')}` } : value;
  });
}

function leastWidth({ label, values }: Column): number {
  const words = [label, ...values.map(({ text }) => text)].flatMap((text) => text.split(/\s/));
  // Capitals and other scripts can be twice as wide.
  const width = (word: string): number => word.length + (word.match(/[^\p{Ll}\d.,-]/gu)?.length ?? 0);
  return words.reduce((most, word) => Math.max(most, width(word)), 0);
}
