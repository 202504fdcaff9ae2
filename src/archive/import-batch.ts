import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { detectMimeType } from 'nodemailer/lib/mime-funcs';
import { creation, decode } from '../sinks/item-operations.ts';
import { addArrival, type ArrivingMail } from '../mail/in/accept.ts';
import { fingerprint } from '../mail/mime/fingerprint.ts';
import { Head } from '../mail/mime/head.ts';
import type { MailParts } from '../mail/parts.ts';
import type { CreateEvent } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import { storageFault, type JsonObject } from '../model/json.ts';
import { MAX_SUBJECT } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { CommitParts } from '../sinks/commit-group.ts';
import type { Outcome, Submitted } from '../sinks/submission.ts';
import {
  countWithTimers,
  forgetRefusedMail,
  importedDocuments,
  itemsAmong,
  importedMailStatuses,
  repointRefusals,
  type ImportedDocument,
  type ImportedMailStatus,
} from '../store/archive.ts';
import { AlreadyDone } from '../store/commit.ts';
import { Bodies } from '../store/bodies.ts';
import { findWorkflow } from '../store/site.ts';
import { fieldsOf } from './field-sheet.ts';
import { unlabelled } from './label.ts';
import { refused, type Batch, type Entry, type Result, type Taken } from './protocol.ts';

export type ImportParts = MailParts & CommitParts;

/** Who imports, where to, and how. */
export interface Intake {
  parts: ImportParts;
  actor: Actor;
  folder: string;
  quiet: boolean;
  fieldsOf(this: void, entry: Entry): JsonObject | undefined;
  signal?: AbortSignal;
}

/** What is wrong with one entry is that entry's result. What is wrong with the server fails the batch. */
export function asResult(error: unknown): Result {
  if (!(error instanceof Refusal) || ['overloaded', 'unavailable'].includes(error.problem.code)) throw error;
  return refused(error.message);
}

export const isResult = (value: object): value is Result => 'status' in value;

interface Document {
  submitted: Submitted;
  /** By its name it is known when its folder has moved, and by its place when the import starts from another level. */
  keys: string[];
  fieldsHash: string | null;
}

async function documentOf(intake: Intake, entry: Entry): Promise<Document> {
  const { folder, quiet } = intake;
  const { name, place = name, base64, subject = name.slice(-MAX_SUBJECT).toWellFormed() } = entry;
  const filename = posix.basename(name);
  const fields = intake.fieldsOf(entry);
  const attachments = [{ filename, contentType: detectMimeType(filename), base64 }];
  const submitted = await creation(intake, folder, { subject, fields, attachments });
  const event = { ...(submitted.event as CreateEvent), quiet };
  const hashWith = (value: unknown) => sha256(JSON.stringify([folder, event.content.attachments[0]?.hash, value]));
  const inOrder = Object.entries(fields ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    submitted: { ...submitted, event },
    keys: [...new Set([place, name].map((path) => hashWith(path.normalize())))],
    fieldsHash: inOrder.length ? hashWith(inOrder) : null,
  };
}

function resultIfKnown({ keys, fieldsHash }: Document, known: Map<string, ImportedDocument>): Result | undefined {
  const [earlier] = keys.flatMap((key) => known.get(key) ?? []);
  if (!earlier) return undefined;
  const { itemId } = earlier;
  if (fieldsHash === null || fieldsHash === earlier.fieldsHash) return { status: 'present', itemId };
  return { ...refused(`It was imported before, with other fields. Change those in the item ${itemId}.`), itemId };
}

/** The keys commit with the item, so of two imports that race, one finds what the other left. */
async function store({ parts: { db, sinks } }: Intake, document: Document): Promise<Result> {
  const { submitted, keys, fieldsHash } = document;
  const { itemId } = submitted.event;
  try {
    const [{ problem }] = (await sinks.submit({
      events: [submitted],
      key: `import ${keys[0]}`,
      alongside(writes, [outcome]) {
        if (!outcome?.problem) for (const key of keys) writes.add('imports', { key, itemId, fieldsHash });
      },
    })) as [Outcome];
    return problem ? refused(problem.detail) : { status: 'imported', itemId };
  } catch (error) {
    const known = error instanceof AlreadyDone && resultIfKnown(document, await importedDocuments(db, keys));
    return known || asResult(error);
  }
}

/** Makes an item of each document that the folder has never had. */
export async function takeDocuments(intake: Intake, entries: Entry[]): Promise<Result[]> {
  const documents = await Promise.all(entries.map((entry) => documentOf(intake, entry).catch(asResult)));
  const known = await importedDocuments(
    intake.parts.db,
    documents.flatMap((one) => (isResult(one) ? [] : one.keys)),
  );
  return Promise.all(
    documents.map(async (one) => (isResult(one) ? one : (resultIfKnown(one, known) ?? store(intake, one)))),
  );
}

const PATIENCE_MS = 60_000;

interface Message extends ArrivingMail {
  fingerprint: string;
  /** The one that it has if it was ever delivered here. */
  delivered: string;
  /** The item that it was exported from. */
  exportedFrom: string | undefined;
}

async function messageOf({ parts: { tokens, limits }, actor, folder, quiet, fieldsOf }: Intake, entry: Entry) {
  const bodies = new Bodies();
  const { hash } = decode({ filename: entry.name, base64: entry.base64 }, bodies);
  const { label, raw: given } = unlabelled(bodies.get(hash) as Buffer);
  if (given.length === 0) throw new Refusal('bad_request', 'The message is empty.');
  if (given.length > limits.messageBytes) throw new Refusal('too_large', `It has over ${limits.messageBytes} bytes.`);
  const { attachmentFields, joins } = label ?? {};
  const fields = { ...label?.fields, ...fieldsOf(entry) };
  const fault = storageFault(fields, limits.jsonDepth) ?? storageFault(attachmentFields, limits.jsonDepth, -1);
  if (fault) throw new Refusal('bad_request', `Its list of fields ${fault}.`);

  // With its tokens, a copy of a reply would pass for the reply itself, which would then be dropped as a repeat.
  const head = given.subarray(0, new Head(given).bodyStart);
  const masked = tokens.maskBytes(head);
  const raw = masked.equals(head) ? given : Buffer.concat([masked, given.subarray(head.length)]);
  const delivered = fingerprint(given);
  const restored = { fields, attachmentFields, joins, startsItem: label && !joins };
  return {
    raw,
    recipients: [],
    arrival: { via: 'import', by: actor.email, quiet, restored },
    destinations: new Map([[folder, []]]),
    fingerprint: raw === given ? delivered : fingerprint(raw),
    delivered,
    exportedFrom: label?.item.toLowerCase(),
  } satisfies Message;
}

/** Waiting for the inbox is what holds an import back, so it never has more than a batch ahead of live mail. */
async function whenHandled({ parts, folder, signal }: Intake, fingerprints: string[]) {
  for (const start = performance.now(); ;) {
    const standings = await importedMailStatuses(parts.db, folder, fingerprints);
    if (![...standings.values()].some(({ isAwaited }) => isAwaited)) return standings;
    const waited = performance.now() - start;
    if (waited > PATIENCE_MS) throw new Refusal('overloaded', 'The mail is stored, and has yet to be read. Try again.');
    await sleep(10 + waited / 10, undefined, { signal });
  }
}

function resultOf(standing: ImportedMailStatus | undefined, isNew: boolean): Result {
  if (standing?.isPutOff) return refused('It could not be read. The server has it, and will try again.');
  if (standing?.refusal) return refused(standing.refusal);
  if (standing?.itemId) return { status: isNew ? 'imported' : 'present', itemId: standing.itemId };
  return standing?.isErased ? { status: 'present' } : refused('It came before and was not taken. See the incidents.');
}

/** Puts messages through the inbox, which knows for ever what a folder has had, and says what became of each. */
export async function takeMail(intake: Intake, entries: Entry[]): Promise<Result[]> {
  const { db, sinks, clock } = intake.parts;
  const { folder } = intake;
  const all: (Message | Result)[] = await Promise.all(entries.map((entry) => messageOf(intake, entry).catch(asResult)));
  const messages = all.filter((one): one is Message => !isResult(one));
  const fingerprints = [...new Set(messages.flatMap((one) => [one.fingerprint, one.delivered]))];
  const atHome = await itemsAmong(
    db,
    folder,
    messages.flatMap((one) => one.exportedFrom ?? []),
  );
  const forgotten = await forgetRefusedMail(db, folder, fingerprints);
  const known = await importedMailStatuses(db, folder, fingerprints);

  const fresh = new Map<string, Message>();
  for (const one of messages) {
    const isKnown = known.has(one.fingerprint) || known.has(one.delivered) || atHome.has(one.exportedFrom ?? '');
    if (!isKnown && !fresh.has(one.fingerprint)) fresh.set(one.fingerprint, one);
  }
  const bytes = [...fresh.values()].reduce((total, { raw }) => total + raw.length, 0);
  await sinks.write((writes) => fresh.forEach((one) => addArrival(writes, one, clock())), bytes);
  await repointRefusals(db, folder, forgotten);

  const standings = await whenHandled(intake, fingerprints);
  return all.map((one) => {
    if (isResult(one)) return one;
    if (atHome.has(one.exportedFrom ?? '')) return { status: 'present', itemId: one.exportedFrom };
    const standing = standings.get(one.fingerprint) ?? standings.get(one.delivered);
    return resultOf(standing, fresh.get(one.fingerprint) === one);
  });
}

const TAKERS = { document: takeDocuments, message: takeMail };

/** The server's side of every import. It is safe to repeat, and resolves once every entry has been dealt with. */
export async function takeBatch(
  { parts, actor, signal }: { parts: ImportParts; actor: Actor; signal?: AbortSignal },
  { name: folder, workflow }: Folder,
  { entries, ...options }: Batch,
): Promise<Taken> {
  const { db, limits } = parts;
  const table = workflow && (await findWorkflow(db, workflow.name, workflow.version));
  const intake: Intake = {
    ...{ parts, actor, folder, signal },
    quiet: !options.sendMail,
    fieldsOf: ({ cells }) => cells && fieldsOf(cells, table?.source.fields ?? {}, options),
  };
  const resultOf = new Map<Entry, Result | undefined>();
  for (const [kind, take] of Object.entries(TAKERS)) {
    const ofKind = entries.filter((entry) => entry.kind === kind);
    const results = ofKind.length ? await take(intake, ofKind) : [];
    ofKind.forEach((entry, index) => resultOf.set(entry, results[index]));
  }
  const results = entries.flatMap((entry) => resultOf.get(entry) ?? []);
  const reached = results.flatMap(({ status, itemId }) => (status === 'imported' && itemId) || []);
  return { results, withTimers: table ? await countWithTimers(db, reached) : 0, mostBytes: limits.messageBytes };
}
