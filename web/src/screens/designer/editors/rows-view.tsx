import { ArrowDown, ArrowRight, ArrowUp, GripVertical, ListOrdered, Plus } from 'lucide-react';
import { useEffect, useRef, useState, type DragEvent } from 'react';
import type { JsonObject } from '../../../../../src/model/json.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { Badge, Empty } from '../../../ui/feedback.tsx';
import { useUrlState } from '../../../ui/url-state.ts';
import { useDesigner } from '../context.ts';
import { labelOfRow } from '../diagram/layout.ts';
import { moveIn } from '../draft/json-edits.ts';
import { ANY_STATE, type DraftRow } from '../draft/outline.ts';
import { problemsAt, sentence, toneOf } from '../draft/problems.ts';
import { addRow } from '../draft/table-edits.ts';
import { stateLabel } from './inputs.tsx';
import './rows.css';

const PAGE = 200;

function RowSummary({ row }: { row: DraftRow }) {
  const { selection, select, problems } = useDesigner();
  const { index, event, states, newState } = row;
  const { name, trigger } = labelOfRow(row);
  const to = event === 'onDelete' ? 'Deleted' : newState;
  return (
    <button
      type="button"
      className="row-summary"
      aria-pressed={selection.row === index}
      onClick={() => select({ row: index })}
    >
      <span className="muted number">{index + 1}</span>
      <b className="truncate">{name}</b>
      <span className="row-move">
        <Badge>
          <span className="truncate">
            {event === 'onCreate' ? 'New item' : states.map(stateLabel).join(', ') || 'No state'}
          </span>
        </Badge>
        {to !== undefined && (
          <>
            <ArrowRight size={13} role="img" aria-label="to" />
            <Badge tone="info">
              <span className="truncate">{to}</span>
            </Badge>
          </>
        )}
      </span>
      <span className="row-note muted small truncate">{sentence(trigger)}</span>
      {problemsAt(problems, `/rows/${index}`).map((problem, number) => (
        <span key={number} className="row-note small toned" data-tone={toneOf([problem])}>
          {sentence(problem.message)}
        </span>
      ))}
    </button>
  );
}

export function RowsView() {
  const { outline, edit, selection, select, played } = useDesigner();
  const [only, setOnly] = useUrlState('in', '');
  const [most, setMost] = useState(PAGE);
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const [moved, setMoved] = useState<{ to: number; way: string }>();
  const list = useRef<HTMLOListElement>(null);
  const isShown = ({ states, newState, index }: DraftRow) =>
    !outline.states.includes(only) ||
    index === selection.row ||
    [...states, newState].some((one) => one === only || one === ANY_STATE);
  const rows = outline.rows.filter(isShown);
  const shown = rows.filter(({ index }, place) => place < most || index === selection.row);

  useEffect(() => {
    list.current?.querySelector('[aria-pressed=true]')?.scrollIntoView({ block: 'nearest' });
  }, [selection.row]);
  // The focus follows the moved row, so that pressing the key again moves it further.
  useEffect(
    () => list.current?.querySelector<HTMLElement>(`[data-move="${moved?.way} ${moved?.to}"]`)?.focus(),
    [moved],
  );

  function move(from: number, to: number | undefined, way = ''): void {
    if (to === undefined || to === from) return;
    edit((text) => moveIn(text, ['rows'], from, to));
    setMoved({ to, way });
    const { row } = selection;
    if (row === from) select({ row: to });
    else if (row !== undefined && row >= Math.min(from, to) && row <= Math.max(from, to))
      select({ row: row + Math.sign(from - to) });
  }

  function add(): void {
    const state = only || outline.states[0];
    const place = outline.rows[selection.row ?? -1] ? selection.row! + 1 : outline.rows.length;
    const row: JsonObject = state
      ? { name: 'New row', event: 'onChange', state, manual: true }
      : { event: 'onCreate', newState: 'Open' };
    edit((text) => addRow(text, outline, row, place));
    select({ row: place });
  }

  function dragOver(event: DragEvent, to: number): void {
    if (!drag) return;
    event.preventDefault();
    if (drag.to !== to) setDrag({ ...drag, to });
  }

  return (
    <div className="card stage">
      <div className="card-head">
        <Button icon={Plus} onClick={add}>
          Add row
        </Button>
        <span className="muted small grow truncate stage-hint">The first row that fits is chosen</span>
        <select aria-label="Show the rows of" value={only} onChange={({ target }) => setOnly(target.value)}>
          <option value="">All states</option>
          {outline.states.map((state) => (
            <option key={state} value={state}>
              {state}
            </option>
          ))}
        </select>
      </div>
      {rows.length === 0 && (
        <Empty icon={ListOrdered} title="No rows yet">
          A row says what may happen to an item, and where it goes next.
        </Empty>
      )}
      <ol ref={list} className="row-list" aria-label="Rows">
        {shown.map((row, place) => {
          const { index, label } = row;
          return (
            <li
              key={index}
              draggable
              data-fired={played?.rows.includes(index)}
              data-drop={drag?.to === index ? Math.sign(drag.to - drag.from) : undefined}
              onDragStart={() => setDrag({ from: index, to: index })}
              onDragOver={(event) => dragOver(event, index)}
              onDrop={() => drag && move(drag.from, index)}
              onDragEnd={() => setDrag(undefined)}
            >
              <GripVertical size={15} className="row-grip" aria-hidden />
              <RowSummary row={row} />
              <IconButton
                icon={ArrowUp}
                label={`Move ${label} up`}
                data-move={`up ${index}`}
                disabled={place === 0}
                onClick={() => move(index, rows[rows.indexOf(row) - 1]?.index, 'up')}
              />
              <IconButton
                icon={ArrowDown}
                label={`Move ${label} down`}
                data-move={`down ${index}`}
                disabled={row === rows.at(-1)}
                onClick={() => move(index, rows[rows.indexOf(row) + 1]?.index, 'down')}
              />
            </li>
          );
        })}
        {rows.length > shown.length && (
          <li>
            <Button variant="quiet" onClick={() => setMost(most + PAGE)}>
              Show more
            </Button>
          </li>
        )}
      </ol>
    </div>
  );
}
