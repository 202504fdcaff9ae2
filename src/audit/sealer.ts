import {
  createHmac,
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  hkdfSync,
  sign,
  verify,
  type KeyObject,
} from 'node:crypto';
import type { Checkpoint, Link } from '../model/audit.ts';
import { Refusal } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { sha256 } from '../runtime/crypto.ts';
import {
  addCheckpoint,
  findCheckpoint,
  latestCheckpoint,
  leavesToSeal,
  newestSeq,
  settledSeq,
} from '../store/audit/entries.ts';
import type { Db } from '../store/sql.ts';

// These statements are all that the server's key signs. Each begins with its kind, so that none can pass for another.

function checkpointStatement(checkpoint: Omit<Checkpoint, 'signature'>): string {
  const { number, at, after, through, entries, root, previous } = checkpoint;
  return JSON.stringify(['buckslip-checkpoint-1', number, at, after, through, entries, root, previous]);
}

export const erasureStatement = ({ chain, at, actor }: Pick<Link, 'chain' | 'at' | 'actor'>, previous: string | null) =>
  JSON.stringify(['buckslip-erasure-1', chain, previous, at, actor]);

export const RECEIPT_FORMAT = 'buckslip-receipt-1';

export const receiptStatement = (hashOfJson: string): string => JSON.stringify([RECEIPT_FORMAT, hashOfJson]);

/** A signature has one spelling, in lower-case hex. */
export const isSigned = (statement: string, signature: string | undefined, key: KeyObject): boolean =>
  signature !== undefined &&
  /^[0-9a-f]{128}$/.test(signature) &&
  verify(null, Buffer.from(statement), key, Buffer.from(signature, 'hex'));

export const isGenuine = (checkpoint: Checkpoint, key: KeyObject): boolean =>
  isSigned(checkpointStatement(checkpoint), checkpoint.signature, key);

/** It covers the signature too, so a genuine checkpoint vouches for every byte of those before it. */
export const checkpointHash = (checkpoint: Checkpoint): string =>
  sha256(checkpointStatement(checkpoint) + checkpoint.signature);

// The tree has the shape of RFC 9162 §2.1.1. A leaf holds a space and a pair of hashes does not, so neither can pass
// for the other.

export const leafOf = ({ seq, hash }: { seq: number; hash: string }): string => `${seq} ${hash}`;

/** One step from a leaf towards the root: the hash that stands beside it. */
export type MerkleStep = { left: string } | { right: string };

function levelAbove(level: string[]): string[] {
  const above: string[] = [];
  for (let index = 0; index < level.length; index += 2) {
    const [left = '', right] = [level[index], level[index + 1]];
    above.push(right === undefined ? left : sha256(left + right));
  }
  return above;
}

export class MerkleTree {
  readonly #levels: string[][];

  constructor(leaves: string[]) {
    let level = leaves.map((leaf) => sha256(leaf));
    this.#levels = [level];
    while (level.length > 1) this.#levels.push((level = levelAbove(level)));
  }

  get root(): string {
    return this.#levels.at(-1)?.[0] ?? '';
  }

  /** Shows that a leaf is in the tree, and nothing of the others but hashes. */
  pathFrom(index: number): MerkleStep[] {
    return this.#levels.flatMap((level, height): MerkleStep[] => {
      const place = index >> height;
      const beside = level[place ^ 1];
      if (beside === undefined) return [];
      return [place % 2 ? { left: beside } : { right: beside }];
    });
  }
}

export const rootFromPath = (leaf: string, path: MerkleStep[]): string =>
  path.reduce((hash, step) => sha256('left' in step ? step.left + hash : hash + step.right), sha256(leaf));

/** RFC 8410 §7: what stands before the 32 bytes of an Ed25519 private key in PKCS #8. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** The most entries under one checkpoint. Building their tree takes a few milliseconds. */
const MAX_ENTRIES = 2000;

type SealerParts = { db: Db; clock: Clock };

/** Signs with keys that come from the server's secret, and so are not in the database. */
export class Sealer {
  readonly #key: KeyObject;
  readonly #macKey: KeyObject;
  readonly publicKey: KeyObject;
  #lastSeen: Checkpoint | undefined;

  constructor(secret: string) {
    const seed = Buffer.from(hkdfSync('sha256', secret, '', 'buckslip audit seal', 32));
    this.#key = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: 'der', type: 'pkcs8' });
    this.publicKey = createPublicKey(this.#key);
    this.#macKey = createSecretKey(Buffer.from(hkdfSync('sha256', secret, '', 'buckslip audit entry', 32)));
  }

  /** The newest checkpoint that this node has seen. Nobody can take it back by writing to the database. */
  get lastSeen(): Checkpoint | undefined {
    return this.#lastSeen;
  }

  sign(statement: string): string {
    return sign(null, Buffer.from(statement), this.#key).toString('hex');
  }

  /** Each entry gets a MAC and not a signature, which would take longer than all the rest of an event. */
  mac(text: string): string {
    return createHmac('sha256', this.#macKey).update(text).digest('hex');
  }

  /** Makes one checkpoint if anything is new, and says whether a backlog is left. */
  async seal(parts: SealerParts): Promise<boolean> {
    if ((await newestSeq(parts.db)) === this.#lastSeen?.through) return false;
    return this.#extend(parts, await settledSeq(parts.db));
  }

  /** Seals all that has been committed so far, and gives the newest checkpoint. */
  async catchUp(parts: SealerParts): Promise<Checkpoint | undefined> {
    const settled = await settledSeq(parts.db);
    while (await this.#extend(parts, settled));
    return this.#lastSeen;
  }

  /**
   * Returns whether entries up to `settled` may be left. Nodes need no lock, since only one of them can insert each
   * number.
   */
  async #extend({ db, clock }: SealerParts, settled: number): Promise<boolean> {
    const last = await this.#latest(db);
    const after = last?.through ?? 0;
    const found = await leavesToSeal(db, after, settled, MAX_ENTRIES);
    if (!found) return false;
    const leaves = found.leaves.split('\n');
    const unsigned = {
      number: (last?.number ?? 0) + 1,
      at: new Date(clock()).toISOString(),
      after,
      through: found.through,
      entries: leaves.length,
      root: new MerkleTree(leaves).root,
      previous: last ? checkpointHash(last) : null,
    };
    const checkpoint = { ...unsigned, signature: this.sign(checkpointStatement(unsigned)) };
    if (await addCheckpoint(db, { ...checkpoint, leaves: found.leaves })) this.#remember(checkpoint);
    return (this.#lastSeen?.through ?? 0) < settled;
  }

  /** Refuses a forged or replaced checkpoint, because to build on it would be to vouch for the forgery. */
  async #latest(db: Db): Promise<Checkpoint | undefined> {
    const known = this.#lastSeen;
    const latest = await latestCheckpoint(db);
    const stop = (why: string) => new Refusal('conflict', `Sealing has stopped: ${why}. Run "buckslip audit verify".`);
    if (known) {
      const stored = latest?.number === known.number ? latest : await findCheckpoint(db, known.number);
      if (!stored || checkpointHash(stored) !== checkpointHash(known)) {
        throw stop(`checkpoint ${known.number} has been removed or replaced`);
      }
    }
    if (latest && latest.number !== known?.number) {
      if (!isGenuine(latest, this.publicKey)) throw stop(`checkpoint ${latest.number} is not signed by this server`);
      this.#remember(latest);
    }
    return latest;
  }

  #remember(checkpoint: Checkpoint): void {
    if (checkpoint.number > (this.#lastSeen?.number ?? 0)) this.#lastSeen = checkpoint;
  }
}
