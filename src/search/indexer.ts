import { setImmediate as breathe } from 'node:timers/promises';
import type { MailParts } from '../mail/parts.ts';
import { Refusal } from '../model/problem.ts';
import type { Chunks } from '../runtime/bytes.ts';
import { ConfinedProcess, type ProcessLimits } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { newestSeq, settledSeq } from '../store/audit/entries.ts';
import { withClaimed } from '../store/claims.ts';
import { readBody, streamBody } from '../store/bodies.ts';
import { indexedSeq, readChanged, writeBatch, type IndexEntry } from '../store/search/indexing.ts';
import { extractionsIn, requeue, saveExtraction, type ExtractionSpeed } from '../store/search/files.ts';
import { entryOf } from './entry.ts';
import type { Extracted } from './passages.ts';

const FILES_AT_ONCE: Record<ExtractionSpeed, number> = { quick: 16, slow: 1 };

/** A file that needs more than the quick lane gives it starts again in the slow one, where it delays only its like. */
const LIMITS: Record<ExtractionSpeed, ProcessLimits> = {
  quick: { seconds: 3, megabytes: 384 },
  slow: { seconds: 60, megabytes: 1024 },
};

const UNCONFINED =
  'An xls file is not read, since this machine cannot confine LibreOffice and BUCKSLIP_LIBREOFFICE is not set.';

/** `fatal`: why the file could not be read in this lane. Undefined: the server is stopping. */
type Outcome = Extracted | { fatal: string } | undefined;

/** Works through the files that wait in one lane for their text to be read. */
export class Extractor {
  readonly #parts: MailParts;
  readonly #lane: ExtractionSpeed;
  readonly #process: ConfinedProcess<undefined, Extracted>;
  #isClosed = false;

  constructor(parts: MailParts, lane: ExtractionSpeed) {
    this.#parts = parts;
    this.#lane = lane;
    this.#process = new ConfinedProcess(modulePath(import.meta, './extract-worker'), LIMITS[lane]);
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
    this.#process.close();
  }

  async #extract(job: { id: string; claim: string }): Promise<void> {
    const { db, office } = this.#parts;
    const isLastChance = this.#lane === 'slow';
    let result = await this.#read(streamBody(db, job.id));
    if (result && 'status' in result && result.needsOffice && (await office.isInstalled())) {
      if (!isLastChance) return requeue(db, job, 'slow');
      result = (await office.isBlocked())
        ? { ...result, reason: UNCONFINED }
        : await this.#readConverted(await readBody(db, job.id));
    }
    // What one large file left in memory must not count against the next.
    if (isLastChance) this.#process.close();
    if (!result) return requeue(db, job, this.#lane);
    if ('status' in result) return saveExtraction(db, job, result, result.passages);
    return isLastChance
      ? saveExtraction(db, job, { status: 'unreadable', reason: result.fatal }, [])
      : requeue(db, job, 'slow');
  }

  async #read(file: Chunks): Promise<Outcome> {
    if (this.#isClosed) return undefined;
    try {
      const result = await this.#process.call(undefined, file);
      return 'fault' in result ? { fatal: `${result.fault.replace(/^./, (first) => first.toUpperCase())}.` } : result;
    } catch (error) {
      if (error instanceof Refusal && error.problem.code === 'overloaded') return undefined;
      throw error;
    }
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

const MAX_ENTRIES = 2000;
/** Requests get their turn after about so many characters have been split into words. */
const BREATHE_AFTER = 30_000;

/** Follows the audit trail, and brings the search index up to date in batches. */
export class Indexer {
  readonly #parts: MailParts;
  readonly #lanes: Record<ExtractionSpeed, Extractor>;

  constructor(parts: MailParts) {
    this.#parts = parts;
    this.#lanes = { quick: new Extractor(parts, 'quick'), slow: new Extractor(parts, 'slow') };
  }

  /** It says whether a backlog is left. Otherwise entries gather until its next turn, which makes each cheaper. */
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
      if ((done += entry.wording.length) > BREATHE_AFTER) done = await breathe(0);
    }
    const outdated = items.filter(({ isNew }) => !isNew).map(({ doc }) => doc.id);
    await writeBatch(db, { after, through, outdated, entries, at: new Date(clock()) });
    return through < settled;
  }

  /** Reads the text of some files, and says whether there were any. */
  extract(lane: ExtractionSpeed): Promise<boolean> {
    return this.#lanes[lane].work();
  }

  async close(): Promise<void> {
    for (const lane of Object.values(this.#lanes)) lane.close();
  }
}
