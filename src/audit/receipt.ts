// The format of a receipt, and how one is checked with nothing but the public key.
import { createHash, type KeyObject } from 'node:crypto';
import { ADMINISTRATION_CHAIN, type Checkpoint, type Details } from '../model/audit.ts';
import { own, sameJson, sizeOf } from '../model/json.ts';
import { workflowKey, type Published, type WorkflowRef } from '../model/table.ts';
import { inTimeSlices } from '../runtime/clock.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { StoredLink } from '../store/audit/entries.ts';
import { hashOf, isAsNamed, isPublished, publicationIn } from './chain.ts';
import { bodiesOf, contentHash, NO_CONTENT, type NamedContent, type RecordedChoices } from './item-hashes.ts';
import { ChainReplay, tookPlace, type VerificationKeys } from './replay.ts';
import {
  isGenuine,
  isSigned,
  leafOf,
  RECEIPT_FORMAT,
  receiptStatement,
  rootFromPath,
  type MerkleStep,
} from './sealer.ts';

/** An entry, with its Merkle path to the root of the checkpoint with this number. */
export type SealedLink = StoredLink & { checkpoint: number; path: MerkleStep[] };

export interface ReceiptTable extends Published {
  /** The entry that published it, with the hash of the entry before. Null for a table that came with the item. */
  publication: (SealedLink & { previous: string | null }) | null;
}

/**
 * All that it takes to check what was decided about one item. It holds no key: one from the file would prove nothing.
 */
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
  /** The reason for each body that is left out, by hash. */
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

/**
 * One line of JSON, in which every byte is either fixed or signed. It is written twice: to be hashed, and to be sent.
 */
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

/** An answer to a request, or a move from one state to another. */
interface Decided {
  link: StoredLink;
  details: Details;
  /** What the item said then: for an answer, what the person was asked about, before any script ran. */
  content: NamedContent;
}

/** What one item's chain tells. */
export interface ReceiptHistory {
  decisions: Decided[];
  choices: RecordedChoices;
  current: NamedContent;
  /** The decided contents and the current one, by hash. */
  contents: Record<string, NamedContent>;
  workflows: WorkflowRef[];
  /** The hashes of the messages that reached the item. */
  mail: Set<string>;
  /** The hashes of those messages, and of every body that the contents name. */
  bodies: string[];
}

/** `count` is told the size of each content that is kept, and may throw. */
export async function historyOf(
  links: StoredLink[],
  keys: VerificationKeys,
  count?: (bytes: number) => void,
): Promise<ReceiptHistory> {
  const replay = new ChainReplay(keys, ({ position }, fault) => {
    throw new InvalidReceipt(`Entry ${position} of the item's trail does not hold. ${fault}`);
  });
  const [decisions, workflows, mail] = [[] as Decided[], new Map<string, WorkflowRef>(), new Set<string>()];
  const hashes = new Map<NamedContent, string>();
  function keep(content: NamedContent): NamedContent {
    if (hashes.has(content)) return content;
    count?.(sizeOf(content));
    hashes.set(content, contentHash(content));
    return content;
  }
  let current = NO_CONTENT;
  for await (const link of inTimeSlices(links)) {
    const before = current;
    const details = replay.take(link);
    if (!details || !replay.content) throw new InvalidReceipt(`Entry ${link.position} has lost its details.`);
    current = replay.content;
    if (details.workflow) workflows.set(workflowKey(details.workflow), details.workflow);
    if (details.mail) mail.add(details.mail.rawHash);
    if (!tookPlace(link.result) || !(details.answer || link.from !== link.to)) continue;
    decisions.push({ link, details, content: keep(details.answer ? before : current) });
  }
  keep(current);
  const contents = Object.fromEntries(Array.from(hashes, ([content, hash]) => [hash, content]));
  const bodies = [...new Set([...hashes.keys().flatMap(bodiesOf), ...mail])];
  return { decisions, choices: replay.choices, current, contents, workflows: [...workflows.values()], mail, bodies };
}

function assertValid(holds: unknown, fault: string): asserts holds {
  if (!holds) throw new InvalidReceipt(fault);
}

function checkSeal(link: SealedLink, checkpoints: Map<number, Checkpoint>): void {
  const isSealed = rootFromPath(leafOf(link), link.path) === checkpoints.get(link.checkpoint)?.root;
  assertValid(isSealed, `The entry with seq ${link.seq} is not the one that checkpoint ${link.checkpoint} sealed.`);
}

function isAsPublished(table: ReceiptTable): boolean {
  const { publication: link } = table;
  if (!link) return isAsNamed(table);
  if (link.chain !== ADMINISTRATION_CHAIN || link.hash !== hashOf(link, link.previous)) return false;
  if (link.details === null || sha256(link.details) !== link.detailsHash) return false;
  const publication = publicationIn(link, JSON.parse(link.details) as Details);
  return publication !== undefined && isPublished(table, publication);
}

/**
 * Checks that every part of a receipt is covered by a signed checkpoint, and gives the history that its entries record.
 */
export async function checkReceipt(receipt: Receipt, key: KeyObject): Promise<ReceiptHistory> {
  const { itemId, entries, tables, bodies, withheld } = receipt;
  for (const one of receipt.checkpoints) assertValid(isGenuine(one, key), `Checkpoint ${one.number} is not genuine.`);
  const checkpoints = new Map(receipt.checkpoints.map((checkpoint) => [checkpoint.number, checkpoint]));
  assertValid(entries.length > 0 && entries.every(({ chain }) => chain === itemId), "The entries are not the item's.");
  for await (const link of inTimeSlices(entries)) checkSeal(link, checkpoints);

  const history = await historyOf(entries, { publicKey: key });
  assertValid(sameJson(history.contents, receipt.contents), 'The contents are not those that the entries record.');
  for (const name of history.workflows.map(workflowKey)) {
    const table = tables.find((one) => workflowKey(one) === name);
    assertValid(table && isAsPublished(table), `The table ${name} is not the one that was published.`);
    if (table.publication) checkSeal(table.publication, checkpoints);
  }
  for (const hash of history.bodies) assertValid(hash in bodies || hash in withheld, `The body ${hash} is missing.`);
  for (const [hash, base64] of Object.entries(bodies)) {
    assertValid(sha256(Buffer.from(base64, 'base64')) === hash, `The body ${hash} was changed.`);
  }
  return history;
}

function differences(then: NamedContent, now: NamedContent): string[] {
  const fields = [...new Set([...Object.keys(then.fields), ...Object.keys(now.fields)])];
  return [
    ...(then.subject === now.subject ? [] : ['subject']),
    ...(then.textHash === now.textHash && then.htmlHash === now.htmlHash ? [] : ['text']),
    ...(sameJson(then.attachments, now.attachments) ? [] : ['attachments']),
    ...fields.filter((name) => !sameJson(own(then.fields, name), own(now.fields, name))).map((name) => `field ${name}`),
  ];
}

/** Who decided what, and when, from a receipt that has been checked. */
export function summarise(
  { itemId, issuedAt, entries, checkpoints, contents, withheld }: Receipt,
  history: ReceiptHistory,
) {
  const sealedAt = new Map(checkpoints.map(({ number, at }) => [number, at]));
  const outcomes = new Map(history.decisions.map(({ details: { answer } }) => [answer?.request, answer?.outcome]));
  const decisions = history.decisions.map(({ link, details: { answer, mail, credential, comment }, content }) => {
    const { position, at, event, actor, row, from, to } = link;
    return {
      ...{ position, at, event, actor, row, from, to, answer, mail, credential, comment },
      /**
       * The outcome of the request that was answered. It is null if that is still open, or was closed or made void
       * first.
       */
      outcome: outcomes.get(answer?.request) ?? null,
      sealedAt: sealedAt.get(entries[position - 1]?.checkpoint ?? 0),
      contentHash: contentHash(content),
      changedSince: differences(content, history.current),
    };
  });
  return { itemId, issuedAt, tables: history.workflows.map(workflowKey), decisions, contents, withheld };
}

export type ReceiptSummary = ReturnType<typeof summarise>;
export type DecisionSummary = ReceiptSummary['decisions'][number];
