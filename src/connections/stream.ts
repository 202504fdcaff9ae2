import type { MailParts } from '../mail/parts.ts';
import { isBehind, type EventFilter, type Position } from '../model/observer.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import type { Feed } from './feed.ts';
import { heardBy, type Occurrence } from './stretch.ts';

/** Well within the minute after which proxies drop a silent connection. */
const HEARTBEAT_MS = 15_000;
/** A session costs a query to check. Unless it expires, it ends only by a change to the site, which is seen at once. */
const TRUSTED_MS = 1000;

export interface Listener {
  actor: Actor;
  /** Who the listener is now. It throws once their credential is no good. */
  identify(): Promise<Actor>;
  filter: EventFilter;
  /** Default: the present. */
  after?: Position;
}

/** With nothing heard, it is a heartbeat. */
export interface Batch {
  heard: Occurrence[];
  end: Position;
}

/** One listener's way through the feed. */
export class Stream {
  readonly email: string;
  readonly start: Position;
  readonly #parts: MailParts;
  readonly #feed: Feed;
  readonly #listener: Listener;
  readonly #ending = new AbortController();
  #known: { actor: Actor; version: number; at: number } | undefined;
  #isBeatDue = false;
  #wake = () => {};

  constructor(parts: MailParts, feed: Feed, listener: Listener) {
    this.email = listener.actor.email;
    this.start = listener.after ?? feed.head;
    this.#parts = parts;
    this.#feed = feed;
    this.#listener = listener;
    if (isBehind(feed.head, this.start)) {
      throw new Refusal('bad_request', 'No event has had that id yet. Start again without it.');
    }
  }

  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  end(): void {
    this.#ending.abort();
    this.#wake();
  }

  /** The next is read only when it is asked for. */
  async *batches(): AsyncGenerator<Batch, void> {
    const wake = () => this.#wake();
    const heartbeat = setInterval(() => {
      this.#isBeatDue = true;
      wake();
    }, HEARTBEAT_MS);
    this.#feed.on('moved', wake);
    try {
      for (let end = this.start; await this.#somethingAfter(end);) {
        const stretch = isBehind(end, this.#feed.head) ? await this.#feed.after(end) : { occurrences: [], end };
        const heard = heardBy(await this.#actor(), this.#parts.registry.folders(), this.#listener.filter, stretch);
        end = stretch.end;
        if (heard.length === 0 && !this.#isBeatDue) continue;
        this.#isBeatDue = false;
        yield { heard, end };
      }
    } finally {
      clearInterval(heartbeat);
      this.#feed.off('moved', wake);
    }
  }

  /** Waits for events or a heartbeat. It gives false once the stream has ended. */
  async #somethingAfter(position: Position): Promise<boolean> {
    while (!this.ended.aborted && !this.#isBeatDue && !isBehind(position, this.#feed.head)) {
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    return !this.ended.aborted;
  }

  async #actor(): Promise<Actor> {
    const [{ version }, at] = [this.#parts.registry, this.#parts.clock()];
    if (this.#known?.version !== version || at - this.#known.at >= TRUSTED_MS) {
      this.#known = { actor: await this.#listener.identify(), version, at };
    }
    return this.#known.actor;
  }
}
