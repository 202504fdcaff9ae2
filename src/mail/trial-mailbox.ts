import { createReadStream } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { messageOf, Refusal } from '../model/problem.ts';

const HEAD_BYTES = 64 * 1024;

/** `name` stays the same when a mail program moves the file. */
export interface MailFile {
  name: string;
  file: string;
}

export type TrialMail = Awaited<ReturnType<typeof parse>>;

/** Lists the oldest first. A mail program moves what it has shown from `new` to `cur`, and adds flags to the name. */
export async function listMailbox(maildir: string): Promise<MailFile[]> {
  const files: MailFile[] = [];
  for (const folder of ['new', 'cur'].map((name) => join(maildir, name))) {
    const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return [];
      throw new Refusal('unavailable', `Cannot read the trial mailbox: ${error.message}`);
    });
    for (const name of names) {
      if (!name.startsWith('.')) files.push({ name: name.replace(/[.:].*/, ''), file: join(folder, name) });
    }
  }
  return files.sort((a, b) => a.name.localeCompare(b.name));
}

async function parse(bytes: Buffer) {
  const { simpleParser } = await import('mailparser');
  const mail = await simpleParser(bytes);
  const { from, replyTo, headerLines, subject = '', text = '', html, messageId, attachments } = mail;
  const to = headerLines.filter(({ key }) => key === 'delivered-to').map(({ line }) => line.replace(/^.*?: /, ''));
  const sender = from?.value[0]?.address ?? '';
  const filenames = attachments.flatMap(({ filename }) => filename ?? []);
  return { from: sender, to, replyTo: replyTo?.value[0]?.address ?? sender, subject, messageId, text, html, filenames };
}

export const readMail = async (file: string): Promise<TrialMail> => parse(await readFile(file));

/** Reads only the headers, which is all that a list needs. */
export async function readHead(file: string): Promise<Omit<TrialMail, 'text' | 'html' | 'filenames'>> {
  const start = await buffer(createReadStream(file, { end: HEAD_BYTES }));
  const end = start.indexOf('\r\n\r\n');
  return parse(end < 0 ? start : start.subarray(0, end + 4));
}

export interface TrialReply {
  mail: Pick<TrialMail, 'replyTo' | 'subject' | 'messageId'>;
  from: string | undefined;
  words: string;
  messageId?: string;
}

/** Replies over SMTP as a mail program would, and gives the reply's Message-ID. */
export async function replyTo(smtpUrl: string, { mail, from, words, messageId }: TrialReply): Promise<string> {
  const reply = { from, to: mail.replyTo, subject: `Re: ${mail.subject}`, inReplyTo: mail.messageId, text: words };
  const { createTransport } = await import('nodemailer');
  const sent = await createTransport(smtpUrl)
    .sendMail({ ...reply, messageId })
    .catch((error: unknown) => {
      throw new Refusal('conflict', `The reply could not be delivered to ${smtpUrl}: ${messageOf(error)}`);
    });
  return sent.messageId;
}
