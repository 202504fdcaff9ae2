import { posix } from 'node:path';
import { detectMimeType } from 'nodemailer/lib/mime-funcs';
import type { CreateEvent } from '../../model/event.ts';
import { MAX_SUBJECT } from '../../model/limits.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { creation } from '../../api/item-operations.ts';
import type { Outcome, Submitted } from '../../sinks/submission.ts';
import { importedDocuments, type ImportedDocument } from '../../store/archive/imports.ts';
import { AlreadyDone } from '../../store/commit/writes.ts';
import { refused, type Entry, type Result } from '../protocol.ts';
import { asResult, isResult, type Intake } from './intake.ts';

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
