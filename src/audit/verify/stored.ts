import { createHash } from 'node:crypto';
import type { Details } from '../../model/audit.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { holderOf, scanBodies, scanItems, type ScannedItem } from '../../store/audit/scans.ts';
import { readChain } from '../../store/audit/entries.ts';
import { MissingBody, sizesOfBodies, streamBody } from '../../store/items/bodies.ts';
import type { Db } from '../../store/sql.ts';
import { faultInItem, RecordedChoices } from '../progress.ts';
import { tookPlace } from '../replay.ts';
import type { Findings } from './findings.ts';

/** What cannot be read is reported with its chain, and here matches nothing. */
function detailsIn(json: string | null): Details {
  try {
    return (JSON.parse(json ?? '') as Details | null) ?? {};
  } catch {
    return {};
  }
}

async function choicesOf(db: Db, { id, answers }: ScannedItem): Promise<RecordedChoices> {
  const choices = new RecordedChoices();
  for (const { position, result, details } of answers ?? []) {
    if (!tookPlace(result)) continue;
    choices.add(detailsIn(details ?? (await readChain(db, id, position, position))[0]?.details ?? null));
  }
  return choices;
}

function faultIn(
  { doc, state, textHash, to, result, details }: ScannedItem,
  choices: RecordedChoices,
): string | undefined {
  const isAsRecorded = !tookPlace(result) || to === (doc?.deleted ? null : state);
  if (!isAsRecorded || state !== doc?.state) return "The item's state is not what this entry, its last, records.";
  if (textHash !== doc?.textHash) return "The item's text is not what this entry, its last, records.";
  return faultInItem(doc, detailsIn(details), choices);
}

/** Checks that every item is as the end of its chain says. */
export async function checkItems(db: Db, problems: Findings): Promise<void> {
  for await (const items of scanItems(db)) {
    for (const item of items) {
      const { id: chain, seq, position, hash, endLength, endHash } = item;
      if (seq === null || position !== endLength || hash !== endHash) {
        problems.add({ chain, position: endLength, message: 'The chain should end with this entry, and does not.' });
        continue;
      }
      const message = faultIn(item, await choicesOf(db, item));
      if (message) problems.add({ seq, chain, position, message });
    }
  }
}

async function isIntactInPieces(db: Db, hash: string): Promise<boolean> {
  const found = createHash('sha256');
  try {
    for await (const piece of streamBody(db, hash)) found.update(piece);
  } catch (error) {
    if (!(error instanceof MissingBody)) throw error;
    // It may have been erased or swept away meanwhile.
    return !(await sizesOfBodies(db, [hash])).has(hash);
  }
  return found.digest('hex') === hash;
}

/** Checks that every text, attachment and raw message still has the hash that names it. */
export async function checkBodies(db: Db, problems: Findings): Promise<void> {
  for await (const bodies of scanBodies(db)) {
    for (const { hash, bytes } of bodies) {
      if (bytes ? sha256(bytes) === hash : await isIntactInPieces(db, hash)) continue;
      problems.add({ chain: await holderOf(db, hash), message: `The body ${hash} was changed.` });
    }
  }
}
