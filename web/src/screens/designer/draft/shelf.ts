/** The published version that a draft began from. Version 0 is none. */
export interface Base {
  version: number;
  text: string;
}

export interface Draft {
  base: Base;
  text: string;
  /** The latest text that was JSON, which the diagram and the rows show while this one is not. */
  readable: string;
  /** States that no row names yet. */
  spare: string[];
}

export const draftOf = (text: string, base: Base): Draft => ({ base, text, readable: text, spare: [] });

export const isChanged = ({ text, base, spare }: Draft): boolean => text !== base.text || spare.length > 0;

/** One person's unpublished drafts, in this browser. */
export function shelfOf(email: string) {
  const prefix = `buckslip.draft.${email}/`;
  return {
    keyOf: (name: string) => prefix + name,
    names: () => Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : [])),
    read: (name: string) => JSON.parse(localStorage.getItem(prefix + name) ?? 'null') as Draft | null,
    /** False if the browser has no room for it. */
    keep(name: string, draft: Draft | null): boolean {
      try {
        if (draft && isChanged(draft)) localStorage.setItem(prefix + name, JSON.stringify(draft));
        else localStorage.removeItem(prefix + name);
        return true;
      } catch {
        return false;
      }
    },
  };
}
