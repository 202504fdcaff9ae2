import type { Details, Link } from '../model/audit.ts';
import { sameJson } from '../model/json.ts';
import { ADHOC_PREFIX, type Published, type WorkflowRef } from '../model/table.ts';
import { sha256 } from '../runtime/crypto.ts';

/** What the trail says of one version of a table. */
export type Publication = WorkflowRef & { hash: string; uses: { hash: string }[]; publishedBy: string | null };

export function publicationIn({ itemId, event, actor }: Link, { subject, value }: Details): Publication | undefined {
  if (itemId !== null || event !== 'workflow' || subject === undefined) return undefined;
  const { version, hash, uses } = value as Publication;
  return { name: subject, version, hash, uses, publishedBy: actor };
}

export function isPublished(
  { name, version, source, uses, publishedBy }: Published,
  publication: Publication,
): boolean {
  const scripts = uses.map(({ source: script, ...facts }) => ({ ...facts, hash: sha256(script) }));
  return sameJson({ name, version, hash: sha256(JSON.stringify(source)), uses: scripts, publishedBy }, publication);
}

/** A table that came with an item has no publication: its name is its hash. */
export const isAsNamed = ({ name, source, uses, publishedBy }: Published): boolean =>
  uses.length === 0 && name === ADHOC_PREFIX + sha256(JSON.stringify([publishedBy, source]));
