import { createHash, type KeyObject } from 'node:crypto';
import type { Checkpoint } from '../../model/audit.ts';
import type { Published } from '../../model/table.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { inTimeSlices } from '../../runtime/clock.ts';
import type { StoredLink } from '../../store/audit/entries.ts';
import type { NamedContent } from '../content.ts';
import type { Step } from '../merkle.ts';
import { isSigned, RECEIPT_FORMAT, receiptStatement } from '../statements.ts';

/** An entry, and the way from it to the root of the checkpoint with this number. */
export type SealedLink = StoredLink & { checkpoint: number; path: Step[] };

export interface ReceiptTable extends Published {
  /** The entry that published it, with the hash of the entry before. Null for a table that came with the item. */
  publication: (SealedLink & { previous: string | null }) | null;
}

/** All that it takes to check what was decided about one item. It holds no key: one from the file would prove nothing. */
export interface Receipt {
  itemId: string;
  issuedAt: string;
  /** What the item said at each decision, and when the receipt was issued, by content hash. */
  contents: Record<string, NamedContent>;
  tables: ReceiptTable[];
  entries: SealedLink[];
  checkpoints: Checkpoint[];
  /** Texts, attachments and raw mail, in base64, by hash. */
  bodies: Record<string, string>;
  /** Why each of the others is not there. */
  withheld: Record<string, string>;
}

/** The receipt does not prove what it says. */
export class InvalidReceipt extends Error {}

const headOf = (signature: string) => `{"format":"${RECEIPT_FORMAT}","signature":"${signature}","receipt":`;
const HEAD_BYTES = headOf('').length + 128;
const TAIL = '}\n';

/** What `JSON.stringify` would give, in a piece for each entry, content and body, and never as one string. */
function* piecesOf(value: unknown, depth: number): Generator<string> {
  if (depth === 0 || typeof value !== 'object' || value === null) return yield JSON.stringify(value);
  const isList = Array.isArray(value);
  yield isList ? '[' : '{';
  for (const [index, [key, member]] of Object.entries(value).entries()) {
    yield (index ? ',' : '') + (isList ? '' : `${JSON.stringify(key)}:`);
    yield* piecesOf(member, depth - 1);
  }
  yield isList ? ']' : '}';
}

/** One line of JSON, in which every byte is either fixed or signed. It is written twice: to be hashed, and to be sent. */
export async function* packReceipt(receipt: Receipt, sign: (statement: string) => string): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  for await (const piece of inTimeSlices(piecesOf(receipt, 2))) hash.update(piece);
  yield Buffer.from(headOf(sign(receiptStatement(hash.digest('hex')))));
  for await (const piece of inTimeSlices(piecesOf(receipt, 2))) yield Buffer.from(piece);
  yield Buffer.from(TAIL);
}

/** Nothing is parsed until the signature holds. */
export function unpackReceipt(file: Buffer, key: KeyObject): Receipt {
  const head = file.toString('latin1', 0, HEAD_BYTES);
  const signature = /[0-9a-f]{128}/.exec(head)?.[0] ?? '';
  if (head !== headOf(signature) || file.subarray(-TAIL.length).toString('latin1') !== TAIL) {
    throw new InvalidReceipt(`It was changed, or is no receipt of the format ${RECEIPT_FORMAT}.`);
  }
  const json = file.subarray(HEAD_BYTES, -TAIL.length);
  if (!isSigned(receiptStatement(sha256(json)), signature, key)) {
    throw new InvalidReceipt('It was changed, or was not signed with this key.');
  }
  return JSON.parse(json.toString()) as Receipt;
}
