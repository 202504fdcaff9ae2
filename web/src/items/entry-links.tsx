import { Link } from 'wouter';
import type { ListUse } from '../../../src/model/list.ts';
import { useLists } from '../lists/readable.ts';
import { Time } from '../ui/format.tsx';
import type { Entry } from './item.ts';

const ROUTED = { move: 'Moved to', copy: 'Copied to', spawn: 'Made a child in' };
const ROWS_SHOWN = 3;

function RowsUsed({ use: { list, version, rows } }: { use: ListUse }) {
  const mayRead = useLists().data?.lists.some(({ name }) => name === list);
  const linked = (words: string, query = '') =>
    mayRead ? <Link href={`/lists/${list}?version=${version}${query}`}>{words}</Link> : words;
  if (rows.length === 0) {
    return (
      <p className="muted small">
        Found no row in {linked(`the list ${list}`)} (version {version})
      </p>
    );
  }
  const lines = rows.map(({ row, by, at }) => (
    <p key={row} className="muted small">
      Used {linked(`row ${row} of the list ${list}`, `&row=${row}`)} (version {version}). {by} last changed that row on{' '}
      <Time at={at} exact />
    </p>
  ));
  if (rows.length <= ROWS_SHOWN) return lines;
  return (
    <details>
      <summary className="muted small">
        Used {rows.length} rows of the list {list}
      </summary>
      {lines}
    </details>
  );
}

/** The rows of lists and the other items that an event used or made. */
export function EntryLinks({ entry: { event, lists = [], found, relative, routedTo = [] } }: { entry: Entry }) {
  return (
    <>
      {relative && (
        <p className="muted small">
          <Link href={`/items/${relative.id}`}>Open the {event === 'onParent' ? 'parent' : 'child'}</Link>
        </p>
      )}
      {lists.map((use) => (
        <RowsUsed key={use.list} use={use} />
      ))}
      {found && (
        <p className="muted small">
          Looked for other items with the same values, and found {found.length === 0 && 'none'}
          {found.map(({ id }, index) => (
            <span key={id}>
              {index > 0 && ', '}
              <Link href={`/items/${id}`}>{found.length === 1 ? 'this one' : `item ${index + 1}`}</Link>
            </span>
          ))}
        </p>
      )}
      {routedTo.map(({ itemId, folder, how }) => (
        <p key={itemId} className="muted small">
          {ROUTED[how]} <Link href={`/items/${itemId}`}>{folder}</Link>
        </p>
      ))}
    </>
  );
}
