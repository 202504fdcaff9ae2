// The server's side of an import: makes items of a batch of documents, and puts its messages through the inbox.
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { detectMimeType } from 'nodemailer/lib/mime-funcs';
import { addArrival, type ArrivingMail } from '../mail/in/accept.ts';
import { fingerprint } from '../mail/mime/fingerprint.ts';
import { Head } from '../mail/mime/head.ts';
import type { ReplyTokens } from '../mail/tokens.ts';
import type { CreateEvent } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import { storageFault, type JsonObject } from '../model/json.ts';
import { MAX_SUBJECT } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { CommitParts } from '../sinks/parts.ts';
import { creation, decode } from '../sinks/item-operations.ts';
import type { Sinks } from '../sinks/sinks.ts';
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
import { Bodies } from '../store/bodies.ts';
import { AlreadyDone } from '../store/commit.ts';
import { findWorkflow } from '../store/site.ts';
import { fieldsOf } from './field-sheet.ts';
import { splitLabel } from './label.ts';
import { refused, type ImportRequest, type ImportEntry, type ImportResult, type ImportResponse } from './protocol.ts';

export interface ImportParts extends CommitParts {
  sinks: Sinks;
  tokens: Pick<ReplyTokens, 'maskBytes'>;
}

/** Who imports, where to, and how. */
interface ImportContext {
  parts: ImportParts;
  actor: Actor;
  folder: string;
  quiet: boolean;
  fieldsOf(this: void, entry: ImportEntry): JsonObject | undefined;
  signal?: AbortSignal;
}

/** Turns a fault of one entry into that entry's result. A fault of the server is rethrown, and fails the batch. */
function asResult(error: unknown): ImportResult {
  if (!(error instanceof Refusal) || ['overloaded', 'unavailable'].includes(error.problem.code)) throw error;
  return refused(error.message);
}

const isResult = (value: object): value is ImportResult => 'status' in value;

interface PreparedDocument {
  submitted: Submitted;
  /**
   * One key has the relative path, and recognises the file after its folder has moved. The other has the full path, and
   * recognises it when the import starts from another folder.
   */
  keys: string[];
  fieldsHash: string | null;
}

async function prepareDocument(context: ImportContext, entry: ImportEntry): Promise<PreparedDocument> {
  const { folder, quiet } = context;
  const { name, place = name, base64, subject = name.slice(-MAX_SUBJECT).toWellFormed() } = entry;
  const filename = posix.basename(name);
  const fields = context.fieldsOf(entry);
  const attachments = [{ filename, contentType: detectMimeType(filename), base64 }];
  const submitted = await creation(context, folder, { subject, fields, attachments });
  const event = { ...(submitted.event as CreateEvent), quiet };
  const hashWith = (value: unknown) => sha256(JSON.stringify([folder, event.content.attachments[0]?.hash, value]));
  const inOrder = Object.entries(fields ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    submitted: { ...submitted, event },
    keys: [...new Set([place, name].map((path) => hashWith(path.normalize())))],
    fieldsHash: inOrder.length ? hashWith(inOrder) : null,
  };
}

function resultIfKnown(
  { keys, fieldsHash }: PreparedDocument,
  known: Map<string, ImportedDocument>,
): ImportResult | undefined {
  const [earlier] = keys.flatMap((key) => known.get(key) ?? []);
  if (!earlier) return undefined;
  const { itemId } = earlier;
  if (fieldsHash === null || fieldsHash === earlier.fieldsHash) return { status: 'present', itemId };
  return { ...refused(`It was imported before, with other fields. Change those in the item ${itemId}.`), itemId };
}

/** The keys commit together with the item, so if two imports race, the loser finds the winner's item. */
async function store({ parts: { db, sinks } }: ImportContext, document: PreparedDocument): Promise<ImportResult> {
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
async function importDocuments(context: ImportContext, entries: ImportEntry[]): Promise<ImportResult[]> {
  const documents = await Promise.all(entries.map((entry) => prepareDocument(context, entry).catch(asResult)));
  const keys = documents.flatMap((one) => (isResult(one) ? [] : one.keys));
  const known = await importedDocuments(context.parts.db, keys);
  return Promise.all(
    documents.map(async (one) => (isResult(one) ? one : (resultIfKnown(one, known) ?? store(context, one)))),
  );
}

const MAX_INBOX_WAIT_MS = 60_000;

interface PreparedMessage extends ArrivingMail {
  fingerprint: string;
  /** The fingerprint before tokens were masked, which is the stored one if the message was ever delivered here. */
  delivered: string;
  /** The item that it was exported from. */
  exportedFrom: string | undefined;
}

async function prepareMessage(
  { parts: { tokens, limits }, actor, folder, quiet, fieldsOf }: ImportContext,
  entry: ImportEntry,
) {
  const bodies = new Bodies();
  const { hash } = decode({ filename: entry.name, base64: entry.base64 }, bodies);
  const { label, raw: given } = splitLabel(bodies.get(hash) as Buffer);
  if (given.length === 0) throw new Refusal('bad_request', 'The message is empty.');
  if (given.length > limits.messageBytes) throw new Refusal('too_large', `It has over ${limits.messageBytes} bytes.`);
  const { attachmentFields, joins } = label ?? {};
  const fields = { ...label?.fields, ...fieldsOf(entry) };
  const fault = storageFault(fields, limits.jsonDepth) ?? storageFault(attachmentFields, limits.jsonDepth, -1);
  if (fault) throw new Refusal('bad_request', `Its list of fields ${fault}.`);

  // Tokens in the headers are masked. Otherwise a copy of a reply would be taken for the reply itself, and the real one
  // would then be dropped as a duplicate.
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
  } satisfies PreparedMessage;
}

/**
 * Waits until the inbox has handled these messages, so that an import never puts more than a batch before live mail.
 */
async function waitForInbox({ parts, folder, signal }: ImportContext, fingerprints: string[]) {
  for (const start = performance.now(); ;) {
    const statuses = await importedMailStatuses(parts.db, folder, fingerprints);
    if (![...statuses.values()].some(({ isAwaited }) => isAwaited)) return statuses;
    const waited = performance.now() - start;
    if (waited > MAX_INBOX_WAIT_MS)
      throw new Refusal('overloaded', 'The mail is stored, and has yet to be read. Try again.');
    await sleep(10 + waited / 10, undefined, { signal });
  }
}

function resultOf(status: ImportedMailStatus | undefined, isNew: boolean): ImportResult {
  if (status?.isPutOff) return refused('It could not be read. The server has it, and will try again.');
  if (status?.refusal) return refused(status.refusal);
  if (status?.itemId) return { status: isNew ? 'imported' : 'present', itemId: status.itemId };
  return status?.isErased ? { status: 'present' } : refused('It came before and was not taken. See the incidents.');
}

/** Puts messages through the inbox, which remembers all the mail that a folder ever had, and returns their results. */
async function importMessages(context: ImportContext, entries: ImportEntry[]): Promise<ImportResult[]> {
  const { db, sinks, clock } = context.parts;
  const { folder } = context;
  const all: (PreparedMessage | ImportResult)[] = await Promise.all(
    entries.map((entry) => prepareMessage(context, entry).catch(asResult)),
  );
  const messages = all.filter((one): one is PreparedMessage => !isResult(one));
  const fingerprints = [...new Set(messages.flatMap((one) => [one.fingerprint, one.delivered]))];
  const exportedFrom = messages.flatMap((one) => one.exportedFrom ?? []);
  const stillHere = await itemsAmong(db, folder, exportedFrom);
  const forgotten = await forgetRefusedMail(db, folder, fingerprints);
  const known = await importedMailStatuses(db, folder, fingerprints);

  const unseen = new Map<string, PreparedMessage>();
  for (const one of messages) {
    const isKnown = known.has(one.fingerprint) || known.has(one.delivered) || stillHere.has(one.exportedFrom ?? '');
    if (!isKnown && !unseen.has(one.fingerprint)) unseen.set(one.fingerprint, one);
  }
  const bytes = [...unseen.values()].reduce((total, { raw }) => total + raw.length, 0);
  await sinks.write((writes) => unseen.forEach((one) => addArrival(writes, one, clock())), bytes);
  await repointRefusals(db, folder, forgotten);

  const statuses = await waitForInbox(context, fingerprints);
  return all.map((one) => {
    if (isResult(one)) return one;
    if (stillHere.has(one.exportedFrom ?? '')) return { status: 'present', itemId: one.exportedFrom };
    const status = statuses.get(one.fingerprint) ?? statuses.get(one.delivered);
    return resultOf(status, unseen.get(one.fingerprint) === one);
  });
}

const IMPORTERS = { document: importDocuments, message: importMessages };

/** Imports one batch. It is safe to repeat, and resolves once every entry has been dealt with. */
export async function importBatch(
  { parts, actor, signal }: { parts: ImportParts; actor: Actor; signal?: AbortSignal },
  { name: folder, workflow }: Folder,
  { entries, ...options }: ImportRequest,
): Promise<ImportResponse> {
  const { db, limits } = parts;
  const table = workflow && (await findWorkflow(db, workflow.name, workflow.version));
  const context: ImportContext = {
    ...{ parts, actor, folder, signal },
    quiet: !options.sendMail,
    fieldsOf: ({ cells }) => cells && fieldsOf(cells, table?.source.fields ?? {}, options),
  };
  const resultOf = new Map<ImportEntry, ImportResult | undefined>();
  for (const [kind, importAll] of Object.entries(IMPORTERS)) {
    const ofKind = entries.filter((entry) => entry.kind === kind);
    const results = ofKind.length ? await importAll(context, ofKind) : [];
    ofKind.forEach((entry, index) => resultOf.set(entry, results[index]));
  }
  const results = entries.flatMap((entry) => resultOf.get(entry) ?? []);
  const reached = results.flatMap(({ status, itemId }) => (status === 'imported' && itemId) || []);
  return { results, withTimers: table ? await countWithTimers(db, reached) : 0, mostBytes: limits.messageBytes };
}
