import type { Static } from 'typebox';
import { checkMaySubmit } from '../engine/rights.ts';
import type { ChangeEvent, KeptAttachment } from '../model/event.ts';
import type { ChangeBody, CreateBody, ItemUpload, TransitionBody, UploadOrKept } from '../model/item-input.ts';
import { withFields, type Attachment } from '../model/attachment.ts';
import { Refusal } from '../model/problem.ts';
import { describeFindings } from '../model/schema.ts';
import { ADHOC_PREFIX, type Published, type TableSource } from '../model/table.ts';
import type { Actor } from '../model/user.ts';
import { newId, sha256 } from '../runtime/crypto.ts';
import { Bodies } from '../store/bodies.ts';
import type { CommitParts } from './parts.ts';
import type { Submitted } from './submission.ts';

// Turns what a caller gives into the events that the commit path takes.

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

/** Checks a table that comes with an item. It is stored only when that item is committed. */
async function adhocTable({ actor, parts }: Caller, folderName: string, given: object): Promise<Published> {
  // The right to bring a table is checked first, so that only those who have it can spend the checker's time.
  const folder = await parts.registry.folder(folderName);
  if (!folder) throw new Refusal('not_found', `There is no folder "${folderName}".`);
  checkMaySubmit(actor, folder, true);

  const source = given as TableSource;
  if (source.mode === 'privileged') throw new Refusal('forbidden', 'An ad-hoc table is always restricted.');
  const { errors } = await parts.sandbox.checkTable(source);
  if (source.use) errors.push({ path: '/use', message: 'an ad-hoc table stands alone; remove it' });
  if (errors.length) {
    const problems = errors.map(({ path, message }) => ({ path: `/workflow${path}`, message }));
    throw new Refusal('invalid_workflow', `The item's table is not right: ${describeFindings(problems)}`, { problems });
  }
  const name = ADHOC_PREFIX + sha256(JSON.stringify([actor.email, source]));
  const published = { name, version: 1, source, uses: [], publishedBy: actor.email };
  parts.registry.remember(published);
  return published;
}

export async function creation(caller: Caller, folder: string, body: Static<typeof CreateBody>): Promise<Submitted> {
  const table = body.workflow && (await adhocTable(caller, folder, body.workflow));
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
