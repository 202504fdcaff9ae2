import { createContext, use } from 'react';
import type { Problem } from './draft/problems.ts';
import type { Published, useDraft } from './draft/use-draft.ts';

export interface Selection {
  row?: number;
  state?: string;
}

export interface Designer extends ReturnType<typeof useDraft> {
  name: string;
  /** Null until the table is first published. */
  latest: Published | null;
  /** The folders that use the table. */
  folders: string[];
  problems: Problem[];
  selection: Selection;
  select(this: void, selection: Selection): void;
  /** The place that `reveal` was last called with. Each call makes a new object, so that effects run again. */
  revealed: { path: string; message: string } | undefined;
  /** Shows a place in the table, staying in the current view if it can. */
  reveal(this: void, place: { path: string; message: string }): void;
  /** Changes the draft's text. See `DraftHistory.change` for `place`. */
  edit(this: void, change: (text: string) => string, place?: string): void;
  /** The state of the simulator's item, and the indexes of the rows that its last step fired. */
  played: { state: string | null; rows: number[] } | undefined;
}

export const DesignerContext = createContext<Designer | null>(null);

export const useDesigner = (): Designer => use(DesignerContext)!;
