import type { ReadingKind, ReadingRef } from '../model/attachment.ts';
import type { Json } from '../model/json.ts';
import { ConfinedProcess } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { convertersOf, NeedsMoreTime, READING_LIMITS, type Programs } from './converters.ts';

type ReaderParts = Programs & { tokens: { mask(text: string): string } };

const processWithin = (speed: keyof typeof READING_LIMITS) =>
  new ConfinedProcess<ReadingKind, { value: Json }>(modulePath(import.meta, './reader-worker'), READING_LIMITS[speed]);

/** Reads a file's text or invoice while someone waits. A scan or a large file goes to a second process, to hold up no other. */
export class FileReader {
  readonly #parts: ReaderParts;
  readonly #quick = processWithin('quick');
  readonly #slow = processWithin('slow');

  constructor(parts: ReaderParts) {
    this.#parts = parts;
  }

  /** Null if the file holds no invoice. Undefined if it could not be read, which may be otherwise another time. */
  async read(
    { hash, kind, contentType, messageHash }: ReadingRef,
    bytesOf: (hash: string) => Promise<Buffer>,
  ): Promise<Json | undefined> {
    const file = [await bytesOf(hash)];
    const declaration = async () => ({ contentType, message: messageHash ? await bytesOf(messageHash) : undefined });
    let result = await this.#quick
      .call(kind, file, { ...convertersOf(this.#parts, 'quick'), declaration })
      .catch((error: unknown) => {
        if (!(error instanceof NeedsMoreTime)) throw error;
      });
    if (!result || 'fault' in result)
      result = await this.#slow.call(kind, file, { ...convertersOf(this.#parts, 'slow'), declaration });
    if ('fault' in result || (kind === 'text' && result.value === null)) return undefined;
    return typeof result.value === 'string' ? this.#parts.tokens.mask(result.value) : result.value;
  }

  async close(): Promise<void> {
    this.#quick.close();
    this.#slow.close();
  }
}
