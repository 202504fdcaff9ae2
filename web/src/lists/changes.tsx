import { own } from '../../../src/model/json.ts';
import { capitalised } from '../../../src/runtime/characters.ts';
import type { ResponseOf } from '../api/call.ts';
import { PlainText } from '../items/plain-text.tsx';
import { DataTable, type Column } from '../ui/data-table.tsx';
import { Badge } from '../ui/feedback.tsx';
import { formatCount } from '../ui/format.tsx';
import { usePager } from '../ui/pager.tsx';
import './lists.css';
import type { Row } from './readable.ts';

export type Difference = ResponseOf<'GET /lists/:name/versions/:version'>;
type Change = Difference['changes'][number];

const TONES = { added: 'good', changed: 'info', moved: 'neutral', removed: 'bad' } as const;
const KINDS = Object.keys(TONES) as Change['kind'][];

export const cellText = (row: Row | undefined, column: string): string => String((row && own(row, column)) ?? '');

export const totalOf = (counts: Difference['counts']): number => KINDS.reduce((sum, kind) => sum + counts[kind], 0);

export const describeCounts = (counts: Difference['counts']): string =>
  KINDS.flatMap((kind) => (counts[kind] ? `${formatCount(counts[kind])} ${kind}` : [])).join(', ') || 'No row changed';

function ChangedCell({ change: { kind, from, to }, column }: { change: Change; column: string }) {
  const [before, after] = [cellText(from, column), cellText(to, column)];
  if (kind !== 'changed' || before === after) return <PlainText>{kind === 'removed' ? before : after}</PlainText>;
  return (
    <>
      <del>
        <PlainText>{before}</PlainText>
      </del>{' '}
      <span className="visually-hidden">becomes</span>
      <ins>{after ? <PlainText>{after}</PlainText> : <i>empty</i>}</ins>
    </>
  );
}

/** What differs between two versions of a list. `counts` also covers the rows that `changes` leaves out. */
export function RowChanges({ counts, changes }: Pick<Difference, 'changes'> & Partial<Difference>) {
  const { shown, pager } = usePager(changes);
  const names = new Set(changes.flatMap(({ from, to }) => Object.keys({ ...to, ...from })));
  const columns: Column<Change>[] = [
    { id: 'kind', header: 'Change', cell: ({ kind }) => <Badge tone={TONES[kind]}>{capitalised(kind)}</Badge> },
    { id: 'row', header: 'Row', cell: ({ row }) => formatCount(row) },
    ...Array.from(names, (name) => ({
      id: `cell ${name}`,
      header: name,
      cell: (change: Change) => <ChangedCell change={change} column={name} />,
    })),
  ];
  return (
    <div className="stack tight list-rows">
      {counts && (
        <p>
          <strong>{describeCounts(counts)}.</strong>{' '}
          {totalOf(counts) > changes.length && `The first ${formatCount(changes.length)} are shown.`}
        </p>
      )}
      <DataTable label="Changes" columns={columns} rows={shown} keyOf={({ kind, row }) => kind + row} empty={null} />
      {pager}
    </div>
  );
}
