import { simpleParser } from 'mailparser';
import { compose, type MailToCompose } from '../../../../src/mail/out/compose/compose.ts';
import type { JsonObject } from '../../../../src/model/json.ts';
import type { Letter, Notice, RequestLetter, RequestContent } from '../../../../src/model/letter.ts';

export const REPLY_TO = 'expenses+k3v9q2@flow.example';

/** In these tests a body's bytes are its hash. */
export const file = (filename: string, contentType = 'application/pdf', hash = `bytes of ${filename}`) => ({
  filename,
  contentType,
  size: Buffer.byteLength(hash),
  hash,
});

export const fieldsOf = (fields: JsonObject): RequestContent['fields'] =>
  Object.entries(fields).map(([name, value]) => ({ name, label: name, value }));

export const notice = (more: Partial<Notice> = {}): Notice => ({
  kind: 'notice',
  to: ['ann@example.com'],
  subject: 'Your claim',
  text: 'It was paid.',
  ...more,
});

export const request = (sheet: Partial<RequestContent> = {}, more: Partial<RequestLetter> = {}): RequestLetter => ({
  kind: 'request',
  to: ['boss@example.com'],
  subject: 'Trip to Lyon',
  requestId: 'r1',
  reason: 'first',
  confirms: false,
  sheet: {
    subject: 'Trip to Lyon',
    text: null,
    fields: [],
    attachments: [],
    submitter: { email: 'ann@example.com', name: 'Ann Lee', verified: true },
    note: {},
    choices: ['approve', 'reject'],
    ...sheet,
  },
  ...more,
});

export const outgoing = (letter: Letter, more: Partial<MailToCompose> = {}): MailToCompose => ({
  letter,
  from: 'expenses@flow.example',
  messageId: '<m1@flow.example>',
  date: new Date('2026-03-02T09:30:00Z'),
  replyTo: letter.kind === 'request' ? REPLY_TO : undefined,
  references: [],
  readBody: async (hash) => Buffer.from(hash),
  ...more,
});

/** The mail as its recipient's client reads it. */
export async function received(letter: Letter, more: Partial<MailToCompose> = {}) {
  const composed = await compose(outgoing(letter, more));
  const parsed = await simpleParser(composed.raw, { skipHtmlToText: true, skipTextToHtml: true });
  return { ...parsed, text: parsed.text ?? '', html: parsed.html || '', composed };
}
