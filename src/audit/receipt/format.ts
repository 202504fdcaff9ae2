import type { KeyObject } from 'node:crypto';
import type { Checkpoint } from '../../model/audit.ts';
import type { Published } from '../../model/table.ts';
import type { StoredLink } from '../../store/audit.ts';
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

/** One line of JSON, in which every byte is either fixed or signed. */
export function packReceipt(receipt: Receipt, sign: (statement: string) => string): Buffer {
  const json = Buffer.from(JSON.stringify(receipt));
  return Buffer.concat([Buffer.from(headOf(sign(receiptStatement(json)))), json, Buffer.from(TAIL)]);
}

/** Nothing is parsed until the signature holds. */
export function unpackReceipt(file: Buffer, key: KeyObject): Receipt {
  const head = file.toString('latin1', 0, HEAD_BYTES);
  const signature = /[0-9a-f]{128}/.exec(head)?.[0] ?? '';
  if (head !== headOf(signature) || file.subarray(-TAIL.length).toString('latin1') !== TAIL) {
    throw new InvalidReceipt(`It was changed, or is no receipt of the format ${RECEIPT_FORMAT}.`);
  }
  const json = file.subarray(HEAD_BYTES, -TAIL.length);
  if (!isSigned(receiptStatement(json), signature, key)) {
    throw new InvalidReceipt('It was changed, or was not signed with this key.');
  }
  return JSON.parse(json.toString()) as Receipt;
}
