import { convertersOf, NeedsMoreTime, READING_LIMITS, type Programs } from '../documents/converters.ts';
import { Refusal } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { ConfinedProcess } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { readBody, streamBody } from '../store/bodies.ts';
import { withClaimed, type Claimed } from '../store/claims.ts';
import { declarationOf, extractionsIn, requeue, saveExtraction, type ExtractionSpeed } from '../store/search/files.ts';
import type { Db } from '../store/sql.ts';
import type { TextServices } from '../documents/text.ts';
import type { Extracted } from './passages.ts';

export interface ExtractorParts extends Programs {
  db: Db;
  clock: Clock;
}

const FILES_AT_ONCE: Record<ExtractionSpeed, number> = { quick: 16, slow: 1 };

/** Extracts the text of the files in one queue, the quick or the slow. */
export class Extractor {
  readonly #parts: ExtractorParts;
  readonly #speed: ExtractionSpeed;
  readonly #process: ConfinedProcess<undefined, Extracted>;
  #isClosed = false;

  constructor(parts: ExtractorParts, speed: ExtractionSpeed) {
    this.#parts = parts;
    this.#speed = speed;
    this.#process = new ConfinedProcess(modulePath(import.meta, './extract-worker'), READING_LIMITS[speed]);
  }

  /** Returns whether there were any files. After an error of the server's own, a file is retried when its lease ends. */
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

  async #extract(job: Claimed<object>): Promise<void> {
    const { db } = this.#parts;
    if (this.#isClosed) return requeue(db, job, this.#speed);
    try {
      const result = await this.#process.call(undefined, streamBody(db, job.id), this.#servicesFor(job.id));
      if (!('fault' in result)) return await saveExtraction(db, job, result, result.passages);
      if (this.#speed === 'quick') return await requeue(db, job, 'slow');
      const reason = `${result.fault.replace(/^./, (first) => first.toUpperCase())}.`;
      await saveExtraction(db, job, { status: 'unreadable', reason }, []);
    } catch (error) {
      if (error instanceof NeedsMoreTime) return requeue(db, job, 'slow');
      if (error instanceof Refusal && error.problem.code === 'overloaded') return requeue(db, job, this.#speed);
      throw error;
    } finally {
      // The process is restarted, so that the memory left by one large file does not count against the next.
      if (this.#speed === 'slow') this.#process.close();
    }
  }

  #servicesFor(hash: string): TextServices {
    const { db } = this.#parts;
    return {
      ...convertersOf(this.#parts, this.#speed),
      async declaration() {
        const { contentType, rawHash } = await declarationOf(db, hash);
        return { contentType, message: rawHash ? await readBody(db, rawHash) : undefined };
      },
    };
  }
}
