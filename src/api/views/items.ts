import { Type, type Static } from 'typebox';
import { timersOf, TimerView } from '../../authoring/explain.ts';
import { eligibilityOf } from '../../engine/requests/eligibility.ts';
import { requestView } from '../../engine/requests/tally.ts';
import { admits, mayChange, mayManage, mayRead, whyForbidden } from '../../engine/rights.ts';
import type { Table } from '../../engine/table/compile.ts';
import { HopSchema, type Folder } from '../../model/folder.ts';
import { nameInPath, withFields, type Attachment } from '../../model/attachment.ts';
import { parentOf, senderOf, type Item, type ItemSummary } from '../../model/item.ts';
import type { Request } from '../../model/request.ts';
import { AnyObject, Nullable } from '../../model/schema.ts';
import type { Row } from '../../model/table.ts';
import type { Actor, User } from '../../model/user.ts';
import type { Clock } from '../../runtime/clock.ts';
import type { Registry } from '../../sinks/registry.ts';
import type { Submitted } from '../../sinks/submission.ts';

export interface ItemViewParts {
  registry: Registry;
  clock: Clock;
  /** The path of the public address, which goes in front of every path that the API gives out. */
  basePath: string;
}

const Text = Type.String();
const Settable = Nullable(
  Type.Array(Text, { description: 'What the caller may set. Null: all that is not protected.' }),
);

const Abilities = Type.Object(
  {
    edit: Type.Boolean(),
    editFields: Settable,
    delete: Type.Boolean(),
    answer: Type.Boolean(),
    answerFor: Nullable(
      Type.String({ description: 'Whose seat an answer would fill: their own, or that of another.' }),
    ),
    manage: Type.Boolean({ description: 'Reassign a seat, and download the receipt.' }),
    transitions: Type.Array(Type.Object({ name: Text, newState: Nullable(Text), fields: Settable })),
    protected: Type.Array(Text, { description: 'The fields that the caller may never set.' }),
  },
  { description: "What is open to the caller now. No script is run for it, so a row's condition may still refuse." },
);
type Abilities = Static<typeof Abilities>;

const NO_ABILITIES: Abilities = {
  edit: false,
  editFields: [],
  delete: false,
  answer: false,
  answerFor: null,
  manage: false,
  transitions: [],
  protected: [],
};

/**
 * Asks the engine whose seat the caller could answer for. The engine cannot wait for the database, so this notes the
 * users and roles that it asks for, loads them, and asks again until none is missing.
 */
async function seatOwner({ registry, clock }: ItemViewParts, actor: Actor, item: ItemSummary): Promise<string | null> {
  const { request, asked } = item;
  if (request?.status !== 'open' || ![actor.email, ...actor.aliases].some((one) => asked.includes(one))) return null;
  const users = new Map<string, User | null>();
  const roles = new Map<string, string[]>();
  for (;;) {
    const missing = { users: new Set<string>(), roles: new Set<string>() };
    const people = {
      user(address: string) {
        if (!users.has(address)) missing.users.add(address);
        return users.get(address) ?? null;
      },
      members(role: string) {
        if (!roles.has(role)) missing.roles.add(role);
        return roles.get(role) ?? [];
      },
    };
    const { seat } = eligibilityOf({ item, input: { people, now: clock() } }, request, actor.email);
    if (missing.users.size + missing.roles.size === 0) return seat?.owner ?? null;
    for (const address of missing.users) users.set(address, await registry.user(address));
    for (const role of missing.roles)
      roles.set(
        role,
        (await registry.members(role)).map(({ email }) => email),
      );
  }
}

function abilitiesByTable(
  actor: Actor,
  item: ItemSummary,
  folder: Folder,
  table: Table,
): Omit<Abilities, 'answer' | 'answerFor' | 'manage'> {
  const isOpen = (row: Row) => !whyForbidden(row, actor, item, folder, []);
  const open = table.rowsFor('onChange', item.state).filter(isOpen);
  const protectedFields = [...table.protect]
    .filter(([, allowed]) => !admits(allowed, actor, item))
    .map(([name]) => name);
  const setsAll = mayChange(actor, item, folder);
  const settableBy = (rows: Row[]) =>
    setsAll && rows.length
      ? null
      : [...new Set(rows.flatMap((row) => row.edits))].filter((one) => !protectedFields.includes(one));

  const plain = open.filter((row) => !row.manual);
  const names = new Set(open.filter((row) => row.manual).map((row) => row.label));
  const transitions = Array.from(names, (name) => {
    const rows = open.filter((row) => row.label === name);
    // Rows of one name may lead to different states, and only their conditions tell which.
    const newState = rows.every((row) => row.newState === rows[0]?.newState) ? rows[0]?.newState : undefined;
    return { name, newState: newState ?? null, fields: settableBy(rows) };
  });
  const deletes = table.rowsFor('onDelete', item.state).some(isOpen);
  return {
    edit: plain.length > 0,
    editFields: settableBy(plain),
    delete: deletes,
    transitions,
    protected: protectedFields,
  };
}

async function abilitiesOf(parts: ItemViewParts, actor: Actor, item: ItemSummary, table?: Table): Promise<Abilities> {
  const folder = item.deleted ? undefined : await parts.registry.folder(item.folder);
  if (!folder) return NO_ABILITIES;
  const manage = mayManage(actor, folder);
  const answerFor = await seatOwner(parts, actor, item);
  if (table) return { manage, answer: answerFor !== null, answerFor, ...abilitiesByTable(actor, item, folder, table) };
  return mayChange(actor, item, folder)
    ? { ...NO_ABILITIES, edit: true, editFields: null, delete: true, manage }
    : { ...NO_ABILITIES, manage };
}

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
  fields: Nullable(Type.Array(Text, { description: 'For a task: the fields that an answer sets.' })),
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
  parent: Nullable(Text),
  children: Type.Array(Type.Object({ id: Text, folder: Text, state: Nullable(Text), open: Type.Boolean() }), {
    description: 'As its table has been told of them. GET /api/items?parent=ID has those that you may read, whole.',
  }),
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

const bodyUrl = ({ basePath }: Pick<ItemViewParts, 'basePath'>, itemId: string, hash: string, filename: string) =>
  `${basePath}/api/items/${itemId}/attachments/${hash}/${encodeURIComponent(nameInPath(filename))}`;

export function attachmentView(
  parts: Pick<ItemViewParts, 'basePath'>,
  itemId: string,
  file: Attachment,
): Static<typeof AttachmentView> {
  const { filename, contentType, size, hash, version = 1, fields = {} } = file;
  return { filename, contentType, size, hash, version, fields, url: bodyUrl(parts, itemId, hash, filename) };
}

function wholeRequestView(parts: ItemViewParts, itemId: string, request: Request): Static<typeof RequestView> {
  const { covers, fields = null, subject = null, text = null, attachments = [] } = request.terms;
  const later = request.status === 'open' ? request.seats.filter(({ holder }) => holder === null) : [];
  return {
    ...requestView(request),
    covers,
    fields,
    later: later.map(({ owner }) => owner),
    subject,
    text,
    attachments: attachments.map((file) => attachmentView(parts, itemId, file)),
  };
}

export async function itemView(
  parts: ItemViewParts,
  actor: Actor,
  item: ItemSummary & Partial<Item>,
): Promise<ItemView> {
  const { id, folder, workflow, state, open, version, subject, text, createdBy, createdAt, updatedAt } = item;
  const { origin, htmlHash, routedFrom: came } = item;
  const table = workflow ? await parts.registry.table(workflow) : undefined;
  const may = await abilitiesOf(parts, actor, item, table);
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
    htmlUrl: htmlHash && bodyUrl(parts, id, htmlHash, 'body.html'),
    rawUrl: origin && `${parts.basePath}/api/items/${id}/raw`,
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
    parent: parentOf(item),
    children: item.children?.map(({ version: _version, ...child }) => child) ?? [],
    fields: item.fields,
    attachments: item.attachments.map((file) => attachmentView(parts, id, file)),
    readers: item.readers,
    authors: item.authors,
    request: item.request && wholeRequestView(parts, id, item.request),
    timers: timersOf(item, table),
    transitions: may.transitions.map(({ name }) => name),
    may,
  };
}

export const successStatusOf = ({ event }: Submitted): number =>
  event.type === 'create' ? 201 : event.type === 'delete' ? 204 : 200;

/**
 * An event may take away its caller's right to read the item. They then see where it went, but not what scripts wrote
 * in it.
 */
export async function itemViewAfterWrite(
  parts: ItemViewParts,
  actor: Actor,
  item: ItemSummary & Partial<Item>,
): Promise<ItemView> {
  const folder = await parts.registry.folder(item.folder);
  if (folder && mayRead(actor, item, folder)) return itemView(parts, actor, item);
  const blank = { subject: '', fields: {}, readers: [], authors: [], request: null, timers: [], children: [] };
  const attachments = item.attachments.map((file) => withFields(file, undefined));
  return { ...(await itemView(parts, actor, { ...item, ...blank, attachments })), transitions: [], may: NO_ABILITIES };
}

export const etagOf = ({ version }: Pick<Item, 'version'>): Record<string, string> => ({ etag: `"${version}"` });
