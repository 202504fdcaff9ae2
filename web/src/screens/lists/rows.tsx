import { ArrowDown, ArrowUp, Pencil, Plus, Table2, Trash2 } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { comparable } from '../../../../src/model/list.ts';
import { PlainText } from '../../items/plain-text.tsx';
import { cellText } from '../../lists/changes.tsx';
import type { Row } from '../../lists/readable.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { DataTable, type Column } from '../../ui/data-table.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.tsx';
import { usePager } from '../../ui/pager.tsx';
import { Card } from '../../ui/page.tsx';
import { RowDialog } from './row-dialog.tsx';

const searchTexts = new WeakMap<Row, string>();

function searchTextOf(row: Row): string {
  if (!searchTexts.has(row)) searchTexts.set(row, comparable(Object.values(row).join('\n')));
  return searchTexts.get(row)!;
}

/** The indexes of the rows that hold all the words. */
function matching(rows: Row[], search: string): number[] {
  const words = comparable(search).match(/\S+/g) ?? [];
  return [...rows.keys()].filter((index) => words.every((word) => searchTextOf(rows[index]!).includes(word)));
}

interface ListRowsProps {
  columns: string[];
  rows: Row[];
  /** The number of a row to point out, from 1. */
  marked?: number;
  /** Without it, the rows can only be read. */
  onChange?(this: void, rows: Row[]): void;
}

type Line = { index: number; row: Row };

export function ListRows({ columns: names, rows, marked, onChange }: ListRowsProps) {
  const [typed, setTyped] = useState('');
  const search = useDeferredValue(typed);
  const found = useMemo(() => matching(rows, search), [rows, search]);
  const [current, setCurrent] = useState(marked && marked - 1);
  const { shown, pager, turnTo } = usePager(found, current);
  const [editing, setEditing] = useState<number>();

  function put(row: Row, from: number, to: number): void {
    onChange?.(rows.toSpliced(from, 1).toSpliced(to, 0, row));
    setCurrent(to);
    // A search could hide a new row.
    if (from === rows.length) setTyped('');
    if (from === rows.length || !search) turnTo(to);
  }
  function remove(index: number): void {
    onChange?.(rows.toSpliced(index, 1));
    setCurrent(undefined);
  }
  const tools = ({ index, row }: Line) => (
    <>
      <IconButton icon={Pencil} label={`Change row ${index + 1}`} onClick={() => setEditing(index)} />
      <IconButton
        icon={ArrowUp}
        label={`Move row ${index + 1} up`}
        disabled={index === 0}
        onClick={() => put(row, index, index - 1)}
      />
      <IconButton
        icon={ArrowDown}
        label={`Move row ${index + 1} down`}
        disabled={index === rows.length - 1}
        onClick={() => put(row, index, index + 1)}
      />
      <IconButton icon={Trash2} label={`Remove row ${index + 1}`} onClick={() => remove(index)} />
    </>
  );
  const columns: Column<Line>[] = [
    { id: 'number', header: 'Row', cell: ({ index }) => <span className="muted">{formatCount(index + 1)}</span> },
    ...names.map((name) => ({
      id: `cell ${name}`,
      header: name,
      cell: ({ row }: Line) => <PlainText>{cellText(row, name)}</PlainText>,
    })),
    ...(onChange ? [{ id: 'tools', header: 'Actions', kind: 'actions' as const, cell: tools }] : []),
  ];
  const empty = (
    <Empty icon={Table2} title={rows.length > 0 ? 'No row matches' : 'No rows yet'}>
      {onChange && rows.length === 0 && 'Upload a CSV or XLSX file whose first line names the columns.'}
    </Empty>
  );
  return (
    <div className="stack list-rows">
      <div className="row">
        <input
          type="search"
          className="grow"
          aria-label="Search the rows"
          placeholder="Search the rows"
          value={typed}
          onChange={({ target }) => (setTyped(target.value), turnTo(0))}
        />
        {onChange && names.length > 0 && (
          <Button icon={Plus} onClick={() => setEditing(rows.length)}>
            Add a row
          </Button>
        )}
      </div>
      <Card flush>
        <DataTable
          label="Rows"
          rows={shown.map((index) => ({ index, row: rows[index]! }))}
          keyOf={({ index }) => String(index)}
          current={String(current)}
          {...{ columns, empty }}
        />
      </Card>
      {pager}
      {editing !== undefined && (
        <RowDialog
          columns={names}
          rows={rows}
          index={editing}
          onDone={(row, to) => put(row, editing, to)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </div>
  );
}
