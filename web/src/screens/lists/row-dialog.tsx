import { useForm } from 'react-hook-form';
import { own } from '../../../../src/model/json.ts';
import { rangesIn, type Cell } from '../../../../src/model/list.ts';
import { jsonIn } from '../../items/form/draft.ts';
import { cellText } from '../../lists/changes.tsx';
import type { Row } from '../../lists/readable.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Input, TextArea } from '../../ui/form.tsx';

/** A column of numbers, or of true and false, stays one. In any other, text such as 0420 stays text. */
function cellOf(text: string, column: string, rows: Row[]): Cell {
  const sample = rows.find((row) => cellText(row, column) !== '')?.[column];
  if (typeof sample !== 'number' && typeof sample !== 'boolean') return text;
  const value = jsonIn(text);
  return typeof value === typeof sample ? (value as Cell) : text || null;
}

interface RowDialogProps {
  columns: string[];
  rows: Row[];
  /** The length of `rows` stands for a new row. */
  index: number;
  onDone(this: void, row: Row, index: number): void;
  onClose(this: void): void;
}

export function RowDialog({ columns, rows, index, onDone, onClose }: RowDialogProps) {
  const before = rows[index];
  const first = { cells: columns.map((column) => cellText(before, column)), place: String(index + 1) };
  const form = useForm({ defaultValues: first });
  const last = Math.max(rows.length, index + 1);
  const hints = new Map(
    rangesIn(columns).flatMap(({ from, to }) => [
      [from, 'From this on. Empty: no lower end.'],
      [to, 'Up to, but not including. Empty: no upper end.'],
    ]),
  );
  async function done({ cells, place }: typeof first): Promise<void> {
    const entries = columns.map((column, at) => {
      const text = cells[at] ?? '';
      if (before && text === first.cells[at]) return [column, own(before, column) ?? null];
      // The server reads the ends of a range, and asks about any that could be read in two ways.
      return [column, hints.has(at) ? text : cellOf(text.trim(), column, rows)];
    });
    onDone(Object.fromEntries(entries) as Row, Number(place) - 1);
    onClose();
  }
  const validate = (text: string) =>
    (/^[1-9]\d*$/.test(text) && Number(text) <= last) || `Give a number from 1 to ${last}.`;
  return (
    <Dialog title={before ? `Change row ${index + 1}` : 'Add a row'} onClose={onClose}>
      <p className="muted">In a column that is looked up, * fits anything, and an empty cell fits nothing.</p>
      <Form form={form} submit="Done" onSubmit={done} onCancel={onClose}>
        <div className="columns">
          {columns.map((column, at) => {
            const Control = first.cells[at]?.includes('\n') ? TextArea : Input;
            return <Control key={column} name={`cells.${at}`} label={column} hint={hints.get(at)} autoComplete="off" />;
          })}
        </div>
        <Input
          name="place"
          label="Place in the list"
          inputMode="numeric"
          hint="The first row that fits is used."
          rules={{ validate }}
        />
      </Form>
    </Dialog>
  );
}
