import type { Content } from '../model/item.ts';
import { storageFault } from '../model/json.ts';
import { MAX_ATTACHMENTS, MAX_SUBJECT, type Limits } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';

/** A UTF-16 code unit takes at most three bytes, so short text need not be encoded to know that it fits. */
export const exceedsBytes = (text: string, bytes: number): boolean =>
  text.length * 3 > bytes && new TextEncoder().encode(text).length > bytes;

/** Holds for what a caller sends and for what scripts make of it, since many small edits can add up. */
export function checkSize({ subject, fields, attachments }: Content, limits: Limits): void {
  const refuse = (detail: string) => new Refusal('too_large', detail);
  if (subject.length > MAX_SUBJECT) throw refuse(`The subject is longer than ${MAX_SUBJECT} characters.`);
  if (attachments.length > MAX_ATTACHMENTS) throw refuse(`An item can have ${MAX_ATTACHMENTS} attachments at most.`);
  if (attachments.reduce((total, file) => total + file.size, 0) > limits.messageBytes) {
    throw refuse(`The attachments are larger than ${limits.messageBytes} bytes in all.`);
  }
  const fault = storageFault(fields, limits.jsonDepth);
  if (fault) throw refuse(`The object "fields" ${fault}.`);
  if (exceedsBytes(JSON.stringify(fields), limits.fieldsBytes)) {
    throw refuse(`The fields are larger than ${limits.fieldsBytes} bytes.`);
  }
  const described = attachments.filter((file) => file.fields);
  if (described.length === 0) return;
  const faultInFiles = storageFault(described, limits.jsonDepth);
  if (faultInFiles) throw refuse(`The list "attachments" ${faultInFiles}.`);
  if (exceedsBytes(JSON.stringify(described.map((file) => file.fields)), limits.fieldsBytes)) {
    throw refuse(`The fields of the attachments are larger than ${limits.fieldsBytes} bytes in all.`);
  }
}
