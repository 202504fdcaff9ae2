import { pipeline } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { byteRange, concatChunks, slicesOf, type Chunks } from '../../runtime/bytes.ts';
import { sizesOfBodies, streamBody } from '../../store/bodies.ts';
import type { Db } from '../../store/sql.ts';
import type { Outline, PartOutline } from '../mime/outline.ts';
import { decoderFor } from '../mime/parts.ts';

/** A raw message that can be read in pieces, from the database or from memory. */
export interface RawMessage {
  /** A cache key, which is the same for the same bytes. */
  key: string;
  /** Loads the whole message, for the parser. */
  load(this: void): Promise<Buffer>;
  stream(start?: number, end?: number): Chunks;
}

export const storedMessage = (db: Db, hash: string): RawMessage => ({
  key: hash,
  load: async () => concatChunks(streamBody(db, hash), (await sizesOfBodies(db, [hash])).get(hash) ?? 0),
  stream: (start, end) => streamBody(db, hash, start, end),
});

/** Decoding runs on the main thread here, so other work gets a turn after each slice. */
async function* decoded(chunks: Chunks, encoding: string): AsyncGenerator<Buffer> {
  async function* slices() {
    for await (const chunk of chunks) for (const slice of slicesOf(chunk)) yield await nextTurn(slice);
  }
  // An error destroys the decoder, and so reaches whoever reads from it.
  yield* pipeline(slices, decoderFor(encoding), () => {});
}

/** A part's decoded content. Only the pieces of the message that hold it are read. */
export function streamPart(raw: RawMessage, { ranges }: PartOutline): Chunks {
  let bytes: AsyncIterable<Buffer> | undefined;
  for (const { start, end, encoding } of ranges) {
    bytes = decoded(bytes ? byteRange(bytes, start, end) : raw.stream(start, end), encoding);
  }
  return bytes ?? raw.stream();
}

const flattened = (parts: PartOutline[], opens: (part: PartOutline) => boolean): PartOutline[] =>
  parts.flatMap((part) => [part, ...(opens(part) ? flattened(part.parts, opens) : [])]);

export const allParts = ({ parts }: Outline): PartOutline[] => flattened(parts, () => true);

/** The parts that the message's HTML can refer to (RFC 2557 §7), which leaves out those of an enclosed message. */
export const inlineParts = ({ parts }: Outline) =>
  flattened(parts, (part) => !part.enclosedHeaders).filter(
    (part): part is PartOutline & { contentId: string } => part.contentId !== null,
  );
