import type { JsonObject } from './json.ts';

/** A file. Its bytes are the body with this hash. */
export interface Attachment {
  filename: string;
  contentType: string;
  size: number;
  hash: string;
  /** Absent where it has none. */
  fields?: JsonObject;
  /** Counts from 2, since a first version has neither this nor `replaces`. */
  version?: number;
  /** The hash of the version before. */
  replaces?: string;
}

/** Sets a file's fields. Empty fields are left out, so that `{}` in place of none does not count as a change. */
export function withFields({ fields: _old, ...file }: Attachment, fields: JsonObject | undefined): Attachment {
  return fields && Object.keys(fields).length ? { ...file, fields } : file;
}

/** Gives the name by which a URL refers to a file. A name of nothing but dots cannot be a step of a path. */
export const nameInPath = (filename: string): string => filename.replace(/^\.*$/, 'file');

/** The index of the first file with this hash and name, or -1. */
export const findAttachment = (
  files: Attachment[],
  { hash, filename }: Pick<Attachment, 'hash' | 'filename'>,
): number => files.findIndex((file) => file.hash === hash && nameInPath(file.filename) === filename);

/** What a table can have read from its attachments, by its key `read`. */
export const READING_KINDS = ['text', 'invoice'] as const;
export type ReadingKind = (typeof READING_KINDS)[number];

/** Names one thing that is read from one file. */
export interface ReadingRef {
  hash: string;
  kind: ReadingKind;
  /** Either may declare the charset of a text file: its type, or the mail that brought it. */
  contentType?: string;
  messageHash?: string;
}

export const readingKey = ({ hash, kind }: ReadingRef): string => `${hash} ${kind}`;
