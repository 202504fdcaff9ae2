import type { MailParts } from '../../mail/parts.ts';
import { Refusal } from '../../model/problem.ts';
import { readBody, streamBody } from '../../store/bodies.ts';
import { withClaimed } from '../../store/claims.ts';
import { extractionsIn, requeue, saveExtraction, type Lane } from '../../store/search-files.ts';
import { ReaderProcess, type Outcome } from './reader-process.ts';

const FILES_AT_ONCE: Record<Lane, number> = { quick: 16, slow: 1 };

/** Works through the files that wait in one lane for their text to be read. */
export class Extractor {
  readonly #parts: MailParts;
  readonly #secret: string;
  readonly #lane: Lane;
  readonly #process: ReaderProcess;
  #isClosed = false;

  constructor(parts: MailParts, secret: string, lane: Lane) {
    this.#parts = parts;
    this.#secret = secret;
    this.#lane = lane;
    this.#process = new ReaderProcess(lane);
  }

  /** It says whether there were any. A fault of the server's own leaves a file to come round when its lease ends. */
  async work(): Promise<boolean> {
    if (this.#isClosed) return false;
    return withClaimed(this.#parts, extractionsIn(this.#lane), FILES_AT_ONCE[this.#lane], async (jobs) => {
      const faults: unknown[] = [];
      for (const job of jobs) await this.#extract(job).catch((error: unknown) => faults.push(error));
      if (faults.length) throw faults[0];
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#process.stop();
  }

  async #extract(job: { id: string; claim: string }): Promise<void> {
    const { db, office } = this.#parts;
    const isLastChance = this.#lane === 'slow';
    let result = await this.#read(streamBody(db, job.id));
    if (result && 'status' in result && result.needsOffice && (await office.isInstalled())) {
      if (!isLastChance) return requeue(db, job, 'slow');
      result = await this.#readConverted(await readBody(db, job.id));
    }
    // What one large file left in memory must not count against the next.
    if (isLastChance) this.#process.stop();
    if (!result) return requeue(db, job, this.#lane);
    if ('status' in result) return saveExtraction(db, job, result, result.passages);
    return isLastChance
      ? saveExtraction(db, job, { status: 'unreadable', reason: result.fatal }, [])
      : requeue(db, job, 'slow');
  }

  async #read(pieces: AsyncIterable<Buffer> | Buffer[]): Promise<Outcome> {
    return this.#isClosed ? undefined : this.#process.read(pieces, this.#secret);
  }

  async #readConverted(bytes: Buffer): Promise<Outcome> {
    try {
      return await this.#read([await this.#parts.office.convert({ filename: 'sheet.xls', bytes }, 'xlsx')]);
    } catch (error) {
      if (!(error instanceof Refusal) || error.problem.code !== 'refused') throw error;
      return { fatal: error.message };
    }
  }
}
