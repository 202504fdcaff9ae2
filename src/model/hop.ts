import { Type, type Static } from 'typebox';

/** An item at the other end of a `moveTo` or `copyTo`. */
export const HopSchema = Type.Object({
  itemId: Type.String(),
  folder: Type.String(),
  how: Type.Enum(['move', 'copy']),
});
export type Hop = Static<typeof HopSchema>;

/** Where a routed item came from. */
export interface Provenance extends Hop {
  /** The state in which the event left the item there. */
  state: string | null;
  /** Everyone who submitted it, edited it or set it on its way. Null stands for an unverified sender. */
  hands: (string | null)[];
}

/** In `submitters` and `protect`, it admits whatever that folder's table routes. */
export const folderPrincipal = (name: string): string => `folder:${name}`;
