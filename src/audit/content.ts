import type { Change, Changes } from '../model/audit.ts';
import { applyChange } from '../model/changes.ts';
import type { Attachment, Content } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import { sha256 } from '../runtime/crypto.ts';

/** What an item says, with its text named by hash. */
export type NamedContent = Omit<Content, 'text'>;

export const NO_CONTENT: NamedContent = { subject: '', textHash: null, htmlHash: null, fields: {}, attachments: [] };

/** RFC 8785. Entries do not record the order of keys, so the hash must not depend on it. */
function canonical(value: Json | undefined): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  let members = '';
  for (const key of Object.keys(value).sort())
    members += `${members && ','}${JSON.stringify(key)}:${canonical(value[key])}`;
  return `{${members}}`;
}

/** A first version with no fields has only the first four, as in the entries from before there were more. */
function factsOf({ filename, contentType, size, hash, fields, version, replaces }: Attachment): Json[] {
  const facts = [filename, contentType, size, hash];
  return (fields ?? version ?? replaces) ? [...facts, fields ?? {}, version ?? 1, replaces ?? null] : facts;
}

export function contentHash({ subject, textHash, htmlHash, fields, attachments }: NamedContent): string {
  return sha256(canonical([subject, textHash, htmlHash, fields, attachments.map(factsOf)]));
}

const after = <T>(change: Change | undefined, before: T): T => (change ? (applyChange(before, change) as T) : before);

/** The very same object, where nothing that it says has changed. */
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
