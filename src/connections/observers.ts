import { setTimeout as sleep } from 'node:timers/promises';
import type { MailParts } from '../mail/parts.ts';
import { Refusal } from '../model/problem.ts';
import { BackgroundJob } from '../runtime/background-job.ts';
import { Feed } from './feed.ts';
import { Stream, type Listener } from './stream.ts';
import { queueCalls } from './subscriptions.ts';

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
