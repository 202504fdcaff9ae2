import { verify, type KeyObject } from 'node:crypto';
import type { Checkpoint, Link } from '../model/audit.ts';
import { sha256 } from '../runtime/crypto.ts';

// All that the server's key signs. Each statement begins with its kind, so that none can pass for another.

export function checkpointStatement(checkpoint: Omit<Checkpoint, 'signature'>): string {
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
