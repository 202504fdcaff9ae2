import { LRUCache } from 'lru-cache';
import type { Arrival } from '../../model/message.ts';
import { transferablesOf } from '../../runtime/bytes.ts';
import { BRIEF_IDLE_MS, KillableWorker } from '../../runtime/killable-worker.ts';
import { modulePath } from '../../runtime/package.ts';
import { KeyedMutex } from '../../runtime/concurrency.ts';
import type { Outline } from '../mime/outline.ts';
import type { Circumstances, ReadMail } from './read.ts';
import type { SenderPolicy } from './senders/policy.ts';

/** The time that one message may take. */
export interface Patience {
  baseMs: number;
  msPerMb: number;
}

export interface ParserSettings {
  secret: string;
  policy: SenderPolicy;
}

type Task =
  | { kind: 'read'; circumstances: Circumstances[] }
  | { kind: 'mainHeaders'; arrival: Arrival }
  | { kind: 'outline' }
  | { kind: 'bareOutline' }
  | { kind: 'ids' };

export type Job = Task & { raws: Uint8Array[]; patience: Patience };

/** Each kind of job gives one of these. */
export interface Result {
  mails?: ReadMail[];
  outline?: Outline;
  ids?: string[];
}

/** Gives a message's bytes, each time afresh: a large pile moves to the thread, and ends there. */
export type Loader = () => Promise<Buffer>;

type Lane = 'quick' | 'slow' | 'viewing';

/** Honest mail takes a tenth of the quick lane's time, or less. */
const PATIENCE: Record<Lane, Patience> = {
  quick: { baseMs: 2000, msPerMb: 200 },
  slow: { baseMs: 10_000, msPerMb: 1000 },
  viewing: { baseMs: 5000, msPerMb: 500 },
};

const MAX_OUTLINE_CHARACTERS = 8 * 2 ** 20;

/** Reads strangers' mail in threads that can be killed. Each lane has its own, which starts on first use. */
export class Parser {
  readonly #threads: Record<Lane, KillableWorker<Job, Result>>;
  readonly #patience: Record<Lane, Patience>;
  readonly #mutex = new KeyedMutex();
  readonly #outlines = new LRUCache<string, Outline>({
    maxSize: MAX_OUTLINE_CHARACTERS,
    sizeCalculation: (outline) => JSON.stringify(outline).length,
  });

  constructor(settings: ParserSettings, patience = PATIENCE) {
    const file = modulePath(import.meta, './parser-worker');
    const thread = (idleMs?: number) =>
      new KillableWorker<Job, Result>(
        file,
        settings,
        { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 12 },
        idleMs,
      );
    this.#threads = { quick: thread(), slow: thread(BRIEF_IDLE_MS), viewing: thread(BRIEF_IDLE_MS) };
    this.#patience = patience;
  }

  /** An `Overrun` has the index of the message as its step, if one message is known to be the cause. */
  async read(raws: Buffer[], circumstances: Circumstances[]): Promise<ReadMail[]> {
    return (await this.#call('quick', { kind: 'read', circumstances }, raws)).mails as ReadMail[];
  }

  /** With more time. Failing that, it reads the main headers, and flags the message. */
  async readSlowly(load: Loader, circumstances: Circumstances): Promise<ReadMail> {
    const best: Task = { kind: 'read', circumstances: [circumstances] };
    const { mails } = await this.#either('slow', load, best, { kind: 'mainHeaders', arrival: circumstances.arrival });
    return mails?.[0] as ReadMail;
  }

  /** Of a message that cannot be taken apart, only the main headers. It is kept for a while under `key`. */
  async outline(key: string, load: Loader): Promise<Outline> {
    // One at a time, so that only one message is in memory, and a page's images find the outline made.
    const make = async () =>
      this.#outlines.get(key) ??
      ((await this.#either('viewing', load, { kind: 'outline' }, { kind: 'bareOutline' })).outline as Outline);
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

  #call(lane: Lane, task: Task, raws: Buffer[]): Promise<Result> {
    return this.#threads[lane].call(
      { ...task, raws, patience: this.#patience[lane] },
      undefined,
      transferablesOf(raws),
    );
  }

  /** A failure to load is no fault of the message, and leads to no second best. */
  async #either(lane: Lane, load: Loader, best: Task, secondBest: Task): Promise<Result> {
    const raw = await load();
    return this.#call(lane, best, [raw]).catch(async () => this.#call(lane, secondBest, [await load()]));
  }
}
