import { Type, type Static } from 'typebox';
import { Nullable } from '../model/schema.ts';

const Text = Type.String();
const Count = Type.Integer();

export const Snippet = Type.Object({
  place: Type.Enum(['subject', 'text', 'followUp', 'field', 'attachment']),
  field: Type.Optional(Type.String({ description: 'Such as "from", "filename" or "supplier.name".' })),
  attachment: Type.Optional(Type.Object({ filename: Text, hash: Text })),
  text: Type.String({ description: 'Plain text, never HTML.' }),
  marks: Type.Array(Type.Object({ start: Count, end: Count }), {
    description: 'What matched, in order, in UTF-16 code units. The end is not included.',
  }),
});
export type Snippet = Static<typeof Snippet>;

const Extraction = Type.Object({
  status: Type.Enum(['pending', 'indexed', 'partial', 'unsupported', 'unreadable']),
  reason: Nullable(Type.String({ description: 'Why some or all of its text cannot be searched.' })),
});

export const IndexingView = Type.Object({
  text: Extraction,
  attachments: Type.Array(Type.Object({ filename: Text, hash: Text, ...Extraction.properties })),
});

export const StatsView = Type.Object({
  waiting: Type.Integer({ description: 'Items that wait for your answer.' }),
  open: Count,
  overdue: Count,
  states: Type.Array(
    Type.Object({
      folder: Text,
      state: Text,
      open: Count,
      overdue: Type.Integer({ description: 'Those that have been in this state for longer than overdueDays.' }),
      meanSeconds: Type.Integer({ description: 'How long they have been in this state.' }),
      longestSeconds: Count,
    }),
    { description: 'The open items that you may read. Plain stores have no states, and are left out.' },
  ),
});
