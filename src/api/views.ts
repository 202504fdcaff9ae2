import { Type, type Static } from 'typebox';
import { timersOf, TimerView } from '../authoring/explain.ts';
import { requestView } from '../engine/requests/view.ts';
import { mayRead } from '../engine/rights.ts';
import { RESULTS, type Details } from '../model/audit.ts';
import { nameInPath, senderOf, withFields, type Attachment, type Item, type ItemSummary } from '../model/item.ts';
import { AnyObject, Nullable } from '../model/schema.ts';
import { HopSchema } from '../model/folder.ts';
import type { Request } from '../model/request.ts';
import type { Actor } from '../model/user.ts';
import type { Submitted } from '../sinks/submission.ts';
import type { StoredLink } from '../store/audit/entries.ts';
import { Abilities, abilitiesOf, NO_ABILITIES } from './abilities.ts';
import type { ApiParts } from './route.ts';

type Site = Pick<ApiParts, 'registry' | 'basePath' | 'clock'>;

const Text = Type.String();
const Texts = Type.Array(Text);

export const AttachmentView = Type.Object({
  filename: Text,
  contentType: Text,
  size: Type.Integer(),
  hash: Type.String({ description: 'SHA-256, in hex.' }),
  version: Type.Integer({ description: 'From 1.' }),
  fields: AnyObject,
  url: Text,
});

const RequestView = Type.Object({
  id: Text,
  status: Type.Enum(['open', 'decided', 'closed']),
  choices: Texts,
  pending: Type.Array(Text, { description: 'Those who have been asked, and whose answer is still wanted.' }),
  answers: Type.Array(
    Type.Object({
      from: Text,
      sender: Type.Optional(Text),
      for: Text,
      choice: Text,
      comment: Text,
      via: Text,
      at: Text,
    }),
  ),
  outcome: Nullable(Text),
  covers: Nullable(Type.Array(Text, { description: 'What an answer is about. Null: the whole item.' })),
  later: Type.Array(Text, { description: 'Those whose turn to be asked has not come.' }),
  subject: Nullable(Type.String({ description: 'This, `text` and `attachments` are what `ask` was given.' })),
  text: Nullable(Text),
  attachments: Type.Array(AttachmentView),
});

export const ItemView = Type.Object({
  id: Text,
  folder: Text,
  workflow: Nullable(Type.Object({ name: Text, version: Type.Integer() })),
  state: Nullable(Text),
  stateSince: Nullable(Type.String({ description: 'When it entered its state.' })),
  open: Type.Boolean({ description: 'False in a final state.' }),
  version: Type.Integer(),
  subject: Text,
  text: Type.Optional(Type.String({ description: 'Left out of lists and batches.' })),
  htmlUrl: Nullable(Type.String({ description: 'Of the HTML body as it was sent. It is not safe to show as it is.' })),
  rawUrl: Nullable(Type.String({ description: 'Of the mail that it arrived as.' })),
  from: Nullable(Text),
  fromName: Nullable(Text),
  sender: Nullable(Type.String({ description: 'Who sent its mail on behalf of `from`, by the Sender header.' })),
  to: Texts,
  cc: Texts,
  bcc: Texts,
  date: Type.String({ description: 'What its mail claims, or else the time of creation.' }),
  messageId: Nullable(Text),
  flaws: Type.Array(Text, { description: 'Why its mail could not be read whole.' }),
  createdBy: Nullable(Text),
  createdAt: Text,
  updatedAt: Text,
  routedFrom: Nullable(HopSchema),
  fields: AnyObject,
  attachments: Type.Array(AttachmentView),
  readers: Texts,
  authors: Texts,
  request: Nullable(RequestView),
  timers: Type.Array(TimerView, { description: 'Those that are running, soonest first.' }),
  transitions: Type.Array(Text, { description: 'The manual rows that are open to the caller.' }),
  may: Abilities,
});
export type ItemView = Static<typeof ItemView>;

const bodyUrl = ({ basePath }: Pick<Site, 'basePath'>, itemId: string, hash: string, filename: string) =>
  `${basePath}/api/items/${itemId}/attachments/${hash}/${encodeURIComponent(nameInPath(filename))}`;

export function attachmentView(
  site: Pick<Site, 'basePath'>,
  itemId: string,
  file: Attachment,
): Static<typeof AttachmentView> {
  const { filename, contentType, size, hash, version = 1, fields = {} } = file;
  return { filename, contentType, size, hash, version, fields, url: bodyUrl(site, itemId, hash, filename) };
}

function wholeRequestView(site: Site, itemId: string, request: Request): Static<typeof RequestView> {
  const { covers, subject = null, text = null, attachments = [] } = request.terms;
  const later = request.status === 'open' ? request.seats.filter(({ holder }) => holder === null) : [];
  return {
    ...requestView(request),
    covers,
    later: later.map(({ owner }) => owner),
    subject,
    text,
    attachments: attachments.map((file) => attachmentView(site, itemId, file)),
  };
}

export async function itemView(site: Site, actor: Actor, item: ItemSummary & Partial<Item>): Promise<ItemView> {
  const { id, folder, workflow, state, open, version, subject, text, createdBy, createdAt, updatedAt } = item;
  const { origin, htmlHash, routedFrom: came } = item;
  const table = workflow ? await site.registry.table(workflow) : undefined;
  const may = await abilitiesOf(site, actor, item, table);
  return {
    id,
    folder,
    workflow,
    state,
    stateSince: state === null ? null : (item.stateSince ?? updatedAt),
    open,
    version,
    subject,
    text,
    htmlUrl: htmlHash && bodyUrl(site, id, htmlHash, 'body.html'),
    rawUrl: origin && `${site.basePath}/api/items/${id}/raw`,
    from: senderOf(item),
    fromName: origin?.fromName ?? null,
    sender: origin?.sender ?? null,
    to: origin?.to ?? [],
    cc: origin?.cc ?? [],
    bcc: origin?.bcc ?? [],
    date: origin?.date ?? createdAt,
    messageId: origin?.messageId ?? null,
    flaws: origin?.flaws ?? [],
    createdBy,
    createdAt,
    updatedAt,
    routedFrom: came ? { itemId: came.itemId, folder: came.folder, how: came.how } : null,
    fields: item.fields,
    attachments: item.attachments.map((file) => attachmentView(site, id, file)),
    readers: item.readers,
    authors: item.authors,
    request: item.request && wholeRequestView(site, id, item.request),
    timers: timersOf(item, table),
    transitions: may.transitions.map(({ name }) => name),
    may,
  };
}

export const successOf = ({ event }: Submitted): number =>
  event.type === 'create' ? 201 : event.type === 'delete' ? 204 : 200;

/** An event may shut its own caller out, who then learns where the item went, and not what scripts made of it. */
export async function writtenView(site: Site, actor: Actor, item: ItemSummary & Partial<Item>): Promise<ItemView> {
  const folder = await site.registry.folder(item.folder);
  if (folder && mayRead(actor, item, folder)) return itemView(site, actor, item);
  const blank = { subject: '', fields: {}, readers: [], authors: [], request: null, timers: [] };
  const attachments = item.attachments.map((file) => withFields(file, undefined));
  return { ...(await itemView(site, actor, { ...item, ...blank, attachments })), transitions: [], may: NO_ABILITIES };
}

export const etagOf = ({ version }: Pick<Item, 'version'>): Record<string, string> => ({ etag: `"${version}"` });

export const EntryView = Type.Object(
  {
    seq: Type.Integer(),
    at: Text,
    itemId: Nullable(Text),
    folder: Nullable(Text),
    event: Text,
    actor: Nullable(Text),
    row: Nullable(Text),
    from: Nullable(Text),
    to: Nullable(Text),
    result: Type.Enum(RESULTS),
    notes: Type.Array(Type.Object({ text: Text, data: Type.Optional(Type.Unknown()) })),
    position: Type.Integer({ description: 'Its place in its chain, from 1.' }),
    hash: Text,
  },
  { description: 'An entry has more keys where they apply, such as reason, changes, answer and mail.' },
);
export type EntryView = Static<typeof EntryView> & Details;

export function entryView({ details, detailsHash: _hash, chain: _chain, ...facts }: StoredLink): EntryView {
  const stored = JSON.parse(details ?? '{}') as Details & { salt?: string; mac?: string };
  const { salt: _salt, mac: _mac, progress: _progress, ...more } = stored;
  return { ...facts, notes: [], ...more };
}
