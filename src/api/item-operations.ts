import { Type, type Static } from 'typebox';
import { checkMaySubmit } from '../engine/rights.ts';
import type { ChangeEvent, KeptAttachment } from '../model/event.ts';
import { withFields, type Attachment } from '../model/item.ts';
import { MAX_ATTACHMENTS, MAX_COMMENT } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import { Address, AnyObject, Nullable, Options, Strict } from '../model/schema.ts';
import type { Actor } from '../model/user.ts';
import { newId } from '../runtime/crypto.ts';
import { Bodies } from '../store/bodies.ts';
import { adhocTable } from '../administration/workflows.ts';
import type { CommitParts } from '../sinks/commit-group.ts';
import type { Submitted } from '../sinks/submission.ts';

const { Optional } = Type;
const Text = Type.String();
export const Filename = Type.String({ minLength: 1, maxLength: 1000 });
export const Comment = Type.String({ maxLength: MAX_COMMENT });

export const Upload = Strict({
  filename: Filename,
  contentType: Optional(Type.String({ maxLength: 255 })),
  base64: Text,
});

/** A file of an item. */
export const ItemUpload = Strict({ ...Upload.properties, fields: Optional(AnyObject) });

const UploadOrKept = Type.Object(
  {
    filename: Filename,
    contentType: Optional(Type.String({ maxLength: 255 })),
    base64: Optional(Text),
    hash: Optional(Text),
    fields: Optional(AnyObject),
  },
  { description: 'A new file has base64. One to keep is given as the item shows it, or by its hash and filename.' },
);

const Attachments = Type.Array(UploadOrKept, { maxItems: MAX_ATTACHMENTS, description: 'Replaces the whole list.' });

export const CreateBody = Options({
  subject: Text,
  text: Text,
  html: Text,
  fields: AnyObject,
  attachments: Type.Array(ItemUpload, { maxItems: MAX_ATTACHMENTS }),
  onBehalfOf: Address,
  workflow: Type.Object({}, { description: 'A table for this item alone, where the folder allows that.' }),
});

export const ChangeBody = Options({
  subject: Nullable(Text),
  text: Nullable(Text),
  fields: AnyObject,
  attachments: Nullable(Attachments),
  comment: Comment,
});

export const TransitionBody = Options({
  name: Type.String({ maxLength: 200 }),
  state: Type.String({ maxLength: 200 }),
  fields: AnyObject,
  attachments: Attachments,
  comment: Comment,
});

export interface Caller {
  actor: Actor;
  parts: CommitParts;
}

export interface Target {
  itemId: string;
  ifVersion?: number[];
}

/** Node.js skips what is not base64, which would store a damaged file in silence. */
export function decode(upload: Static<typeof ItemUpload>, bodies: Bodies): Attachment {
  const { filename, contentType, base64, fields } = upload;
  const data = base64.replace(/\s+/g, '').replace(/={1,2}$/, '');
  if (/[^\w+/-]/.test(data) || data.length % 4 === 1) {
    throw new Refusal('bad_request', `The attachment "${filename}" is not valid base64.`);
  }
  const bytes = Buffer.from(data, 'base64');
  const stored = {
    contentType: contentType || 'application/octet-stream',
    size: bytes.length,
    hash: bodies.add(bytes),
  };
  return withFields({ filename, ...stored }, fields);
}

function uploadOrKept(file: Static<typeof UploadOrKept>, bodies: Bodies): Attachment | KeptAttachment {
  const { filename, base64, hash, fields } = file;
  if (base64 !== undefined) return decode({ ...file, base64 }, bodies);
  if (hash !== undefined) return { filename, hash, fields };
  throw new Refusal('bad_request', `The attachment "${filename}" needs base64, or the hash of one that the item has.`);
}

export function withinLimit(bodies: Bodies, { parts: { limits } }: Caller): Bodies {
  if (bodies.bytes <= limits.messageBytes) return bodies;
  throw new Refusal('too_large', `The text and attachments are larger than ${limits.messageBytes} bytes.`);
}

/** The right to bring a table is checked first, so that only those who have it can spend the checker's time. */
async function tableFor({ actor, parts }: Caller, name: string, source: object) {
  const folder = await parts.registry.folder(name);
  if (!folder) throw new Refusal('not_found', `There is no folder "${name}".`);
  checkMaySubmit(actor, folder, true);
  return adhocTable(parts, actor, source);
}

export async function creation(caller: Caller, folder: string, body: Static<typeof CreateBody>): Promise<Submitted> {
  const table = body.workflow && (await tableFor(caller, folder, body.workflow));
  const adhoc = table && { name: table.name, version: table.version };
  const { subject = '', text = '', html, fields = {}, attachments = [], onBehalfOf } = body;
  const bodies = new Bodies();
  const content = {
    subject,
    text,
    textHash: bodies.addText(text),
    htmlHash: bodies.addText(html),
    fields,
    attachments: attachments.map((file) => decode(file, bodies)),
  };
  const event = { type: 'create', itemId: newId(), folder, actor: caller.actor, content, onBehalfOf, adhoc } as const;
  return { event, table, bodies: withinLimit(bodies, caller) };
}

/** As in any merge patch, null empties. */
export function change(
  caller: Caller,
  target: Target,
  { subject, text, fields, attachments, comment }: Static<typeof ChangeBody>,
  transition?: ChangeEvent['transition'],
): Submitted {
  const bodies = new Bodies();
  const patch: ChangeEvent['patch'] = { fields };
  if (subject !== undefined) patch.subject = subject ?? '';
  if (text !== undefined) Object.assign(patch, { text: text ?? '', textHash: bodies.addText(text) });
  if (attachments !== undefined) patch.attachments = (attachments ?? []).map((file) => uploadOrKept(file, bodies));
  const event = { type: 'change', ...target, actor: caller.actor, patch, transition, comment } as const;
  return { event, bodies: withinLimit(bodies, caller) };
}

export function transition(caller: Caller, target: Target, body: Static<typeof TransitionBody>): Submitted {
  const { name, state, ...patch } = body;
  if (name === undefined && state === undefined)
    throw new Refusal('bad_request', 'Give the name of a row, or a state.');
  return change(caller, target, patch, { name, state });
}

export const deletion = ({ actor }: Caller, target: Target): Submitted => ({
  event: { type: 'delete', ...target, actor },
});
