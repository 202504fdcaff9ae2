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
