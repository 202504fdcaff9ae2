import { setTimeout as sleep } from 'node:timers/promises';
import { isBehind, type EventFilter, type Position } from '../model/observer.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import { BackgroundJob } from '../runtime/background-job.ts';
import type { Log } from '../runtime/log.ts';
import type { Sinks } from '../sinks/sinks.ts';
import { Feed, visibleTo, type FeedEntry } from './feed.ts';
import { queueCalls, type SubscriptionParts } from './subscriptions.ts';

interface ObserverParts extends SubscriptionParts {
  log: Log;
  sinks: Sinks;
}

/** This is well within the minute after which proxies drop a silent connection. */
const HEARTBEAT_MS = 15_000;
/**
 * Checking a session costs a query, so the result is reused for this long. That delays only noticing its expiry: any
 * other end is a change to the site, which is seen at once.
 */
const RECHECK_SESSION_MS = 1000;

interface Listener {
  actor: Actor;
  /** Returns who the listener is now, and throws once their credential is no longer valid. */
  identify(): Promise<Actor>;
  filter: EventFilter;
  /** Where to start. Without it, the stream has only events from now on. */
  after?: Position;
}

/** A batch with no entries is a heartbeat. */
export interface StreamBatch {
  entries: FeedEntry[];
  end: Position;
}

/** One listener's stream of events. */
export class EventStream {
  readonly email: string;
  readonly start: Position;
  readonly #parts: ObserverParts;
  readonly #feed: Feed;
  readonly #listener: Listener;
  readonly #ending = new AbortController();
  #identity: { actor: Actor; version: number; at: number } | undefined;
  #isHeartbeatDue = false;
  #wake = () => {};

  constructor(parts: ObserverParts, feed: Feed, listener: Listener) {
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

  /** Each batch is read only when it is asked for, so a slow listener uses no extra memory. */
  async *batches(): AsyncGenerator<StreamBatch, void> {
    const wake = () => this.#wake();
    const heartbeat = setInterval(() => {
      this.#isHeartbeatDue = true;
      wake();
    }, HEARTBEAT_MS);
    this.#feed.on('moved', wake);
    try {
      for (let end = this.start; await this.#waitForWork(end);) {
        const page = isBehind(end, this.#feed.head) ? await this.#feed.after(end) : { entries: [], end };
        const entries = visibleTo(await this.#actor(), this.#parts.registry.folders(), this.#listener.filter, page);
        end = page.end;
        if (entries.length === 0 && !this.#isHeartbeatDue) continue;
        this.#isHeartbeatDue = false;
        yield { entries, end };
      }
    } finally {
      clearInterval(heartbeat);
      this.#feed.off('moved', wake);
    }
  }

  /** Waits for events or a heartbeat. Returns false once the stream has ended. */
  async #waitForWork(position: Position): Promise<boolean> {
    while (!this.ended.aborted && !this.#isHeartbeatDue && !isBehind(position, this.#feed.head)) {
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    return !this.ended.aborted;
  }

  async #actor(): Promise<Actor> {
    const [{ version }, at] = [this.#parts.registry, this.#parts.clock()];
    if (this.#identity?.version !== version || at - this.#identity.at >= RECHECK_SESSION_MS) {
      this.#identity = { actor: await this.#listener.identify(), version, at };
    }
    return this.#identity.actor;
  }
}

/** How soon streams learn of what another node commits. This node's own commits wake them at once. */
const POLL_MS = 200;
/** The least time between two reads of the feed, so that a busy server writes to each stream in batches. */
const MIN_INTERVAL_MS = 25;
const MAX_STREAMS_PER_USER = 20;

/** Tells event streams and subscribed webhooks about changes to items, and about mail that was sent or failed. */
export class Observers {
  readonly #parts: ObserverParts;
  readonly #feed: Feed;
  /** This job runs only while there are streams, whatever duties the node has. */
  readonly #polling: BackgroundJob;
  readonly #streams = new Set<EventStream>();
  readonly #wake = () => void this.#polling.wake();
  #isClosed = false;

  constructor(parts: ObserverParts) {
    this.#parts = parts;
    this.#feed = new Feed(parts);
    this.#polling = new BackgroundJob('streaming', POLL_MS, parts.log, async () => {
      await this.#feed.refresh();
      return sleep(MIN_INTERVAL_MS, false);
    });
  }

  /** Queues the calls of subscribed webhooks, and returns whether there was anything to do. */
  work(): Promise<boolean> {
    return queueCalls(this.#parts, this.#feed);
  }

  /** The caller must end the stream. */
  async open(listener: Listener): Promise<EventStream> {
    await this.#feed.refresh();
    if (this.#isClosed) throw new Refusal('unavailable', 'The server is stopping.');
    const { email } = listener.actor;
    if ([...this.#streams].filter((stream) => stream.email === email).length >= MAX_STREAMS_PER_USER) {
      throw new Refusal('overloaded', `You have ${MAX_STREAMS_PER_USER} event streams open. Close one first.`);
    }
    const stream = new EventStream(this.#parts, this.#feed, listener);
    stream.ended.addEventListener('abort', () => this.#remove(stream));
    if (this.#streams.add(stream).size === 1) {
      this.#parts.sinks.on('committed', this.#wake);
      this.#polling.start();
    }
    return stream;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const stream of this.#streams) stream.end();
    await this.#polling.stop();
  }

  #remove(stream: EventStream): void {
    this.#streams.delete(stream);
    if (this.#streams.size > 0) return;
    this.#parts.sinks.off('committed', this.#wake);
    void this.#polling.stop();
  }
}
