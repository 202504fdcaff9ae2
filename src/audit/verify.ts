import { createHash, type KeyObject } from 'node:crypto';
import { Type, type Static } from 'typebox';
import { ADMINISTRATION_CHAIN, type Checkpoint, type Details } from '../model/audit.ts';
import { isAdhoc, workflowKey, type WorkflowRef } from '../model/table.ts';
import { inTimeSlices } from '../runtime/clock.ts';
import { sha256 } from '../runtime/crypto.ts';
import { findCheckpoint, readChain, type StoredLink } from '../store/audit/entries.ts';
import {
  itemWithBody,
  scanBodies,
  scanCheckpoints,
  scanItems,
  scanLinks,
  findMissingBodies,
  brokenSiteChainLength,
  type BodyReference,
  type ScannedCheckpoint,
  type ScannedItem,
} from '../store/audit/scans.ts';
import { MissingBody, sizesOfBodies, streamBody } from '../store/bodies.ts';
import { findWorkflow } from '../store/site.ts';
import type { Db } from '../store/sql.ts';
import { isAsNamed, isPublished, publicationIn, type TablePublication } from './chain.ts';
import { bodiesOf, faultInItem, NO_CONTENT, RecordedChoices, withChanges } from './item-hashes.ts';
import { ChainReplay, serverKeys, tookPlace, type VerificationKeys } from './replay.ts';
import { checkpointHash, isGenuine, MerkleTree, type Sealer } from './sealer.ts';

const MAX_PROBLEMS = 100;
const WRONG_END = 'The chain should end with this entry, and does not.';
const { Optional } = Type;

const AuditProblem = Type.Object({
  seq: Optional(Type.Integer()),
  chain: Optional(Type.String({ description: "An item's id, or all zeros for administration." })),
  position: Optional(Type.Integer()),
  checkpoint: Optional(Type.Integer()),
  message: Type.String(),
});
export type AuditProblem = Static<typeof AuditProblem>;

export const Verification = Type.Object({
  ok: Type.Boolean(),
  entries: Type.Integer(),
  checkpoints: Type.Integer(),
  sealedThrough: Type.Integer({ description: 'The last seq under a checkpoint.' }),
  problems: Type.Array(AuditProblem, { description: `The first ${MAX_PROBLEMS}, by seq.` }),
  warnings: Type.Array(AuditProblem, { description: 'What may have an innocent cause.' }),
});
export type Verification = Static<typeof Verification>;

const seqOrder = ({ seq }: AuditProblem) => seq ?? Number.MAX_SAFE_INTEGER;

/** Keeps the earliest problems, in whatever order and number they are found. */
class Findings {
  #kept: AuditProblem[] = [];

  add(problem: AuditProblem): void {
    if (this.#kept.push(problem) > 2 * MAX_PROBLEMS) this.#kept = this.earliest();
  }

  earliest(): AuditProblem[] {
    return this.#kept.toSorted((a, b) => seqOrder(a) - seqOrder(b)).slice(0, MAX_PROBLEMS);
  }
}

/**
 * Checks the whole trail and all that it vouches for. Its memory does not grow with the trail, and writing may go on.
 */
export async function verifyAudit(db: Db, sealer: Sealer, exported?: Checkpoint): Promise<Verification> {
  const { publicKey, lastSeen } = sealer;
  const [problems, warnings] = [new Findings(), new Findings()];
  const entries = await checkChains(db, await serverKeys(db, sealer), problems);
  await checkItems(db, problems);
  await checkBodies(db, problems);
  const last = await checkSeals(db, publicKey, problems, warnings);
  const anchors = lastSeen?.signature === exported?.signature ? [exported] : [exported, lastSeen];
  for (const anchor of anchors) if (anchor) await checkAnchor(db, anchor, last, problems);
  const found = problems.earliest();
  return {
    ok: found.length === 0,
    entries,
    checkpoints: last?.number ?? 0,
    sealedThrough: last?.through ?? 0,
    problems: found,
    warnings: warnings.earliest(),
  };
}

/** Mail that was refused may have gone to another item on a retry, and been erased with that one. */
function referencesIn({ seq, chain, position, result }: StoredLink, { changes = {}, mail }: Details): BodyReference[] {
  if (!tookPlace(result)) return [];
  // Where only part of the list of attachments is recorded, this gives the files that were added.
  const bodies = bodiesOf(withChanges(NO_CONTENT, { ...changes, fields: undefined }));
  if (mail) bodies.push(mail.rawHash);
  return bodies.map((body) => ({ seq, chain, position, body }));
}

const adhocTableIn = ({ position, result }: StoredLink, { workflow }: Details): WorkflowRef | undefined =>
  position === 1 && tookPlace(result) && workflow && isAdhoc(workflow) ? workflow : undefined;

async function isIntact(db: Db, named: WorkflowRef | TablePublication): Promise<boolean> {
  const table = await findWorkflow(db, named.name, named.version);
  return table !== undefined && ('hash' in named ? isPublished(table, named) : isAsNamed(table));
}

/** Replays every chain, checks that what its entries name is still there, and gives the number of entries. */
async function checkChains(db: Db, keys: VerificationKeys, problems: Findings): Promise<number> {
  const report = ({ seq, chain, position }: Omit<BodyReference, 'body'>, message: string) =>
    problems.add({ seq, chain, position, message });
  let current: { chain: string; replay: ChainReplay } | undefined;
  let entries = 0;
  for await (const links of scanLinks(db)) {
    const references: BodyReference[] = [];
    for await (const link of inTimeSlices(links)) {
      if (current?.chain !== link.chain) {
        current?.replay.finish();
        current = { chain: link.chain, replay: new ChainReplay(keys, report) };
      }
      if (link.lacksItem) report(link, 'The item that it created is gone.');
      const details = current.replay.take(link);
      if (!details) continue;
      references.push(...referencesIn(link, details));
      const table = publicationIn(link, details) ?? adhocTableIn(link, details);
      if (table && !(await isIntact(db, table)))
        report(link, `Its table ${workflowKey(table)} was changed or removed.`);
    }
    for (const reference of await findMissingBodies(db, references))
      report(reference, `Its body ${reference.body} is gone.`);
    entries += links.length;
  }
  current?.replay.finish();

  const position = await brokenSiteChainLength(db);

  if (position !== undefined) problems.add({ chain: ADMINISTRATION_CHAIN, position, message: WRONG_END });
  return entries;
}

/** Details that cannot be read are reported when their chain is checked. Here they simply match nothing. */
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

function faultIn({ doc, state, textHash, to, result, details }: ScannedItem, choices: RecordedChoices) {
  const isAsRecorded = !tookPlace(result) || to === (doc?.deleted ? null : state);
  if (!isAsRecorded || state !== doc?.state) return "The item's state is not what this entry, its last, records.";
  if (textHash !== doc?.textHash) return "The item's text is not what this entry, its last, records.";
  return faultInItem(doc, detailsIn(details), choices);
}

/** Checks that every item is as the end of its chain says. */
async function checkItems(db: Db, problems: Findings): Promise<void> {
  for await (const items of scanItems(db)) {
    for (const item of items) {
      const { id: chain, seq, position, hash, endLength, endHash } = item;
      if (seq === null || position !== endLength || hash !== endHash) {
        problems.add({ chain, position: endLength, message: WRONG_END });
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
async function checkBodies(db: Db, problems: Findings): Promise<void> {
  for await (const bodies of scanBodies(db)) {
    for (const { hash, bytes } of bodies) {
      if (bytes ? sha256(bytes) === hash : await isIntactInPieces(db, hash)) continue;
      problems.add({ chain: await itemWithBody(db, hash), message: `The body ${hash} was changed.` });
    }
  }
}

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
    const change = seqOf.has(hash) ? `moved to seq ${seqOf.get(hash)}` : found.has(seq) ? 'rewritten' : 'removed';
    yield { seq, message: `It was ${change} after it was sealed.` };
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
  const message = `The checkpoint's list of entries was changed${entries}.`;
  problems.add({ seq: after + 1, checkpoint: number, message });
}

/** Checks every checkpoint against the one before and against its entries, and gives the last. */
async function checkSeals(db: Db, key: KeyObject, problems: Findings, warnings: Findings) {
  let last: Checkpoint | undefined;
  for await (const page of scanCheckpoints(db)) {
    const linked = page.map((checkpoint, index) => follows(checkpoint, page[index - 1] ?? last));
    // Checking a signature costs as much as checking ten entries. If the hashes link up, the last signature vouches for
    // all.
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
async function checkAnchor(db: Db, anchor: Checkpoint, last: Checkpoint | undefined, problems: Findings) {
  const { number, at, through } = anchor;
  const stored = await findCheckpoint(db, number);
  if (stored && checkpointHash(stored) === checkpointHash(anchor)) return;
  const known = `On ${at} it was sealed through seq ${through}`;
  if (stored) {
    const message = `The trail was sealed again. ${known}, by another checkpoint of this number.`;
    return problems.add({ checkpoint: number, message });
  }
  const seq = Math.min(last?.through ?? 0, anchor.after) + 1;
  problems.add({ seq, checkpoint: number, message: `The trail was cut off. ${known}.` });
}
