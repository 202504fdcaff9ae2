import { rowSelectionFeature, tableFeatures, useTable, type ColumnDef } from '@tanstack/react-table';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { useMemo, type MouseEvent, type ReactNode } from 'react';
import './data-table.css';
import { ShowMore, type MorePages } from './show-more.tsx';

export interface Column<Row> {
  id: string;
  header: string;
  cell(this: void, row: Row): ReactNode;
  /** `main` takes the spare width, and heads the row on a phone. `actions` has no visible header. */
  kind?: 'main' | 'number' | 'actions';
  sortable?: boolean;
}

interface Sort {
  id: string;
  descending: boolean;
}

interface DataTableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf(this: void, row: Row): string;
  /** Shown instead of the table when there are no rows. */
  empty: ReactNode;
  /** The key of the row that is shown elsewhere on the page. */
  current?: string;
  /** Gives each row a checkbox. */
  selection?: { keys: string[]; onChange(this: void, keys: string[]): void; nameOf(this: void, row: Row): string };
  /** The current order. Sorting is done by the server. */
  sort?: Sort;
  onSort?(this: void, sort: Sort): void;
  pages?: MorePages;
}

const features = tableFeatures({ rowSelectionFeature });

/** Forwards a click on a row to the link or button in its main cell, which is what keyboard users reach. */
function forwardClick({ target, currentTarget }: MouseEvent): void {
  if ((target as Element).closest('a, button, input, label, select, dialog') || getSelection()?.toString()) return;
  currentTarget.querySelector<HTMLElement>('[data-kind=main] :is(a, button)')?.click();
}

function Heading<Row>({
  column,
  sort,
  onSort,
}: { column: Column<Row> } & Pick<DataTableProps<Row>, 'sort' | 'onSort'>) {
  const { id, header, kind, sortable } = column;
  const direction = sort?.id === id ? (sort.descending ? 'descending' : 'ascending') : undefined;
  const Arrow = direction === 'descending' ? ArrowDown : ArrowUp;
  return (
    <th scope="col" data-kind={kind} aria-sort={direction}>
      {sortable ? (
        <button type="button" onClick={() => onSort?.({ id, descending: direction === 'ascending' })}>
          {header}
          {direction && <Arrow size={13} aria-hidden />}
        </button>
      ) : (
        <span className={kind === 'actions' ? 'visually-hidden' : undefined}>{header}</span>
      )}
    </th>
  );
}

/** Cells are memoised, so an unchanged row is not rendered again while `columns` is the same array. */
function Line<Row>(props: { row: Row; columns: Column<Row>[]; isCurrent: boolean; children: ReactNode }) {
  const { row, columns, isCurrent, children } = props;
  const cells = useMemo(
    () =>
      columns.map(({ id, header, kind, cell }) => (
        <td key={id} data-kind={kind} data-label={header}>
          {cell(row)}
        </td>
      )),
    [row, columns],
  );
  return (
    <tr aria-current={isCurrent || undefined} onClick={forwardClick}>
      {children}
      {cells}
    </tr>
  );
}

export function DataTable<Row extends object>(props: DataTableProps<Row>) {
  const { label, columns, rows, keyOf, empty, current, selection, sort, onSort, pages } = props;
  const definitions = useMemo(() => columns.map(({ id }): ColumnDef<typeof features, Row> => ({ id })), [columns]);
  const rowSelection = Object.fromEntries((selection?.keys ?? []).map((key) => [key, true as const]));
  const table = useTable({
    features,
    columns: definitions,
    data: rows,
    getRowId: keyOf,
    state: { rowSelection },
    onRowSelectionChange: (next) =>
      selection?.onChange(Object.keys(typeof next === 'function' ? next(rowSelection) : next)),
  });
  if (rows.length === 0) return empty;
  return (
    <div className="data-table">
      <div className="data-table-scroll" tabIndex={0} role="group" aria-label={label}>
        <table aria-label={label}>
          <thead>
            <tr>
              {selection && (
                <th scope="col" data-kind="tick">
                  <input
                    type="checkbox"
                    aria-label="Select all"
                    checked={table.getIsAllRowsSelected()}
                    onChange={table.getToggleAllRowsSelectedHandler()}
                  />
                </th>
              )}
              {columns.map((column) => (
                <Heading key={column.id} {...{ column, sort, onSort }} />
              ))}
            </tr>
          </thead>
          <tbody>
            {table.getRowModel().rows.map((row) => (
              <Line key={row.id} row={row.original} columns={columns} isCurrent={row.id === current}>
                {selection && (
                  <td data-kind="tick">
                    <input
                      type="checkbox"
                      aria-label={`Select ${selection.nameOf(row.original)}`}
                      checked={row.getIsSelected()}
                      onChange={row.getToggleSelectedHandler()}
                    />
                  </td>
                )}
              </Line>
            ))}
          </tbody>
        </table>
      </div>
      {pages && <ShowMore pages={pages} />}
    </div>
  );
}
