import type { Change, Changes, Details } from '../model/audit.ts';
import { applyChange } from '../model/changes.ts';
import type { Attachment } from '../model/attachment.ts';
import type { Content, ItemSummary } from '../model/item.ts';
import { sameJson, type Json } from '../model/json.ts';
import type { Answer } from '../model/request.ts';
import { sha256 } from '../runtime/crypto.ts';

/** What an item says, with its text named by hash. */
export type NamedContent = Omit<Content, 'text'>;

export const NO_CONTENT: NamedContent = { subject: '', textHash: null, htmlHash: null, fields: {}, attachments: [] };

/** Canonical JSON (RFC 8785). Entries do not record the order of keys, so the hash must not depend on it. */
function canonical(value: Json | undefined): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  let members = '';
  for (const key of Object.keys(value).sort())
    members += `${members && ','}${JSON.stringify(key)}:${canonical(value[key])}`;
  return `{${members}}`;
}

/** A first version with no fields is hashed by its first four values alone, as it was in the oldest entries. */
function hashedValuesOf({ filename, contentType, size, hash, fields, version, replaces }: Attachment): Json[] {
  const facts = [filename, contentType, size, hash];
  return (fields ?? version ?? replaces) ? [...facts, fields ?? {}, version ?? 1, replaces ?? null] : facts;
}

export function contentHash({ subject, textHash, htmlHash, fields, attachments }: NamedContent): string {
  return sha256(canonical([subject, textHash, htmlHash, fields, attachments.map(hashedValuesOf)]));
}

const after = <T>(change: Change | undefined, before: T): T => (change ? (applyChange(before, change) as T) : before);

/** Returns the same object if the content has not changed. */
export function withChanges(
  content: NamedContent,
  { subject, text, html, attachments, fields }: Changes,
): NamedContent {
  if (!(subject ?? text ?? html ?? attachments ?? fields)) return content;
  return {
    subject: after(subject, content.subject),
    textHash: after(text, content.textHash),
    htmlHash: after(html, content.htmlHash),
    fields: after(fields && { within: fields }, content.fields),
    attachments: after(attachments, content.attachments),
  };
}

export const bodiesOf = ({ textHash, htmlHash, attachments }: NamedContent): string[] =>
  [textHash, htmlHash, ...attachments.map((file) => file.hash)].filter((hash) => hash !== null);

// An item's progress is all that it holds besides its content: its request with seats, policy and answers, who is
// barred, its table, its timers. Entries record hashes of it, so that a change made by no event shows.

const CONTENT_KEYS = ['subject', 'text', 'textHash', 'htmlHash', 'fields', 'attachments'];
const WITHOUT_CONTENT = Object.fromEntries(CONTENT_KEYS.map((key) => [key, undefined]));

/**
 * It names the keys to leave out, so that any key which items gain is covered. The database keeps the order of keys.
 */
export const progressHash = (item: ItemSummary & { text?: string }): string =>
  sha256(JSON.stringify({ ...item, ...WITHOUT_CONTENT }));

export const choicesIn = (answers: Answer[]): string[] => answers.map(({ choice }) => choice);

/** The choices that a chain records, for each request by its id, in the order in which they were made. */
export class RecordedChoices {
  readonly #byRequest = new Map<string, string[]>();

  add({ answer }: Details): void {
    if (answer) this.#byRequest.getOrInsert(answer.request, []).push(answer.choice);
  }

  are(request: string, choices: string[]): boolean {
    return sameJson(this.#byRequest.get(request) ?? [], choices);
  }
}

/**
 * Compares a stored item with the details of its last entry. Either may have been tampered with, and so have any shape.
 */
export function faultInItem(item: ItemSummary, last: Details, recorded: RecordedChoices): string | undefined {
  try {
    if (contentHash(item) !== last.contentHash) return "The item's content is not what this entry, its last, records.";
    const { request } = item;
    // Entries of version 0.1 have no hash of the progress, but they do have the answers.
    const holds = last.progress
      ? progressHash(item) === last.progress.after
      : !request || recorded.are(request.id, choicesIn(request.answers));
    return holds ? undefined : "The item's request, people or timers are not what this entry, its last, records.";
  } catch {
    return 'The item is not as Buckslip writes it.';
  }
}
