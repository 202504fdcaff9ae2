import { readJson } from './json-text.ts';
import type { Base, Draft } from './shelf.ts';

const MAX_UNDOS = 200;
const PAUSE_MS = 1500;

export interface Moment {
  past: Draft[];
  draft: Draft;
  future: Draft[];
  /** It would survive a reload. */
  isKept: boolean;
}

/** The one draft that all views edit, with one line of undo for them all. */
export class DraftHistory {
  #now: Moment;
  #typing: { place?: string; at: number } = { at: 0 };
  readonly #keep: (draft: Draft) => boolean;
  readonly #listeners = new Set<() => void>();

  constructor(draft: Draft, keep: (draft: Draft) => boolean) {
    this.#now = { past: [], draft, future: [], isKept: true };
    this.#keep = keep;
  }

  now = (): Moment => this.#now;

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
    const goesOn = place !== undefined && place === this.#typing.place && at - this.#typing.at < PAUSE_MS;
    this.#go(goesOn ? past : [...past.slice(-MAX_UNDOS), draft], next, []);
    this.#typing = { place, at };
  }

  undo = (): void => {
    const { past, draft, future } = this.#now;
    if (past.length) this.#go(past.slice(0, -1), past.at(-1)!, [draft, ...future]);
  };

  redo = (): void => {
    const { past, draft, future } = this.#now;
    if (future.length) this.#go([...past, draft], future[0]!, future.slice(1));
  };

  /** Once a draft is published, to undo is to change the new version. */
  rebase(base: Base): void {
    const { past, draft, future } = this.#now;
    const rebased = (one: Draft) => ({ ...one, base });
    this.#go(past.map(rebased), { ...rebased(draft), spare: [] }, future.map(rebased));
  }

  /** Takes up a draft from elsewhere, and stores nothing. */
  adopt(draft: Draft): void {
    this.#show({ past: [], draft, future: [], isKept: true });
  }

  #go(past: Draft[], draft: Draft, future: Draft[]): void {
    this.#show({ past, draft, future, isKept: this.#keep(draft) });
  }

  #show(moment: Moment): void {
    this.#now = moment;
    this.#typing = { at: 0 };
    for (const listener of this.#listeners) listener();
  }
}
