import { readJson } from './json-text.ts';
import type { Base, Draft } from './storage.ts';

const MAX_UNDOS = 200;
const PAUSE_MS = 1500;

interface HistoryState {
  past: Draft[];
  draft: Draft;
  future: Draft[];
  /** Whether the draft is in local storage, and so would survive a reload. */
  isSaved: boolean;
}

/** The draft that all views edit, with one undo history shared between them. */
export class DraftHistory {
  #now: HistoryState;
  #typing: { place?: string; at: number } = { at: 0 };
  readonly #save: (draft: Draft) => boolean;
  readonly #listeners = new Set<() => void>();

  constructor(draft: Draft, save: (draft: Draft) => boolean) {
    this.#now = { past: [], draft, future: [], isSaved: true };
    this.#save = save;
  }

  now = (): HistoryState => this.#now;

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Changes in one `place` with no pause between them are undone together. */
  change(changes: Partial<Draft>, place?: string): void {
    const { past, draft } = this.#now;
    const next = { ...draft, ...changes };
    if (readJson(next.text).value) next.readable = next.text;
    const at = performance.now();
    const isContinued = place !== undefined && place === this.#typing.place && at - this.#typing.at < PAUSE_MS;
    this.#commit(isContinued ? past : [...past.slice(-MAX_UNDOS), draft], next, []);
    this.#typing = { place, at };
  }

  undo = (): void => {
    const { past, draft, future } = this.#now;
    if (past.length) this.#commit(past.slice(0, -1), past.at(-1)!, [draft, ...future]);
  };

  redo = (): void => {
    const { past, draft, future } = this.#now;
    if (future.length) this.#commit([...past, draft], future[0]!, future.slice(1));
  };

  /** After publishing, every undo step counts as a change to the new version. */
  rebase(base: Base): void {
    const { past, draft, future } = this.#now;
    const rebased = (one: Draft) => ({ ...one, base });
    this.#commit(past.map(rebased), { ...rebased(draft), spare: [] }, future.map(rebased));
  }

  /** Switches to a draft from elsewhere, such as another tab, without saving it. */
  adopt(draft: Draft): void {
    this.#notify({ past: [], draft, future: [], isSaved: true });
  }

  #commit(past: Draft[], draft: Draft, future: Draft[]): void {
    this.#notify({ past, draft, future, isSaved: this.#save(draft) });
  }

  #notify(state: HistoryState): void {
    this.#now = state;
    this.#typing = { at: 0 };
    for (const listener of this.#listeners) listener();
  }
}
