import type { KeyObject } from 'node:crypto';
import type { Checkpoint } from '../../model/audit.ts';
import { scanCheckpoints, type ScannedCheckpoint } from '../../store/audit/scans.ts';
import { findCheckpoint } from '../../store/audit/checkpoints.ts';
import type { Db } from '../../store/sql.ts';
import { MerkleTree } from '../merkle.ts';
import { checkpointHash, isGenuine } from '../statements.ts';
import type { AuditProblem, Findings } from './findings.ts';

/** Entries are sealed within seconds, unless every node stops first. */
const LATE_MS = 10 * 60_000;

const follows = (checkpoint: Checkpoint, before: Checkpoint | undefined): boolean =>
  checkpoint.previous === (before ? checkpointHash(before) : null);

function hashesBySeq(leaves: string): Map<number, string> {
  const lines = leaves ? leaves.split('\n') : [];
  return new Map(lines.map((leaf) => [parseInt(leaf), leaf.slice(leaf.indexOf(' ') + 1)]));
}

function* differences(sealed: Map<number, string>, found: Map<number, string>): Generator<AuditProblem> {
  const seqOf = new Map([...found].map(([seq, hash]) => [hash, seq]));
  for (const [seq, hash] of sealed) {
    if (found.get(seq) === hash) continue;
    const fate = seqOf.has(hash) ? `moved to seq ${seqOf.get(hash)}` : found.has(seq) ? 'rewritten' : 'removed';
    yield { seq, message: `It was ${fate} after it was sealed.` };
  }
  for (const seq of found.keys()) if (!sealed.has(seq)) yield { seq, message: 'It was put in among sealed entries.' };
}

function checkEntriesOf({ number, after, through, root, leaves, found }: ScannedCheckpoint, problems: Findings): void {
  const isSigned = (lines: string) => new MerkleTree(lines.split('\n')).root === root;
  if (isSigned(leaves)) {
    if (found === null) return;
    for (const one of differences(hashesBySeq(leaves), hashesBySeq(found)))
      problems.add({ ...one, checkpoint: number });
    return;
  }
  const entries = found !== null && isSigned(found) ? '' : `, and so were entries from here to seq ${through}`;
  problems.add({
    seq: after + 1,
    checkpoint: number,
    message: `The checkpoint's list of entries was changed${entries}.`,
  });
}

/** Checks every checkpoint against the one before and against its entries, and gives the last. */
export async function checkSeals(db: Db, key: KeyObject, problems: Findings, warnings: Findings) {
  let last: Checkpoint | undefined;
  for await (const page of scanCheckpoints(db)) {
    const linked = page.map((checkpoint, index) => follows(checkpoint, page[index - 1] ?? last));
    // A signature costs as much as ten entries, and where the links hold, the last one vouches for all.
    const areGenuine = linked.every(Boolean) && page.slice(-1).every((checkpoint) => isGenuine(checkpoint, key));
    for (const [index, checkpoint] of page.entries()) {
      const place = { seq: (last?.through ?? 0) + 1, checkpoint: checkpoint.number };
      if (!areGenuine && !isGenuine(checkpoint, key)) {
        problems.add({ ...place, message: 'The checkpoint was changed, or is not signed by this server.' });
      } else {
        if (!linked[index]) problems.add({ ...place, message: 'The checkpoint before it was removed or changed.' });
        checkEntriesOf(checkpoint, problems);
      }
      if ((checkpoint.waitedMs ?? 0) > LATE_MS) {
        const when = `up to ${Math.round((checkpoint.waitedMs ?? 0) / 60_000)} minutes late, at ${checkpoint.at}`;
        warnings.add({ ...place, message: `Entries were sealed ${when}. Was the server down until then?` });
      }
      last = checkpoint;
    }
  }
  return last;
}

/** A checkpoint that was kept outside the database must still be in it. */
export async function checkAnchor(db: Db, anchor: Checkpoint, last: Checkpoint | undefined, problems: Findings) {
  const { number, at, through } = anchor;
  const stored = await findCheckpoint(db, number);
  if (stored && checkpointHash(stored) === checkpointHash(anchor)) return;
  const known = `On ${at} it was sealed through seq ${through}`;
  problems.add(
    stored
      ? { checkpoint: number, message: `The trail was sealed again. ${known}, by another checkpoint of this number.` }
      : {
          seq: Math.min(last?.through ?? 0, anchor.after) + 1,
          checkpoint: number,
          message: `The trail was cut off. ${known}.`,
        },
  );
}
