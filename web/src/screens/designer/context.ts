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
  /** Those that use the table. */
  folders: string[];
  problems: Problem[];
  selection: Selection;
  select(this: void, selection: Selection): void;
  /** The place that was last asked for. Each asking is a new object. */
  sought: { path: string; message: string } | undefined;
  /** Shows a place in the table, in the view that is open if that can show it. */
  seek(this: void, place: { path: string; message: string }): void;
  /** Changes the draft's text. See `DraftHistory.change` for `place`. */
  edit(this: void, change: (text: string) => string, place?: string): void;
  /** Where the simulator's item is, and the indexes of the rows that its last step fired. */
  played: { state: string | null; rows: number[] } | undefined;
}

export const DesignerContext = createContext<Designer | null>(null);

export const useDesigner = (): Designer => use(DesignerContext)!;
