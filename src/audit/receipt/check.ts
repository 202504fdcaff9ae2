import type { KeyObject } from 'node:crypto';
import { ADMINISTRATION_CHAIN, type Checkpoint, type Details } from '../../model/audit.ts';
import { sameJson } from '../../model/json.ts';
import { workflowKey } from '../../model/table.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { inTimeSlices } from '../../runtime/clock.ts';
import { hashOf } from '../chain.ts';
import { leafOf, rootBy } from '../merkle.ts';
import { isAsNamed, isPublished, publicationIn } from '../publication.ts';
import { isGenuine } from '../statements.ts';
import { InvalidReceipt, type Receipt, type ReceiptTable, type SealedLink } from './format.ts';
import { historyOf, type History } from './history.ts';

function demand(holds: unknown, fault: string): asserts holds {
  if (!holds) throw new InvalidReceipt(fault);
}

function checkSeal(link: SealedLink, checkpoints: Map<number, Checkpoint>): void {
  const isSealed = rootBy(leafOf(link), link.path) === checkpoints.get(link.checkpoint)?.root;
  demand(isSealed, `The entry with seq ${link.seq} is not the one that checkpoint ${link.checkpoint} sealed.`);
}

function isAsPublished(table: ReceiptTable): boolean {
  const { publication: link } = table;
  if (!link) return isAsNamed(table);
  if (link.chain !== ADMINISTRATION_CHAIN || link.hash !== hashOf(link, link.previous)) return false;
  if (link.details === null || sha256(link.details) !== link.detailsHash) return false;
  const publication = publicationIn(link, JSON.parse(link.details) as Details);
  return publication !== undefined && isPublished(table, publication);
}

/** Checks that every part of a receipt hangs from a signed checkpoint, and gives what its entries tell. */
export async function checkReceipt(receipt: Receipt, key: KeyObject): Promise<History> {
  const { itemId, entries, tables, bodies, withheld } = receipt;
  for (const one of receipt.checkpoints) demand(isGenuine(one, key), `Checkpoint ${one.number} is not genuine.`);
  const checkpoints = new Map(receipt.checkpoints.map((checkpoint) => [checkpoint.number, checkpoint]));
  demand(entries.length > 0 && entries.every(({ chain }) => chain === itemId), "The entries are not the item's.");
  for await (const link of inTimeSlices(entries)) checkSeal(link, checkpoints);

  const history = await historyOf(entries, { publicKey: key });
  demand(sameJson(history.contents, receipt.contents), 'The contents are not those that the entries record.');
  for (const name of history.workflows.map(workflowKey)) {
    const table = tables.find((one) => workflowKey(one) === name);
    demand(table && isAsPublished(table), `The table ${name} is not the one that was published.`);
    if (table.publication) checkSeal(table.publication, checkpoints);
  }
  for (const hash of history.bodies) demand(hash in bodies || hash in withheld, `The body ${hash} is missing.`);
  for (const [hash, base64] of Object.entries(bodies)) {
    demand(sha256(Buffer.from(base64, 'base64')) === hash, `The body ${hash} was changed.`);
  }
  return history;
}
