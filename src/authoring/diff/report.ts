import { Type, type Static } from 'typebox';

const { Optional } = Type;
const Texts = Type.Array(Type.String());

const KeyChange = Type.Object({
  key: Type.String(),
  from: Optional(Type.Unknown()),
  to: Optional(Type.Unknown()),
  lines: Optional(
    Type.Array(Type.String(), { description: 'Of a script or schema. Each starts with " ", "-", "+" or "@".' }),
  ),
});

const RowChange = Type.Object({
  kind: Type.Enum(['added', 'removed', 'changed', 'moved']),
  name: Optional(Type.String()),
  event: Type.String(),
  states: Texts,
  from: Optional(Type.Integer({ description: 'Its old place, counting from 1.' })),
  to: Optional(Type.Integer({ description: 'Its new place.' })),
  moved: Type.Boolean({ description: 'It has changed places with rows that are in both versions.' }),
  keys: Type.Array(KeyChange),
});

export const TableDiff = Type.Object({
  same: Type.Boolean(),
  states: Type.Object({ gained: Texts, lost: Texts }),
  keys: Type.Array(KeyChange),
  rows: Type.Array(RowChange),
});

export type KeyChange = Static<typeof KeyChange>;
export type RowChange = Static<typeof RowChange>;
export type TableDiff = Static<typeof TableDiff>;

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

/** Formats a diff as lines of text. */
export function diffLines({ same, states: { gained, lost }, keys, rows }: TableDiff): string[] {
  if (same) return ['The tables mean the same.'];
  return [
    ...(gained.length ? [`States gained: ${gained.join(', ')}`] : []),
    ...(lost.length ? [`States lost: ${lost.join(', ')}`] : []),
    ...(keys.length ? ['Table: changed', ...indented(keys.flatMap((change) => keyLines(change)))] : []),
    ...rows.flatMap(rowLines),
  ];
}
