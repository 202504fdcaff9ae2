import { pages, path, type Connection, type Method, type Query, type WriteOptions } from './connection.ts';
import type { AuditEntry, BatchDryRun, BatchResult, DryRun, Filter } from './shapes.ts';
import type * as Items from './types/items.ts';
import type { Explanation } from './types/traces.ts';

type Once = Pick<WriteOptions, 'idempotencyKey'>;

/** The writes to one item, which a dry run has too. */
function writes<Written, Deleted>(connection: Connection, query?: Query) {
  const write = <T>(method: Method, route: string, body: unknown, options?: WriteOptions) =>
    connection.json<T>(method, route, { ...options, body, query });
  return {
    submit: async (folder: string, item: Items.NewItem, options?: Once) =>
      write<Written>('POST', path`/folders/${folder}/items`, item, options),
    /** A merge patch: a field that is null is removed. */
    edit: async (id: string, patch: Items.ItemPatch, options?: WriteOptions) =>
      write<Written>('PATCH', path`/items/${id}`, patch, options),
    transition: async (id: string, transition: Items.Transition, options?: WriteOptions) =>
      write<Written>('POST', path`/items/${id}/transitions`, transition, options),
    answer: async (id: string, answer: Items.Answer, options?: WriteOptions) =>
      write<Written>('POST', path`/items/${id}/answers`, answer, options),
    reassign: async (id: string, seat: Items.Reassignment, options?: WriteOptions) =>
      write<Written>('POST', path`/items/${id}/reassign`, seat, options),
    delete: async (id: string, options?: WriteOptions) =>
      write<Deleted>('DELETE', path`/items/${id}`, undefined, options),
  };
}

export const itemCalls = (connection: Connection) => ({
  ...writes<Items.Item, void>(connection),
  /** Unless the batch is atomic, an operation that is refused is a result, and is not thrown. */
  batch: async (batch: Items.Batch, options?: Once) =>
    (await connection.json<{ results: BatchResult[] }>('POST', '/batch', { ...options, body: batch })).results,
  get: async (id: string) => connection.json<Items.Item>('GET', path`/items/${id}`),
  /** Newest first, and without their text. */
  list: (filter?: Filter<Items.ItemQuery>) => connection.rows<Items.Item>('/items', 'items', filter),
  /** Oldest first. */
  audit: (id: string) => connection.rows<AuditEntry>(path`/items/${id}/audit`, 'entries'),
  messages: async (id: string) =>
    (await connection.json<{ messages: Items.Message[] }>('GET', path`/items/${id}/messages`)).messages,
  download: async (id: string, { hash }: Pick<Items.Attachment, 'hash'>) =>
    connection.bytes(path`/items/${id}/attachments/${hash}/file`),
  /** What became of every row in each of its events, and what it is waiting for now. */
  async explain(id: string): Promise<Omit<Explanation, 'next'>> {
    const load = (cursor?: string) =>
      connection.json<Explanation>('GET', path`/items/${id}/explanation`, { query: { cursor, limit: 1000 } });
    const all: Explanation[] = [];
    for await (const page of pages(load)) all.push(page);
    const { next: _next, ...latest } = all.at(-1) as Explanation;
    return { ...latest, events: all.flatMap(({ events }) => events) };
  },
});

export const dryRunCalls = (connection: Connection) => ({
  ...writes<DryRun, DryRun>(connection, { dryRun: true }),
  batch: (batch: Items.Batch) =>
    connection.json<BatchDryRun>('POST', '/batch', { body: batch, query: { dryRun: true } }),
});
