import { path, type Connection, type Once } from './connection.ts';
import type { Filter } from './shapes.ts';
import type * as Api from './types.generated.ts';

/** Acts on one message, by its id, or on all that a selection matches. */
export interface Steering<OfOne = never, OfMany = unknown> {
  (id: string, how?: OfOne, options?: Once): Promise<Api.OutgoingMailDetails>;
  (selection: Api.MailSelection & OfMany, how?: undefined, options?: Once): Promise<Api.Steered>;
}

/** With `now`, the mail is sent at once, whatever its send time. */
type SendNow = { now?: boolean };

export function outboxCalls(connection: Connection) {
  const steering = <OfOne = never, OfMany = unknown>(verb: string) =>
    (async (which: string | Api.MailSelection, how?: object, options?: Once) =>
      typeof which === 'string'
        ? connection.json('POST', path`/outbox/${which}/${verb}`, { ...options, body: { ...how } })
        : connection.json('POST', path`/outbox/${verb}`, { ...options, body: { ...which, ...how } })) as Steering<
      OfOne,
      OfMany
    >;
  const send = (set: Api.MailSet, options?: Once) =>
    connection.json<{ set: string; messages: Api.QueuedMail[] }>('POST', '/outbox', { ...options, body: set });

  return {
    /** Queues a set: all of it, or none. */
    send,
    /** Like `send`, for messages that share no settings. */
    queue: async (messages: Api.NewMail[], options?: Once) => (await send({ messages }, options)).messages,
    get: async (id: string) => connection.json<Api.OutgoingMailDetails>('GET', path`/outbox/${id}`),
    list: (filter?: Filter<Api.OutboxQuery>) => connection.rows<Api.OutgoingMail>('/outbox', 'messages', filter),
    counts: (filter?: Omit<Api.OutboxQuery, 'limit' | 'cursor'>) =>
      connection.json<Api.OutboxCounts>('GET', '/outbox/counts', { query: filter }),
    hold: steering('hold'),
    release: steering<SendNow, SendNow>('release'),
    cancel: steering('cancel'),
    resend: steering<Api.Readdressing>('resend'),
  };
}

export const suppressionCalls = (connection: Connection) => ({
  put: async (address: string, reason: string) =>
    connection.json<Api.Suppression>('PUT', path`/suppressions/${address}`, { body: { reason } }),
  delete: async (address: string) => connection.json<void>('DELETE', path`/suppressions/${address}`),
  list: (filter?: { q?: string }) => connection.rows<Api.Suppression>('/suppressions', 'suppressions', filter),
});
