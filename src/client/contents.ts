import { path, type Connection, type Method, type WriteOptions } from './connection.ts';
import type * as Contents from './types/contents.ts';
import type { Attachment } from './types/items.ts';

type Named = Pick<Attachment, 'hash' | 'filename'>;
type Write<Written> = (method: Method, route: string, body: unknown, options?: WriteOptions) => Promise<Written>;

const attachmentAt = (id: string, { hash, filename }: Named) => path`/items/${id}/attachments/${hash}/${filename}`;

/** A download goes by the hash alone. */
const bytesAt = (id: string, { hash }: Pick<Attachment, 'hash'>) => attachmentAt(id, { hash, filename: 'file' });

export const attachmentWrites = <Written>(write: Write<Written>) => ({
  /** Adds files, and keeps the others. */
  attach: async (id: string, attachments: Contents.NewAttachment[], options?: WriteOptions) =>
    write('POST', path`/items/${id}/attachments`, { attachments }, options),
  detach: async (id: string, file: Named, options?: WriteOptions) =>
    write('DELETE', attachmentAt(id, file), undefined, options),
  editAttachment: async (id: string, file: Named, patch: Contents.AttachmentPatch, options?: WriteOptions) =>
    write('PATCH', attachmentAt(id, file), patch, options),
  /** The old version is kept. */
  replaceAttachment: async (id: string, file: Named, next: Contents.NewAttachment, options?: WriteOptions) =>
    write('POST', `${attachmentAt(id, file)}/versions`, { attachments: [next] }, options),
});

/** An item's files and mail. A `message` is an id from its thread, or `origin` for the mail that it arrived as. */
export const contentCalls = (connection: Connection) => ({
  download: async (id: string, file: Pick<Attachment, 'hash'>) => connection.bytes(bytesAt(id, file)),
  /** Newest first. */
  attachmentVersions: async (id: string, file: Named) =>
    Array.fromAsync(connection.rows<Contents.AttachmentVersion>(`${attachmentAt(id, file)}/versions`, 'versions')),
  /** Of one of its files, or else of the item. */
  pdf: async (id: string, file?: Named) =>
    connection.bytes(`${file ? attachmentAt(id, file) : path`/items/${id}`}/pdf`),
  /** Whether search has read its text and each of its files. */
  indexing: async (id: string) => connection.json<Contents.Indexing>('GET', path`/items/${id}/indexing`),
  messages: async (id: string) =>
    Array.fromAsync(connection.rows<Contents.Message>(path`/items/${id}/messages`, 'messages')),
  message: async (id: string, message: string) =>
    connection.json<Contents.MessageDetails>('GET', path`/items/${id}/messages/${message}`),
  raw: async (id: string, message: string) => connection.bytes(path`/items/${id}/messages/${message}/raw`),
  /** A MIME part by its number, such as `2.1.5`. */
  part: async (id: string, message: string, number: string) =>
    connection.bytes(path`/items/${id}/messages/${message}/parts/${number}`),
});
