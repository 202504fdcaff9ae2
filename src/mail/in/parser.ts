import { LRUCache } from 'lru-cache';
import type { Arrival } from '../../model/message.ts';
import { transferablesOf } from '../../runtime/bytes.ts';
import { KeyedMutex } from '../../runtime/concurrency.ts';
import { BRIEF_IDLE_MS, KillableWorker } from '../../runtime/killable-worker.ts';
import { modulePath } from '../../runtime/package.ts';
import type { Outline } from '../mime/outline.ts';
import type { ReadContext, ReadMail } from './read.ts';
import type { SenderPolicy } from './senders/policy.ts';

/** The time that one message may take. */
export interface TimeLimit {
  baseMs: number;
  msPerMb: number;
}

export interface ParserSettings {
  secret: string;
  policy: SenderPolicy;
}

type Task =
  | { kind: 'read'; contexts: ReadContext[] }
  | { kind: 'mainHeaders'; arrival: Arrival }
  | { kind: 'outline' }
  | { kind: 'bareOutline' }
  | { kind: 'ids' };

export type ParserJob = Task & { raws: Uint8Array[]; timeLimit: TimeLimit };

/** Each kind of job gives one of these. */
export interface ParserResult {
  mails?: ReadMail[];
  outline?: Outline;
  ids?: string[];
}

/** Loads a message's bytes. Each try needs its own, since a large buffer moves to the thread and is freed there. */
type Loader = () => Promise<Buffer>;

type Thread = 'quick' | 'slow' | 'viewing';

/** Ordinary mail takes at most a tenth of the quick thread's limit. */
const TIME_LIMITS: Record<Thread, TimeLimit> = {
  quick: { baseMs: 2000, msPerMb: 200 },
  slow: { baseMs: 10_000, msPerMb: 1000 },
  viewing: { baseMs: 5000, msPerMb: 500 },
};

const MAX_OUTLINE_CHARACTERS = 8 * 2 ** 20;

/** Parses strangers' mail in threads that can be killed. Each thread starts on first use. */
export class Parser {
  readonly #threads: Record<Thread, KillableWorker<ParserJob, ParserResult>>;
  readonly #timeLimits: Record<Thread, TimeLimit>;
  readonly #mutex = new KeyedMutex();
  readonly #outlines = new LRUCache<string, Outline>({
    maxSize: MAX_OUTLINE_CHARACTERS,
    sizeCalculation: (outline) => JSON.stringify(outline).length,
  });

  constructor(settings: ParserSettings, timeLimits = TIME_LIMITS) {
    const file = modulePath(import.meta, './parser-worker');
    const heap = { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 12 };
    const thread = (idleMs?: number) => new KillableWorker<ParserJob, ParserResult>(file, settings, heap, idleMs);
    this.#threads = { quick: thread(), slow: thread(BRIEF_IDLE_MS), viewing: thread(BRIEF_IDLE_MS) };
    this.#timeLimits = timeLimits;
  }

  /** If one message is known to have taken too long, the `WorkerKilled` error has its index as the step. */
  async read(raws: Buffer[], contexts: ReadContext[]): Promise<ReadMail[]> {
    return (await this.#call('quick', { kind: 'read', contexts }, raws)).mails as ReadMail[];
  }

  /** Reads a message with more time. If that fails too, it reads only the main headers, and flags the message. */
  async readSlowly(load: Loader, context: ReadContext): Promise<ReadMail> {
    const fallback: Task = { kind: 'mainHeaders', arrival: context.arrival };
    const { mails } = await this.#callWithFallback('slow', load, { kind: 'read', contexts: [context] }, fallback);
    return mails?.[0] as ReadMail;
  }

  /** The outline, which is cached under `key`. A message that cannot be taken apart gives only its main headers. */
  async outline(key: string, load: Loader): Promise<Outline> {
    // Outlines are made one at a time, so that only one message is in memory, and a page's images share one outline.
    const make = async () =>
      this.#outlines.get(key) ??
      ((await this.#callWithFallback('viewing', load, { kind: 'outline' }, { kind: 'bareOutline' }))
        .outline as Outline);
    const kept = (outline: Outline) => (this.#outlines.set(key, outline), outline);
    return this.#outlines.get(key) ?? this.#mutex.run('viewing', () => make().then(kept));
  }

  /** The outgoing mail whose tokens a message may hold, under any encoding. Undefined if it cannot be read. */
  async idsIn(raw: Buffer): Promise<string[] | undefined> {
    return (await this.#call('viewing', { kind: 'ids' }, [raw]).catch(() => undefined))?.ids;
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#threads).map((thread) => thread.close()));
  }

  #call(thread: Thread, task: Task, raws: Buffer[]): Promise<ParserResult> {
    const job = { ...task, raws, timeLimit: this.#timeLimits[thread] };
    return this.#threads[thread].call(job, undefined, transferablesOf(raws));
  }

  /** A failure to load is no fault of the message, so it is thrown and does not lead to the fallback. */
  async #callWithFallback(thread: Thread, load: Loader, best: Task, fallback: Task): Promise<ParserResult> {
    const raw = await load();
    return this.#call(thread, best, [raw]).catch(async () => this.#call(thread, fallback, [await load()]));
  }
}
