import { setTimeout as sleep } from 'node:timers/promises';
import type { MailParts } from '../mail/parts.ts';
import { isBehind, type EventFilter, type Position } from '../model/observer.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import { BackgroundJob } from '../runtime/background-job.ts';
import { Feed, heardBy, type Occurrence } from './feed.ts';
import { queueCalls } from './subscriptions.ts';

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

/** How soon streams hear of what another node commits. This node's own commits wake them at once. */
const POLL_MS = 200;
/** The least time between two looks, so that a busy server writes to each stream in batches. */
const REST_MS = 25;
const MAX_STREAMS_PER_USER = 20;

/** Tells those who listen of transitions, and of mail that was sent or failed. */
export class Observers {
  readonly #parts: MailParts;
  readonly #feed: Feed;
  /** It runs only while there are streams, and whether or not this node has other duties. */
  readonly #looking: BackgroundJob;
  readonly #streams = new Set<Stream>();
  readonly #wake = () => void this.#looking.wake();
  #isClosed = false;

  constructor(parts: MailParts) {
    this.#parts = parts;
    this.#feed = new Feed(parts);
    this.#looking = new BackgroundJob('streaming', POLL_MS, parts.log, async () => {
      await this.#feed.look();
      return sleep(REST_MS, false);
    });
  }

  /** Queues the calls of observing endpoints. It says whether there was anything to do. */
  work(): Promise<boolean> {
    return queueCalls(this.#parts, this.#feed);
  }

  /** The caller must end the stream. */
  async open(listener: Listener): Promise<Stream> {
    await this.#feed.look();
    if (this.#isClosed) throw new Refusal('unavailable', 'The server is stopping.');
    const { email } = listener.actor;
    if ([...this.#streams].filter((stream) => stream.email === email).length >= MAX_STREAMS_PER_USER) {
      throw new Refusal('overloaded', `You have ${MAX_STREAMS_PER_USER} event streams open. Close one first.`);
    }
    const stream = new Stream(this.#parts, this.#feed, listener);
    stream.ended.addEventListener('abort', () => this.#remove(stream));
    if (this.#streams.add(stream).size === 1) {
      this.#parts.sinks.on('committed', this.#wake);
      this.#looking.start();
    }
    return stream;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const stream of this.#streams) stream.end();
    await this.#looking.stop();
  }

  #remove(stream: Stream): void {
    this.#streams.delete(stream);
    if (this.#streams.size > 0) return;
    this.#parts.sinks.off('committed', this.#wake);
    void this.#looking.stop();
  }
}
