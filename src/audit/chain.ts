import type { ChainEnd, Entry, Link } from '../model/audit.ts';
import { sha256 } from '../runtime/hash.ts';

export const EMPTY_CHAIN: ChainEnd = { length: 0, hash: null };

/** Covers the link before, every column, and the details by way of their own hash. */
export function hashOf(link: Omit<Link, 'hash' | 'details'>, previous: string | null): string {
  const { chain, position, at, itemId, folder, event, actor, row, from, to, result, detailsHash } = link;
  const facts = [previous, chain, position, at, itemId, folder, event, actor, row, from, to, result, detailsHash];
  return sha256(JSON.stringify(facts));
}

/** The salt keeps details that are short enough to guess from being found by their hash. */
export function linkTo(chain: string, end: ChainEnd, entry: Entry, salt: string): Link {
  const details = JSON.stringify({ salt, ...entry.details });
  const { at, itemId, folder, event, actor, row, from, to, result } = entry;
  const [position, detailsHash] = [end.length + 1, sha256(details)];
  const link = {
    chain,
    position,
    at,
    itemId,
    folder,
    event,
    actor,
    row,
    from,
    to,
    result,
    details,
    detailsHash,
    hash: '',
  };
  link.hash = hashOf(link, end.hash);
  return link;
}

export const endOf = ({ position, hash }: Link): ChainEnd => ({ length: position, hash });

export { contentHash } from './content.ts';
