import { ADMINISTRATION_CHAIN, type Checkpoint, type Details } from '../model/audit.ts';
import { Refusal } from '../model/problem.ts';
import { workflowKey, type WorkflowRef } from '../model/table.ts';
import type { Clock } from '../runtime/clock.ts';
import { checkpointOver, entriesAbout, pagesOfChain, readChain, type StoredLink } from '../store/audit/entries.ts';
import { readBody, sizesOfBodies } from '../store/bodies.ts';
import { erasedAt } from '../store/erasure.ts';
import { loadItems } from '../store/items/items.ts';
import { findWorkflow } from '../store/site.ts';
import type { Db } from '../store/sql.ts';
import { isPublished, publicationIn } from './chain.ts';
import { faultInItem } from './item-hashes.ts';
import {
  checkReceipt,
  historyOf,
  InvalidReceipt,
  packReceipt,
  type ReceiptHistory,
  type Receipt,
  type ReceiptTable,
  type SealedLink,
} from './receipt.ts';
import { isForged, serverKeys, type VerificationKeys } from './replay.ts';
import { leafOf, MerkleTree, type Sealer } from './sealer.ts';

/** A receipt is gathered in memory, and whoever checks it must be able to read it as one string. */
const MAX_BODY_BYTES = 200 * 2 ** 20;
const MAX_RECORD_BYTES = 100 * 2 ** 20;
/** About what an entry takes besides its details, with the path to its checkpoint. */
const ENTRY_BYTES = 1500;

type ReceiptParts = { db: Db; clock: Clock; sealer: Sealer };

/** Gives the reason why some bytes must not be shown, if there is one. */
export type Screen = (bytes: Buffer, isMail: boolean) => Promise<string | undefined>;

/** Finds the Merkle paths from entries to their checkpoints. It caches one tree, so ask it in order of seq. */
class Prover {
  readonly checkpoints = new Map<number, Checkpoint>();
  readonly #db: Db;
  #open: { checkpoint: Checkpoint; leaves: string[]; tree: MerkleTree } | undefined;

  constructor(db: Db) {
    this.#db = db;
  }

  async prove(link: StoredLink): Promise<SealedLink> {
    if (!this.#open || link.seq <= this.#open.checkpoint.after || link.seq > this.#open.checkpoint.through) {
      const stored = await checkpointOver(this.#db, link.seq);
      if (!stored) throw new InvalidReceipt(`No checkpoint covers the entry with seq ${link.seq}.`);
      const { leaves: lines, ...checkpoint } = stored;
      const leaves = lines.split('\n');
      this.#open = { checkpoint, leaves, tree: new MerkleTree(leaves) };
      this.checkpoints.set(checkpoint.number, checkpoint);
    }
    const { checkpoint, leaves, tree } = this.#open;
    return { ...link, checkpoint: checkpoint.number, path: tree.pathFrom(leaves.indexOf(leafOf(link))) };
  }
}

async function tableFor(db: Db, keys: VerificationKeys, prover: Prover, workflow: WorkflowRef): Promise<ReceiptTable> {
  const stored = await findWorkflow(db, workflow.name, workflow.version);
  if (!stored) throw new InvalidReceipt(`The table ${workflowKey(workflow)} is gone.`);
  const { publishedAt: _at, ...table } = stored;
  const link = (await entriesAbout(db, 'workflow', table.name)).find((one) => {
    const publication = publicationIn(one, JSON.parse(one.details ?? '{}') as Details);
    return publication && isPublished(table, publication);
  });
  if (!link) return { ...table, publication: null };
  const [before] = await readChain(db, ADMINISTRATION_CHAIN, link.position - 1, link.position - 1);
  const previous = before?.hash ?? null;
  if (isForged(link, previous, keys)) throw new InvalidReceipt(`No node published the table ${workflowKey(workflow)}.`);
  return { ...table, publication: { ...(await prover.prove(link)), previous } };
}

async function bodiesFor(
  db: Db,
  history: ReceiptHistory,
  screen: Screen,
): Promise<Pick<Receipt, 'bodies' | 'withheld'>> {
  const sizes = await sizesOfBodies(db, history.bodies);
  const found: Pick<Receipt, 'bodies' | 'withheld'> = { bodies: {}, withheld: {} };
  let room = MAX_BODY_BYTES;
  for (const hash of history.bodies) {
    const size = sizes.get(hash);
    if (size === undefined || size > room) {
      found.withheld[hash] = size === undefined ? 'It is no longer stored.' : 'The receipt has no room for it.';
      continue;
    }
    const bytes = await readBody(db, hash);
    const reason = await screen(bytes, history.mail.has(hash));
    if (reason) found.withheld[hash] = reason;
    else [found.bodies[hash], room] = [bytes.toString('base64'), room - size];
  }
  return found;
}

/** Gives a function that counts entries and contents, and refuses the receipt once they are too large. */
function recordCounter(): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    if ((total += bytes) <= MAX_RECORD_BYTES) return;
    throw new Refusal(
      'too_large',
      `The item's audit trail and the contents that were decided on come to more than ${MAX_RECORD_BYTES / 2 ** 20} MB, which is too much for a receipt. Export its trail instead.`,
    );
  };
}

async function buildReceipt(parts: ReceiptParts, itemId: string, screen: Screen): Promise<Receipt> {
  const { db, clock, sealer } = parts;
  const issuedAt = new Date(clock()).toISOString();
  const [stored] = await loadItems(db, [itemId]);
  if (!stored) throw new Refusal('not_found', 'There is no such item.');
  const [links, count] = [[] as StoredLink[], recordCounter()];
  // The chain is read to its very end, since the length that the item gives for it may have been tampered with.
  for await (const page of pagesOfChain(db, itemId)) {
    for (const { details } of page) count(ENTRY_BYTES + (details?.length ?? 0));
    links.push(...page);
  }
  if (await erasedAt(db, itemId)) throw new Refusal('conflict', 'The item has been erased, so it has no receipt.');
  const keys = await serverKeys(db, sealer);
  const history = await historyOf(links, keys, count);
  const end = links[stored.chain.length - 1];
  if (
    end?.hash !== stored.chain.hash ||
    faultInItem(stored.item, JSON.parse(end.details ?? '{}') as Details, history.choices)
  ) {
    throw new InvalidReceipt('The item is not as its trail records.');
  }

  await sealer.catchUp(parts);
  const prover = new Prover(db);
  const [tables, entries]: [ReceiptTable[], SealedLink[]] = [[], []];
  for (const workflow of history.workflows) tables.push(await tableFor(db, keys, prover, workflow));
  for (const link of links) entries.push(await prover.prove(link));
  const checkpoints = [...prover.checkpoints.values()];
  const { contents } = history;
  return { itemId, issuedAt, contents, tables, entries, checkpoints, ...(await bodiesFor(db, history, screen)) };
}

/** The server signs nothing that it has not checked as an outsider would. */
export async function issueReceipt(
  parts: ReceiptParts,
  itemId: string,
  screen: Screen,
): Promise<AsyncIterable<Buffer>> {
  const { sealer } = parts;
  try {
    const receipt = await buildReceipt(parts, itemId, screen);
    await checkReceipt(receipt, sealer.publicKey);
    return packReceipt(receipt, (statement) => sealer.sign(statement));
  } catch (error) {
    if (!(error instanceof InvalidReceipt)) throw error;
    throw new Refusal('conflict', `No receipt can be issued. ${error.message} Run "buckslip audit verify".`);
  }
}
