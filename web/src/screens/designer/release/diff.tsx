import { useQuery } from '@tanstack/react-query';
import { diffArrays } from 'diff';
import { call, type ResponseOf, type BodyOf } from '../../../api/call.ts';
import { Badge, Note } from '../../../ui/feedback.tsx';
import { printJson } from '../draft/json-text.ts';
import './release.css';

type TableDiff = ResponseOf<'POST /authoring/diff'>;
type RowChange = TableDiff['rows'][number];
type Operand = BodyOf<'POST /authoring/diff'>['from'];

const TONES = { added: 'good', removed: 'bad', changed: 'info', moved: 'neutral' } as const;
const SIGNS: Record<string, string> = { '+': 'good', '-': 'bad' };
/** Past this, a value counts as replaced whole, which keeps the time linear. */
const MAX_EDITS = 200;

export const NO_TABLE = { rows: [] };

export const useDiff = (from: Operand, to: Operand) =>
  useQuery({
    queryKey: ['designer', 'diff', JSON.stringify([from, to])],
    queryFn: ({ signal }) => call('POST /authoring/diff', { body: { from, to }, signal }),
  });

function linesIn(value: unknown): string[] {
  if (value === undefined) return [];
  const words = [value].flat();
  const isWords = words.length > 0 && words.every((one) => typeof one === 'string');
  return (isWords ? words.join(', ') : printJson(value)).split('\n');
}

/** The server diffs scripts by line. Other values are diffed here. */
function linesOf({ from, to, lines }: RowChange['keys'][number]): string[] {
  if (lines) return lines;
  const [before, after] = [linesIn(from), linesIn(to)];
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return parts.flatMap(({ value, added, removed }) => value.map((line) => (added ? '+' : removed ? '-' : ' ') + line));
}

function KeyChanges({ keys }: { keys: RowChange['keys'] }) {
  return (
    <dl className="diff-keys">
      {keys.map((change) => (
        <div key={change.key}>
          <dt>{change.key}</dt>
          <dd>
            {linesOf(change).map((line, number) => (
              <code key={number} data-tone={SIGNS[line.charAt(0)]}>
                {line.charAt(0)} {line.slice(1)}
              </code>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function RowDiff({ row: { kind, name, event, states, from, to, moved, keys } }: { row: RowChange }) {
  const isWhole = kind === 'added' || kind === 'removed';
  const details = keys.filter(({ key }) => !isWhole || !['name', 'event', 'state'].includes(key));
  return (
    <li>
      <p className="row">
        <Badge tone={TONES[kind]}>{kind}</Badge>
        <b>{name ?? `Row ${to ?? from}`}</b>
        <span className="muted">
          {event}
          {states.length > 0 && ` in ${states.join(', ')}`}
          {moved && `, from row ${from} to row ${to}`}
        </span>
      </p>
      {details.length > 0 && <KeyChanges keys={details} />}
    </li>
  );
}

export function Diff({ diff: { same, states, keys, rows } }: { diff: TableDiff }) {
  if (same) return <Note tone="neutral">The two mean the same.</Note>;
  return (
    <ul className="findings" aria-label="Differences">
      {states.gained.length + states.lost.length > 0 && (
        <li>
          <p className="row">
            <b>States</b>
            {states.gained.map((state) => (
              <Badge key={state} tone="good">
                + {state}
              </Badge>
            ))}
            {states.lost.map((state) => (
              <Badge key={state} tone="bad">
                − {state}
              </Badge>
            ))}
          </p>
        </li>
      )}
      {keys.length > 0 && (
        <li>
          <b>The table</b>
          <KeyChanges keys={keys} />
        </li>
      )}
      {rows.map((row, number) => (
        <RowDiff key={number} row={row} />
      ))}
    </ul>
  );
}
