import { pages, path, type Connection, type Method, type Once, type Query, type WriteOptions } from './connection.ts';
import type { AuditEntry, BatchDryRun, BatchResult, DryRun, Filter, ListedItem } from './shapes.ts';
import type * as Api from './types.generated.ts';

type Named = Pick<Api.Attachment, 'hash' | 'filename'>;
type Write<Written> = (method: Method, route: string, body: unknown, options?: WriteOptions) => Promise<Written>;

const attachmentAt = (id: string, { hash, filename }: Named) => path`/items/${id}/attachments/${hash}/${filename}`;

/** The server finds a file by its hash, so any filename will do. */
const bytesAt = (id: string, { hash }: Pick<Api.Attachment, 'hash'>) => attachmentAt(id, { hash, filename: 'file' });

export const attachmentWrites = <Written>(write: Write<Written>) => ({
  /** Adds files, and keeps the others. */
  attach: async (id: string, attachments: Api.NewAttachment[], options?: WriteOptions) =>
    write('POST', path`/items/${id}/attachments`, { attachments }, options),
  detach: async (id: string, file: Named, options?: WriteOptions) =>
    write('DELETE', attachmentAt(id, file), undefined, options),
  editAttachment: async (id: string, file: Named, patch: Api.AttachmentPatch, options?: WriteOptions) =>
    write('PATCH', attachmentAt(id, file), patch, options),
  /** The old version is kept. */
  replaceAttachment: async (id: string, file: Named, next: Api.NewAttachment, options?: WriteOptions) =>
    write('POST', `${attachmentAt(id, file)}/versions`, { attachments: [next] }, options),
});

/** An item's files and mail. A `message` is an id from its thread, or `origin` for the mail that it arrived as. */
export const contentCalls = (connection: Connection) => ({
  download: async (id: string, file: Pick<Api.Attachment, 'hash'>) => connection.bytes(bytesAt(id, file)),
  /** Newest first. */
  attachmentVersions: async (id: string, file: Named) =>
    Array.fromAsync(connection.rows<Api.AttachmentVersion>(`${attachmentAt(id, file)}/versions`, 'versions')),
  /** A PDF of one of the item's files or, with no `file`, of the item itself. */
  pdf: async (id: string, file?: Named) =>
    connection.bytes(`${file ? attachmentAt(id, file) : path`/items/${id}`}/pdf`),
  /** The e-invoice in one of its files, or null. */
  invoice: async (id: string, file: Named) =>
    connection.under<Api.Invoice | null>('invoice', 'GET', `${attachmentAt(id, file)}/invoice`),
  /** Whether search has read its text and each of its files. */
  indexing: async (id: string) => connection.json<Api.Indexing>('GET', path`/items/${id}/indexing`),
  messages: async (id: string) =>
    Array.fromAsync(connection.rows<Api.Message>(path`/items/${id}/messages`, 'messages')),
  message: async (id: string, message: string) =>
    connection.json<Api.MessageDetails>('GET', path`/items/${id}/messages/${message}`),
  raw: async (id: string, message: string) => connection.bytes(path`/items/${id}/messages/${message}/raw`),
  /** A MIME part by its number, such as `2.1.5`. */
  part: async (id: string, message: string, number: string) =>
    connection.bytes(path`/items/${id}/messages/${message}/parts/${number}`),
});

/** The writes to one item, which a dry run has too. */
function writes<Written, Deleted>(connection: Connection, query?: Query) {
  const write = <T>(method: Method, route: string, body: unknown, options?: WriteOptions) =>
    connection.json<T>(method, route, { ...options, body, query });
  return {
    ...attachmentWrites<Written>(write),
    submit: async (folder: string, item: Api.NewItem, options?: Once) =>
      write<Written>('POST', path`/folders/${folder}/items`, item, options),
    /** A merge patch: a field that is null is removed. */
    edit: async (id: string, patch: Api.ItemPatch, options?: WriteOptions) =>
      write<Written>('PATCH', path`/items/${id}`, patch, options),
    transition: async (id: string, transition: Api.Transition, options?: WriteOptions) =>
      write<Written>('POST', path`/items/${id}/transitions`, transition, options),
    answer: async (id: string, answer: Api.Answer, options?: WriteOptions) =>
      write<Written>('POST', path`/items/${id}/answers`, answer, options),
    reassign: async (id: string, seat: Api.Reassignment, options?: WriteOptions) =>
      write<Written>('POST', path`/items/${id}/reassign`, seat, options),
    delete: async (id: string, options?: WriteOptions) =>
      write<Deleted>('DELETE', path`/items/${id}`, undefined, options),
  };
}

export const itemCalls = (connection: Connection) => ({
  ...writes<Api.Item, void>(connection),
  ...contentCalls(connection),
  /** Unless the batch is atomic, an operation that is refused is a result, and is not thrown. */
  batch: (batch: Api.Batch, options?: Once) =>
    connection.under<BatchResult[]>('results', 'POST', '/batch', { ...options, body: batch }),
  get: async (id: string) => connection.json<Api.Item>('GET', path`/items/${id}`),
  /** Newest first, and without their text. With `q` it is a search, and each has `snippets`. */
  list: (filter?: Omit<Filter<Api.ItemQuery>, 'format' | 'columns'>) =>
    connection.rows<ListedItem>('/items', 'items', filter),
  /** Every match as a spreadsheet. */
  spreadsheet: (format: 'csv' | 'xlsx', filter?: Filter<Api.ItemQuery>) =>
    connection.stream('GET', '/items', { ...filter, format }),
  stats: (filter?: Filter<Api.StatsQuery>) => connection.json<Api.Stats>('GET', '/stats', { query: filter }),
  /** Oldest first. */
  audit: (id: string) => connection.rows<AuditEntry>(path`/items/${id}/audit`, 'entries'),
  /** The signed file, whose bytes must be kept as they are. */
  receipt: async (id: string) => connection.bytes(path`/items/${id}/receipt`),
  async erase(id: string, reason: string): Promise<void> {
    await connection.json('POST', path`/items/${id}/erase`, { body: { reason } });
  },
  /** What became of every row in each of its events, and what it is waiting for now. */
  async explain(id: string): Promise<Omit<Api.Explanation, 'next'>> {
    const load = (cursor?: string) =>
      connection.json<Api.Explanation>('GET', path`/items/${id}/explanation`, { query: { cursor, limit: 1000 } });
    const all: Api.Explanation[] = [];
    for await (const page of pages(load)) all.push(page);
    const { next: _next, ...latest } = all.at(-1) as Api.Explanation;
    return { ...latest, events: all.flatMap(({ events }) => events) };
  },
});

export const dryRunCalls = (connection: Connection) => ({
  ...writes<DryRun, DryRun>(connection, { dryRun: true }),
  batch: (batch: Api.Batch) => connection.json<BatchDryRun>('POST', '/batch', { body: batch, query: { dryRun: true } }),
});
