import type { KeyChange, RowChange, TableDiff } from './changes.ts';

const IN_HEADING = ['name', 'event', 'state'];

const shown = (value: unknown) => (value === undefined ? 'nothing' : JSON.stringify(value));
const indented = (lines: string[]) => lines.map((line) => `  ${line}`.trimEnd());

function keyLines({ key, from, to, lines }: KeyChange, isWholeRow = false): string[] {
  if (lines) return [`${key}:`, ...indented(lines.map((line) => `${line[0]} ${line.slice(1).replaceAll('\t', '  ')}`))];
  return [isWholeRow ? `${key}: ${shown(from ?? to)}` : `${key}: ${shown(from)} -> ${shown(to)}`];
}

function rowLines({ kind, name, event, states, from, to, moved, keys }: RowChange): string[] {
  const isWholeRow = kind === 'added' || kind === 'removed';
  const about = `${name === undefined ? '' : `${shown(name)} `}(${event}${states.length ? ` in ${states.join(', ')}` : ''})`;
  const what = [kind !== 'moved' && kind, moved && `moved from row ${from}`].filter(Boolean).join(' and ');
  const details = keys.filter(({ key }) => !isWholeRow || !IN_HEADING.includes(key));
  return [
    `${to === undefined ? `Old row ${from}` : `Row ${to}`} ${about}: ${what}`,
    ...indented(details.flatMap((change) => keyLines(change, isWholeRow))),
  ];
}

/** A diff for people to read. */
export function diffLines({ same, states: { gained, lost }, keys, rows }: TableDiff): string[] {
  if (same) return ['The tables mean the same.'];
  return [
    ...(gained.length ? [`States gained: ${gained.join(', ')}`] : []),
    ...(lost.length ? [`States lost: ${lost.join(', ')}`] : []),
    ...(keys.length ? ['Table: changed', ...indented(keys.flatMap((change) => keyLines(change)))] : []),
    ...rows.flatMap(rowLines),
  ];
}
