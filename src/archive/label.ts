import { Type, type Static } from 'typebox';
import { Refusal } from '../model/problem.ts';
import { AnyObject, checker, Id, Nullable } from '../model/schema.ts';

const { Optional } = Type;

const Label = Type.Object({
  item: Id,
  state: Optional(Nullable(Type.String())),
  fields: Optional(AnyObject),
  attachmentFields: Optional(Type.Array(Nullable(AnyObject))),
  /** Set on the later messages of an item's thread: the fingerprint of the item's own message. */
  joins: Optional(Type.String({ pattern: '^[0-9a-f]{64}$' })),
});

/** What an export records about a message, so that an import can restore it. It is JSON, in the first header field. */
export type Label = Static<typeof Label>;

const checkLabel = checker(Label);
const HEADER_NAME = 'X-Buckslip-Export:';
const LINE_LENGTH = 76;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * Puts the label before a message. JSON has no raw tabs, so folds (RFC 5322 §2.2.3) cannot be confused with its text.
 */
export async function* withLabel(chunks: AsyncIterable<Buffer>, json: string): AsyncGenerator<Buffer> {
  let lines = `${HEADER_NAME} ${json.replace(/[^ -~]/g, escaped)}`.match(new RegExp(`.{1,${LINE_LENGTH}}`, 'g'));
  for await (const chunk of chunks) {
    if (chunk.length === 0) continue;
    const lineBreak = chunk[chunk.indexOf('\n') - 1] === 0x0d ? '\r\n' : '\n';
    if (lines) yield Buffer.from(lines.join(`${lineBreak}\t`) + lineBreak);
    lines = null;
    yield chunk;
  }
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/**
 * Splits a message from its label. Only the very first field counts: a mail server puts its own fields on top, so a
 * sender cannot forge that one.
 */
export function splitLabel(bytes: Buffer): { label?: Label; raw: Buffer } {
  if (bytes.toString('latin1', 0, HEADER_NAME.length) !== HEADER_NAME) return { raw: bytes };
  let end = 0;
  do end = bytes.indexOf('\n', end) + 1 || bytes.length;
  while (bytes[end] === 0x09);
  const { value, findings } = checkLabel(
    parsed(bytes.toString('utf8', HEADER_NAME.length, end).replace(/\r?\n\t/g, '')),
  );
  if (findings)
    throw new Refusal('bad_request', `Its first header, ${HEADER_NAME} is damaged. Remove that to import the rest.`);
  return { label: value, raw: bytes.subarray(end) };
}
