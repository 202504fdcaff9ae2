import { filteredStream, concatChunks, byteRange, type Chunks } from '../../runtime/bytes.ts';
import { sizesOfBodies, streamBody } from '../../store/bodies.ts';
import type { Db } from '../../store/sql.ts';
import type { Outline, PartOutline } from '../mime/outline.ts';
import { decoderFor } from '../mime/parts.ts';

/** A raw message, wherever it is. */
export interface RawMessage {
  /** Equal for equal bytes. */
  key: string;
  /** All of it, for the parser. */
  load(this: void): Promise<Buffer>;
  stream(start?: number, end?: number): Chunks;
}

export const storedMessage = (db: Db, hash: string): RawMessage => ({
  key: hash,
  load: async () => concatChunks(streamBody(db, hash), (await sizesOfBodies(db, [hash])).get(hash) ?? 0),
  stream: (start, end) => streamBody(db, hash, start, end),
});

/** A part's content, decoded. Only the pieces that hold it are read. */
export function streamPart(raw: RawMessage, { way }: PartOutline): Chunks {
  let bytes: AsyncIterable<Buffer> | undefined;
  for (const { start, end, encoding } of way) {
    bytes = filteredStream(decoderFor(encoding), bytes ? byteRange(bytes, start, end) : raw.stream(start, end));
  }
  return bytes ?? raw.stream();
}

const flattened = (parts: PartOutline[], opens: (part: PartOutline) => boolean): PartOutline[] =>
  parts.flatMap((part) => [part, ...(opens(part) ? flattened(part.parts, opens) : [])]);

export const allParts = ({ parts }: Outline): PartOutline[] => flattened(parts, () => true);

/** What the message's own HTML can refer to (RFC 2557 §7). The Content-IDs of an enclosed message are its own. */
export const inlineParts = ({ parts }: Outline) =>
  flattened(parts, (part) => !part.enclosedHeaders).filter(
    (part): part is PartOutline & { contentId: string } => part.contentId !== null,
  );
