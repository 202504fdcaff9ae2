import { LRUCache } from 'lru-cache';

const MAX_BYTES = 64 * 2 ** 20;
/** Short, so that what was erased does not linger in memory. */
const KEPT_MS = 5 * 60_000;

/** PDFs that were made lately, or are being made. It knows no rights: look those up first, every time. */
export class RecentPdfs {
  readonly #made = new LRUCache<string, Buffer, () => Promise<Buffer>>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ length }) => length,
    ttl: KEPT_MS,
    ttlAutopurge: true,
    // Whoever waits for a PDF gets it, even if others push it out meanwhile.
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: make }) => make(),
  });

  /** `key` must change with anything that the PDF shows. */
  get(key: string, make: () => Promise<Buffer>): Promise<Buffer> {
    return this.#made.forceFetch(key, { context: make });
  }
}
