import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Office } from '../documents/office.ts';
import { Refusal } from '../model/problem.ts';
import type { Chunks } from '../runtime/bytes.ts';
import type { Clock } from '../runtime/clock.ts';
import { ConfinedProcess, type ProcessLimits } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { newestSeq, settledSeq } from '../store/audit/entries.ts';
import { readBody, streamBody } from '../store/bodies.ts';
import { withClaimed } from '../store/claims.ts';
import { extractionsIn, requeue, saveExtraction, type ExtractionSpeed } from '../store/search/files.ts';
import { indexedSeq, readChanged, writeBatch, type IndexEntry } from '../store/search/indexing.ts';
import type { Db } from '../store/sql.ts';
import { entryOf } from './entry.ts';
import type { Extracted } from './passages.ts';

interface IndexerParts {
  db: Db;
  clock: Clock;
  office: Office;
  /** Hides reply tokens, which a search must never reveal. */
  tokens: { mask(text: string): string };
}

const FILES_AT_ONCE: Record<ExtractionSpeed, number> = { quick: 16, slow: 1 };

/** A file that exceeds the quick limits is moved to the slow queue, where it delays only other large files. */
const LIMITS: Record<ExtractionSpeed, ProcessLimits> = {
  quick: { seconds: 3, megabytes: 384 },
  slow: { seconds: 60, megabytes: 1024 },
};

const UNCONFINED =
  'An xls file is not read, since this machine cannot confine LibreOffice and BUCKSLIP_LIBREOFFICE is not set.';

/** `failure` says why the file could not be read within these limits. Undefined means that the server is stopping. */
type ReadResult = Extracted | { failure: string } | undefined;

/** Extracts the text of the files in one queue, the quick or the slow. */
class Extractor {
  readonly #parts: IndexerParts;
  readonly #speed: ExtractionSpeed;
  readonly #process: ConfinedProcess<undefined, Extracted>;
  #isClosed = false;

  constructor(parts: IndexerParts, speed: ExtractionSpeed) {
    this.#parts = parts;
    this.#speed = speed;
    this.#process = new ConfinedProcess(modulePath(import.meta, './extract-worker'), LIMITS[speed]);
  }

  /**
   * Returns whether there were any files. After an error of the server's own, a file is retried when its lease ends.
   */
  async work(): Promise<boolean> {
    if (this.#isClosed) return false;
    return withClaimed(this.#parts, extractionsIn(this.#speed), FILES_AT_ONCE[this.#speed], async (jobs) => {
      const faults: unknown[] = [];
      for (const job of jobs) await this.#extract(job).catch((error: unknown) => faults.push(error));
      if (faults.length) throw faults[0];
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#process.close();
  }

  async #extract(job: { id: string; claim: string }): Promise<void> {
    const { db, office } = this.#parts;
    const isLastAttempt = this.#speed === 'slow';
    let result = await this.#read(streamBody(db, job.id));
    if (result && 'status' in result && result.needsOffice && (await office.isInstalled())) {
      if (!isLastAttempt) return requeue(db, job, 'slow');
      result = (await office.isBlocked())
        ? { ...result, reason: UNCONFINED }
        : await this.#readConverted(await readBody(db, job.id));
    }
    // The process is restarted, so that the memory left by one large file does not count against the next.
    if (isLastAttempt) this.#process.close();
    if (!result) return requeue(db, job, this.#speed);
    if ('status' in result) return saveExtraction(db, job, result, result.passages);
    return isLastAttempt
      ? saveExtraction(db, job, { status: 'unreadable', reason: result.failure }, [])
      : requeue(db, job, 'slow');
  }

  async #read(file: Chunks): Promise<ReadResult> {
    if (this.#isClosed) return undefined;
    try {
      const result = await this.#process.call(undefined, file);
      return 'fault' in result ? { failure: `${result.fault.replace(/^./, (first) => first.toUpperCase())}.` } : result;
    } catch (error) {
      if (error instanceof Refusal && error.problem.code === 'overloaded') return undefined;
      throw error;
    }
  }

  async #readConverted(bytes: Buffer): Promise<ReadResult> {
    try {
      return await this.#read([await this.#parts.office.convert({ filename: 'sheet.xls', bytes }, 'xlsx')]);
    } catch (error) {
      if (!(error instanceof Refusal) || error.problem.code !== 'refused') throw error;
      return { failure: error.message };
    }
  }
}

const MAX_ENTRIES = 2000;
/** Indexing pauses for other requests each time it has split about this many characters into words. */
const YIELD_AFTER = 30_000;

/** Follows the audit trail, and brings the search index up to date in batches. */
export class Indexer {
  readonly #parts: IndexerParts;
  readonly #extractors: Record<ExtractionSpeed, Extractor>;

  constructor(parts: IndexerParts) {
    this.#parts = parts;
    this.#extractors = { quick: new Extractor(parts, 'quick'), slow: new Extractor(parts, 'slow') };
  }

  /**
   * Indexes one batch, and returns whether more is waiting. Otherwise entries collect until the next run, since a
   * larger batch costs less for each.
   */
  async work(): Promise<boolean> {
    const { db, clock, tokens } = this.#parts;
    const after = await indexedSeq(db);
    if ((await newestSeq(db)) <= after) return false;
    const settled = await settledSeq(db);
    const { items, through } = await readChanged(db, after, Math.min(settled, after + MAX_ENTRIES));

    const entries: IndexEntry[] = [];
    let done = 0;
    for (const changed of items) {
      if (changed.doc.deleted) continue;
      const entry = entryOf(changed, (value) => tokens.mask(value));
      entries.push(entry);
      if ((done += entry.wording.length) > YIELD_AFTER) done = await yieldToEventLoop(0);
    }
    const outdated = items.filter(({ isNew }) => !isNew).map(({ doc }) => doc.id);
    await writeBatch(db, { after, through, outdated, entries, at: new Date(clock()) });
    return through < settled;
  }

  /** Extracts the text of some files, and returns whether there were any. */
  extract(speed: ExtractionSpeed): Promise<boolean> {
    return this.#extractors[speed].work();
  }

  async close(): Promise<void> {
    for (const extractor of Object.values(this.#extractors)) extractor.close();
  }
}
