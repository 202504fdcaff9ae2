import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { newestSeq, settledSeq } from '../store/audit/entries.ts';
import { isExtractionBehind, type ExtractionSpeed } from '../store/search/files.ts';
import {
  readChanged,
  readForReindex,
  readProgress,
  writeBatch,
  type ChangedItem,
  type IndexEntry,
  type Progress,
} from '../store/search/indexing.ts';
import { entryOf } from './entry.ts';
import { Extractor, type ExtractorParts } from './extractor.ts';

interface IndexerParts extends ExtractorParts {
  /** Hides reply tokens, which a search must never reveal. */
  tokens: { mask(text: string): string };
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
   * larger batch costs less for each. New entries go before a reindex, which gets one batch after each of theirs.
   */
  async work(): Promise<boolean> {
    const { db } = this.#parts;
    let from = await readProgress(db);
    if ((await newestSeq(db)) > from.seq) {
      const settled = await settledSeq(db);
      const { items, through } = await readChanged(db, from.seq, Math.min(settled, from.seq + MAX_ENTRIES));
      const to = { ...from, seq: through };
      await this.#write(items, from, to);
      from = to;
      if (through < settled) return true;
    }
    // A reindex waits for the files of its last batch, so that those of new mail do not queue behind all the old ones.
    if (from.reindexAfter === null || (await isExtractionBehind(db))) return false;
    const { items, last } = await readForReindex(db, from.reindexAfter);
    await this.#write(items, from, { ...from, reindexAfter: last });
    return true;
  }

  /** Extracts the text of some files, and returns whether there were any. */
  extract(speed: ExtractionSpeed): Promise<boolean> {
    return this.#extractors[speed].work();
  }

  async close(): Promise<void> {
    for (const extractor of Object.values(this.#extractors)) extractor.close();
    this.#parts.tesseract.stop();
  }

  async #write(items: ChangedItem[], from: Progress, to: Progress): Promise<void> {
    const { db, clock, tokens } = this.#parts;
    const entries: IndexEntry[] = [];
    let done = 0;
    for (const changed of items) {
      if (changed.doc.deleted) continue;
      const entry = entryOf(changed, (value) => tokens.mask(value));
      entries.push(entry);
      if ((done += entry.wording.length) > YIELD_AFTER) done = await yieldToEventLoop(0);
    }
    const outdated = items.filter(({ isNew }) => !isNew).map(({ doc }) => doc.id);
    await writeBatch(db, { from, to, outdated, entries, at: new Date(clock()) });
  }
}
