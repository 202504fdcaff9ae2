import { MAC_PREFIX, type ChainEnd, type Details, type Entry, type Link } from '../model/audit.ts';
import { sameJson } from '../model/json.ts';
import { ADHOC_PREFIX, type Published, type WorkflowRef } from '../model/table.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { Sealer } from './sealer.ts';

export const EMPTY_CHAIN: ChainEnd = { length: 0, hash: null };

type Columns = Omit<Link, 'hash' | 'details' | 'detailsHash'>;

function columnsOf(link: Columns, previous: string | null): unknown[] {
  const { chain, position, at, itemId, folder, event, actor, row, from, to, result } = link;
  return [previous, chain, position, at, itemId, folder, event, actor, row, from, to, result];
}

/** An entry's hash covers the hash of the entry before it, every column, and the hash of its details. */
export const hashOf = (link: Omit<Link, 'hash' | 'details'>, previous: string | null): string =>
  sha256(JSON.stringify([...columnsOf(link, previous), link.detailsHash]));

/**
 * Anyone can work out an entry's hash, but only a node can work out its MAC. That goes first in the details, so it is
 * sealed with them and cannot be taken off. `members` is the rest of their JSON.
 */
const detailsWithMac = (link: Columns, previous: string | null, members: string, sealer: Sealer): string =>
  `${MAC_PREFIX}${sealer.mac(JSON.stringify(columnsOf(link, previous)) + members)}",${members}`;

/** The entries that release 0.1 wrote have no MAC. */
export const hasMac = ({ details }: Link): boolean => details?.startsWith(MAC_PREFIX) ?? false;

export function hasGenuineMac(link: Link, previous: string | null, sealer: Sealer): boolean {
  const members = link.details?.slice(link.details.indexOf(',') + 1) ?? '';
  return link.details === detailsWithMac(link, previous, members, sealer);
}

/** The salt keeps details that are short enough to guess from being found by their hash. */
export function linkTo(chain: string, end: ChainEnd, entry: Entry, salt: string, sealer: Sealer): Link {
  const link = { ...entry, chain, position: end.length + 1, details: '', detailsHash: '', hash: '' };
  link.details = detailsWithMac(link, end.hash, JSON.stringify({ salt, ...entry.details }).slice(1), sealer);
  link.detailsHash = sha256(link.details);
  link.hash = hashOf(link, end.hash);
  return link;
}

export const endOf = ({ position, hash }: Link): ChainEnd => ({ length: position, hash });

/** What the trail says of one version of a table. */
export type TablePublication = WorkflowRef & { hash: string; uses: { hash: string }[]; publishedBy: string | null };

export function publicationIn(
  { itemId, event, actor }: Link,
  { subject, value }: Details,
): TablePublication | undefined {
  if (itemId !== null || event !== 'workflow' || subject === undefined) return undefined;
  const { version, hash, uses } = value as TablePublication;
  return { name: subject, version, hash, uses, publishedBy: actor };
}

export function isPublished(
  { name, version, source, uses, publishedBy }: Published,
  publication: TablePublication,
): boolean {
  const scripts = uses.map(({ source: script, ...facts }) => ({ ...facts, hash: sha256(script) }));
  return sameJson({ name, version, hash: sha256(JSON.stringify(source)), uses: scripts, publishedBy }, publication);
}

/** A table that came with an item has no publication: its name is its hash. */
export const isAsNamed = ({ name, source, uses, publishedBy }: Published): boolean =>
  uses.length === 0 && name === ADHOC_PREFIX + sha256(JSON.stringify([publishedBy, source]));
