import { normalAddress } from '../model/address.ts';
import { senderOf, type Item, type ItemSummary } from '../model/item.ts';
import type { Json, JsonObject } from '../model/json.ts';
import { rowObject, type ListAnswer } from '../model/list.ts';
import type { EventSubject } from '../model/request.ts';
import type { Provenance } from '../model/folder.ts';
import { isAdhoc } from '../model/table.ts';
import type { User } from '../model/user.ts';
import { childrenValues, childView, findItems, listQueryOf, lookUpRows, parentView, readingOf } from './inputs.ts';
import { requestView } from './requests/tally.ts';
import type { Scope } from './scripts.ts';
import type { EventContext } from './context.ts';

/** An answer or other mail, as scripts see it. */
export type Received = {
  from: string | null;
  text: string;
  via: 'mail' | 'api';
  choice: string | null;
  comment: string | null;
  outcome: string | null;
};

/** What scripts see of an event, beyond what its context holds. */
export interface EventDetails {
  /** What the actor changed, before any script. */
  changed?: string[];
  comment?: string;
  received?: Received;
  about?: EventSubject;
}

const attachmentsView = (files: Item['attachments']) =>
  files.map(({ filename, contentType, size, hash, version = 1, fields = {} }) => ({
    filename,
    contentType,
    size,
    hash,
    version,
    fields,
  }));

const provenanceView = ({ itemId, folder, how, state }: Provenance) => ({ itemId, folder, how, state });

export function userView(user: User | null): JsonObject | null {
  if (!user) return null;
  const { email, name, roles, manager, properties, active } = user;
  return { email, name, roles: active ? roles : [], manager, properties, active };
}

export const rowsView = ({ columns, rows }: ListAnswer): Json[] => rows.map(({ cells }) => rowObject(columns, cells));

export function itemView(item: ItemSummary): JsonObject {
  const { id, folder, state, version, createdBy, origin, subject, fields, readers, authors } = item;
  return {
    id,
    folder,
    state,
    version,
    createdBy,
    agent: item.agent,
    automatic: item.automatic,
    from: senderOf(item),
    fromName: origin?.fromName ?? null,
    replyTo: origin?.replyTo ?? senderOf(item),
    to: origin?.to ?? [],
    cc: origin?.cc ?? [],
    bcc: origin?.bcc ?? [],
    date: origin?.date ?? item.createdAt,
    messageId: origin?.messageId ?? null,
    subject,
    fields,
    readers,
    authors,
    attachments: attachmentsView(item.attachments),
  };
}

export function scopeOf(ctx: EventContext, { changed = [], comment, received, about }: EventDetails): Scope {
  const { item, entry, mail, routed, input } = ctx;
  const before = input.item;
  return {
    seed: input.seed,
    now: input.now,
    item: itemView(item),
    event: {
      type: entry.event,
      actor: entry.actor,
      verified: entry.actor !== null,
      automatic: Boolean(mail?.automatic ?? routed?.carried.automatic),
      from: entry.from,
      changed,
      comment: comment ?? received?.comment ?? null,
      at: ctx.at,
      routedFrom: routed ? provenanceView(routed.from) : null,
    },
    reads: input.table?.read ?? [],
    text: () => item.text,
    previous: () => before && { ...itemView(before), text: before.text },
    reply: () =>
      received
        ? {
            ...received,
            replyTo: mail?.origin.replyTo ?? received.from,
            attachments: attachmentsView(mail?.attachments ?? []),
          }
        : null,
    request: () => item.request && requestView(item.request),
    parent: () => parentView(ctx, about?.parent),
    child: () => (about?.child ? childView(ctx, about.child) : null),
    result: () => about?.result ?? null,
    children: (key) => childrenValues(ctx, key),
    rows: (...args) => rowsView(lookUpRows(ctx, listQueryOf(...args))),
    find: (values) => findItems(ctx, values),
    reading: (hash, kind) => readingOf(ctx, hash, kind),
    user(address) {
      const user = typeof address === 'string' ? userView(input.people.user(normalAddress(address))) : null;
      // Anyone may write an ad-hoc table, and properties may hold what not everyone should read.
      return user && isAdhoc(item.workflow) ? { ...user, properties: {} } : user;
    },
  };
}
