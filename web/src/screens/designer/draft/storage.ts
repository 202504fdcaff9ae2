/** The published version that a draft is based on, or version 0 for a new table. */
export interface Base {
  version: number;
  text: string;
}

/** Drafts are kept in local storage under these keys, so renaming one would break the drafts that people have. */
export interface Draft {
  base: Base;
  text: string;
  /** The last text that was valid JSON. The diagram and the rows show it while `text` is invalid. */
  readable: string;
  /** States that have been added in the diagram, and that no row names yet. */
  spare: string[];
}

export const draftOf = (text: string, base: Base): Draft => ({ base, text, readable: text, spare: [] });

export const isChanged = ({ text, base, spare }: Draft): boolean => text !== base.text || spare.length > 0;

/** One person's unpublished drafts, in this browser. */
export function draftStorageOf(email: string) {
  const prefix = `buckslip.draft.${email}/`;
  return {
    keyOf: (name: string) => prefix + name,
    names: () => Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : [])),
    read: (name: string) => JSON.parse(localStorage.getItem(prefix + name) ?? 'null') as Draft | null,
    /** Saves or removes a draft. Returns false if local storage is full. */
    save(name: string, draft: Draft | null): boolean {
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
