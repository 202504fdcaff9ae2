import { setImmediate as breathe } from 'node:timers/promises';
import type { MailParts } from '../mail/parts.ts';
import { newestSeq, settledSeq } from '../store/audit/entries.ts';
import type { Lane } from '../store/search/files.ts';
import { indexedSeq, readChanged, writeBatch, type IndexEntry } from '../store/search/entries.ts';
import { entryOf } from './entry.ts';
import { Extractor } from './extractor.ts';

const MAX_ENTRIES = 2000;
/** Requests get their turn after about so many characters have been split into words. */
const BREATHE_AFTER = 30_000;

/** Follows the audit trail, and brings the search index up to date in batches. */
export class Indexer {
  readonly #parts: MailParts;
  readonly #lanes: Record<Lane, Extractor>;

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
  extract(lane: Lane): Promise<boolean> {
    return this.#lanes[lane].work();
  }

  async close(): Promise<void> {
    for (const lane of Object.values(this.#lanes)) lane.close();
  }
}
