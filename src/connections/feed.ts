import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { MailParts } from '../mail/parts.ts';
import { furthest, isBehind, positionText, type Position } from '../model/observer.ts';
import { settledPosition } from '../store/connections/observed.ts';
import { readStretch, type Stretch } from './stretch.ts';

/**
 * A node's one reader of the record. Each observer asks for what follows its own position, so one that is slow only
 * falls behind, and nothing piles up for it. Those that keep up are all at the same position, and share one read.
 */
export class Feed extends EventEmitter<{ moved: [] }> {
  readonly #parts: MailParts;
  /** Emptied when the head moves, since only then can the readers of an item have changed. */
  readonly #stretches = new LRUCache<string, Promise<Stretch>>({ max: 8 });
  #head: Position = { audit: 0, mail: 0 };

  constructor(parts: MailParts) {
    super();
    this.#parts = parts;
    this.setMaxListeners(0);
  }

  /** Up to here, the record is known to be complete. */
  get head(): Position {
    return this.#head;
  }

  /** Brings the head up to all that was committed before this call. */
  async look(): Promise<void> {
    const settled = await settledPosition(this.#parts.db, this.#head);
    if (!isBehind(this.#head, settled)) return;
    this.#head = furthest(this.#head, settled);
    this.#stretches.clear();
    this.emit('moved');
  }

  after(position: Position): Promise<Stretch> {
    const key = positionText(position);
    const known = this.#stretches.get(key);
    if (known) return known;
    const reading = readStretch(this.#parts, position, furthest(this.#head, position));
    this.#stretches.set(key, reading);
    reading.catch(() => this.#stretches.delete(key));
    return reading;
  }
}
