import { Type, type Static } from 'typebox';
import { requestView } from '../engine/requests/view.ts';
import { mayRead, whyClosed } from '../engine/rights.ts';
import { RESULTS, type Details } from '../model/audit.ts';
import { senderOf, type Attachment, type Item, type ItemSummary } from '../model/item.ts';
import { AnyObject, Nullable } from '../model/schema.ts';
import type { Actor } from '../model/user.ts';
import type { Registry } from '../sinks/registry.ts';
import type { Submitted } from '../sinks/submission.ts';
import type { StoredLink } from '../store/audit.ts';
import type { ApiParts } from './route.ts';

type Site = Pick<ApiParts, 'registry' | 'basePath'>;

const Text = Type.String();
const Texts = Type.Array(Text);

export const AttachmentView = Type.Object({
  filename: Text,
  contentType: Text,
  size: Type.Integer(),
  hash: Type.String({ description: 'SHA-256, in hex.' }),
  url: Text,
});

const RequestView = Type.Object({
  id: Text,
  status: Type.Enum(['open', 'decided', 'closed']),
  choices: Texts,
  pending: Type.Array(Text, { description: 'Those who have been asked, and whose answer is still wanted.' }),
  answers: Type.Array(Type.Object({ from: Text, for: Text, choice: Text, comment: Text, via: Text, at: Text })),
  outcome: Nullable(Text),
});

export const ItemView = Type.Object({
  id: Text,
  folder: Text,
  workflow: Nullable(Type.Object({ name: Text, version: Type.Integer() })),
  state: Nullable(Text),
  open: Type.Boolean({ description: 'False in a final state.' }),
  version: Type.Integer(),
  subject: Text,
  text: Type.Optional(Type.String({ description: 'Left out of lists and batches.' })),
  from: Nullable(Text),
  createdBy: Nullable(Text),
  createdAt: Text,
  updatedAt: Text,
  fields: AnyObject,
  attachments: Type.Array(AttachmentView),
  readers: Texts,
  authors: Texts,
  request: Nullable(RequestView),
  transitions: Type.Array(Text, { description: 'The manual rows that are open to the caller.' }),
});
export type ItemView = Static<typeof ItemView>;

export const attachmentView = (
  { basePath }: Site,
  itemId: string,
  file: Attachment,
): Static<typeof AttachmentView> => ({
  ...file,
  url: `${basePath}/api/items/${itemId}/attachments/${file.hash}/${encodeURIComponent(file.filename.replace(/^\.*$/, 'file'))}`,
});

async function transitionsFor(registry: Registry, actor: Actor, item: ItemSummary): Promise<string[]> {
  if (!item.workflow || item.deleted) return [];
  const rows = (await registry.table(item.workflow)).rowsFor('onChange', item.state).filter((row) => row.manual);
  const folder = rows.length ? await registry.folder(item.folder) : undefined;
  const open = folder ? rows.filter((row) => !whyClosed(row, actor, item, folder, [])) : [];
  return [...new Set(open.map((row) => row.label))];
}

export async function itemView(site: Site, actor: Actor, item: ItemSummary & Partial<Item>): Promise<ItemView> {
  const { id, folder, workflow, state, open, version, subject, text, createdBy, createdAt, updatedAt } = item;
  return {
    id,
    folder,
    workflow,
    state,
    open,
    version,
    subject,
    text,
    from: senderOf(item),
    createdBy,
    createdAt,
    updatedAt,
    fields: item.fields,
    attachments: item.attachments.map((file) => attachmentView(site, id, file)),
    readers: item.readers,
    authors: item.authors,
    request: item.request && requestView(item.request),
    transitions: await transitionsFor(site.registry, actor, item),
  };
}

export const successOf = ({ event }: Submitted): number =>
  event.type === 'create' ? 201 : event.type === 'delete' ? 204 : 200;

/** An event may shut its own caller out, who then learns where the item went, and not what scripts made of it. */
export async function writtenView(site: Site, actor: Actor, item: ItemSummary & Partial<Item>): Promise<ItemView> {
  const folder = await site.registry.folder(item.folder);
  if (folder && mayRead(actor, item, folder)) return itemView(site, actor, item);
  const blank = { subject: '', fields: {}, readers: [], authors: [], request: null };
  return { ...(await itemView(site, actor, { ...item, ...blank })), transitions: [] };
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
  const { salt: _salt, ...more } = JSON.parse(details ?? '{}') as Details & { salt?: string };
  return { ...facts, notes: [], ...more };
}
