// The request and response of an import, which the command line and watches both use.
import { Type, type Static } from 'typebox';
import { Options, Strict } from '../model/schema.ts';

const { Optional } = Type;
const Text = Type.String();

/** The inbox handles this many at a time, so live mail waits behind an import for one batch at most. */
export const MAX_ENTRIES = 100;

const ImportEntry = Strict({
  kind: Type.Enum(['document', 'message']),
  name: Type.String({ minLength: 1, maxLength: 5000, description: 'Its path below the folder that is imported.' }),
  place: Optional(Type.String({ description: 'Its full path. A document is known by its bytes and either path.' })),
  base64: Text,
  subject: Optional(Type.String({ description: 'Of a document. Default: its name.' })),
  cells: Optional(Type.Record(Text, Text, { description: "Fields as text, to be typed by the folder's table." })),
});

export const ImportOptions = Options({
  sendMail: Type.Boolean({ description: 'Send the mail and webhooks that the table makes for each new item.' }),
  dates: Type.Enum(['dmy', 'mdy'], { description: 'The order in a date such as 01/02/2027.' }),
  decimal: Type.Enum(['point', 'comma'], { description: 'The decimal mark in a number such as 1,234.' }),
});

export const ImportRequest = Strict({
  ...ImportOptions.properties,
  entries: Type.Array(ImportEntry, { maxItems: MAX_ENTRIES }),
});

const ImportResult = Type.Object({
  status: Type.Enum(['imported', 'present', 'refused']),
  itemId: Optional(Text),
  reason: Optional(Text),
});

export const ImportResponse = Type.Object({
  results: Type.Array(ImportResult, { description: 'One for each entry, in order.' }),
  withTimers: Type.Integer({ description: 'How many of the items that were reached have a timer running.' }),
  mostBytes: Type.Integer({ description: 'The size of the largest entry that is taken.' }),
});

export type ImportEntry = Static<typeof ImportEntry>;
export type ImportOptions = Static<typeof ImportOptions>;
export type ImportRequest = Static<typeof ImportRequest>;
export type ImportResult = Static<typeof ImportResult>;
export type ImportResponse = Static<typeof ImportResponse>;

export const refused = (reason: string): ImportResult => ({ status: 'refused', reason });
