import { Columns3, FileSearch, RotateCw, SlidersHorizontal } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type MouseEvent } from 'react';
import { urlOf } from '../../api/call.ts';
import { usePages } from '../../api/hooks.ts';
import { useMe } from '../../api/session.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { DataTable } from '../../ui/data-table.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Badge, Empty, Loaded } from '../../ui/feedback.tsx';
import { counted } from '../../ui/format.tsx';
import { SheetDownload } from '../../ui/sheet-download.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { columnsOf, fieldOfId, idOfField, labelOf, STANDARD, type Found } from './columns.tsx';
import type { Criteria } from './use-criteria.ts';

const DEFAULT_COLUMNS = ['state', 'createdAt'];

/** The chosen columns, which are kept in local storage for each user. */
function useChosenColumns() {
  const key = `columns ${useMe().email}`;
  const [ids, setIds] = useState(() => localStorage.getItem(key)?.split('\n') ?? DEFAULT_COLUMNS);
  function choose(chosen: string[]): void {
    setIds(chosen);
    localStorage.setItem(key, chosen.join('\n'));
  }
  return [ids, choose] as const;
}

interface ChooserProps {
  chosen: string[];
  fields: string[];
  onChange(this: void, ids: string[]): void;
}

function Choices({ chosen, fields, onChange }: ChooserProps) {
  // The list is fixed on opening, so that a field that the results lack does not vanish when it is unticked.
  const [paths] = useState(() => Array.from(new Set([...fields, ...chosen.flatMap(fieldOfId)])));
  const box = (id: string, label: string) => (
    <label key={id} className="check">
      <input
        type="checkbox"
        checked={chosen.includes(id)}
        onChange={({ target }) => onChange(target.checked ? [...chosen, id] : chosen.filter((one) => one !== id))}
      />
      {label}
    </label>
  );
  return (
    <div className="columns">
      <fieldset className="stack tight">
        <legend>Of every item</legend>
        {Object.entries(STANDARD).map(([id, { header }]) => box(id, header))}
      </fieldset>
      <fieldset className="stack tight">
        <legend>Fields</legend>
        {paths.map((path) => box(idOfField(path), labelOf(path)))}
        {paths.length === 0 && <span className="muted">These results have none.</span>}
      </fieldset>
    </div>
  );
}

function ColumnChooser(props: ChooserProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Columns3} label="Choose columns" onClick={() => setOpen(true)} />
      {isOpen && (
        <Dialog title="Columns" onClose={() => setOpen(false)}>
          <Choices {...props} />
          <div className="row end">
            <Button onClick={() => props.onChange(DEFAULT_COLUMNS)}>Reset</Button>
            <Button variant="primary" onClick={() => setOpen(false)}>
              Done
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** The preview waits this long, so that results that the arrow keys only pass over are not fetched or converted. */
const PREVIEW_DELAY_MS = 150;
const keyOf = ({ id }: Found) => id;

/** Results are not refreshed in the background, so that they do not move while the user reads them. */
export function useResults({ filters }: Criteria) {
  const [sort, setSort] = useUrlState('sort', '-createdAt');
  return { sort, setSort, pages: usePages('GET /items', 'items', { query: { ...filters, sort } }, { live: false }) };
}

const itemAt = (target: EventTarget) => (target as HTMLElement).closest<HTMLElement>('[data-item]')?.dataset.item;

function NoResults({ criteria: { isAny, clear } }: { criteria: Criteria }) {
  return isAny ? (
    <Empty icon={FileSearch} title="Nothing matches">
      <p>
        Only whole words are found. To find a part of one, write <code>*part*</code>.
      </p>
      <Button variant="quiet" onClick={clear}>
        Clear the criteria
      </Button>
    </Empty>
  ) : (
    <Empty icon={FileSearch} title="No documents yet">
      All that you may read will be here: what you submit, what you are asked about, and what is in your folders.
    </Empty>
  );
}

interface ResultsPaneProps {
  criteria: Criteria;
  results: ReturnType<typeof useResults>;
  fields: string[];
  current: string;
  onChoose(this: void, id: string, by: 'arrow' | 'click'): void;
  onCriteria(this: void): void;
}

export function ResultsPane({ criteria, results, fields, current, onChoose, onCriteria }: ResultsPaneProps) {
  const { sort, setSort, pages } = results;
  const [chosen, choose] = useChosenColumns();
  const sortedBy = sort.replace(/^-/, '');
  // A link may sort by a column that was not chosen.
  const added = sortedBy === 'createdAt' || chosen.includes(sortedBy) ? undefined : sortedBy;
  const columns = useMemo(() => columnsOf(added ? [...chosen, added] : chosen), [chosen, added]);
  const timer = useRef<number>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  function click({ target }: MouseEvent): void {
    const id = itemAt(target);
    clearTimeout(timer.current);
    if (id) onChoose(id, 'click');
  }

  function move(event: KeyboardEvent): void {
    const buttons = Array.from(event.currentTarget.querySelectorAll<HTMLElement>('[data-item]'));
    const at = buttons.indexOf(event.target as HTMLElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    if (to >= buttons.length - 1 && pages.hasNextPage && !pages.isFetching) void pages.fetchNextPage();
    const button = buttons[to];
    if (!button) return;
    button.focus({ preventScroll: true });
    button.closest('tr')?.scrollIntoView({ block: 'nearest' });
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => onChoose(itemAt(button)!, 'arrow'), PREVIEW_DELAY_MS);
  }

  const count = pages.data && `${pages.hasNextPage ? 'The first ' : ''}${counted(pages.data.length, 'result')}`;
  return (
    <section className="results" aria-label="Results" aria-busy={pages.isPlaceholderData}>
      <div className="pane-head">
        <span className="muted small grow" role="status">
          {pages.isPlaceholderData ? 'Searching…' : count}
        </span>
        <Button variant="quiet" icon={SlidersHorizontal} onClick={onCriteria}>
          Criteria {criteria.count > 0 && <Badge tone="info">{criteria.count}</Badge>}
        </Button>
        <SheetDownload
          variant="quiet"
          hrefOf={(format) =>
            urlOf('GET /items', {
              query: { ...criteria.filters, sort, format, columns: columns.map(({ id }) => id).join() },
            })
          }
        >
          The file holds every item that matches your search, with the columns and the order that you have chosen.
        </SheetDownload>
        <ColumnChooser chosen={chosen} fields={fields} onChange={choose} />
        <IconButton icon={RotateCw} label="Search again" busy={pages.isFetching} onClick={() => void pages.refetch()} />
      </div>
      <div className="results-list" onClick={click} onKeyDown={move}>
        <Loaded query={pages}>
          {(rows) => (
            <DataTable
              label="Documents"
              {...{ columns, rows, keyOf, current, pages }}
              empty={<NoResults criteria={criteria} />}
              sort={{ id: sortedBy, descending: sort.startsWith('-') }}
              onSort={({ id, descending }) => setSort(descending ? `-${id}` : id)}
            />
          )}
        </Loaded>
      </div>
    </section>
  );
}
