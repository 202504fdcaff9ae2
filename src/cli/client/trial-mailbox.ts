import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { simpleParser } from 'mailparser';
import { createTransport } from 'nodemailer';
import type { EntryView } from '../../api/views.ts';
import { normalAddress } from '../../model/address.ts';
import { messageOf } from '../../model/problem.ts';
import type { Api } from './api.ts';
import { Failure } from './failure.ts';
import { readBytes } from './files.ts';
import { poll } from './poll.ts';
import { columns, quoted } from './terminal.ts';
import { readTrail } from './trail.ts';

export type TrialMail = Awaited<ReturnType<typeof readMail>>;

async function readMail(file: string, number: number) {
  const { from, replyTo, headerLines, subject = '', text = '', messageId } = await simpleParser(await readBytes(file));
  const to = headerLines.filter(({ key }) => key === 'delivered-to').map(({ line }) => line.replace(/^.*?: /, ''));
  const sender = from?.value[0]?.address ?? '';
  return { number, file, from: sender, to, replyTo: replyTo?.value[0]?.address ?? sender, subject, text, messageId };
}

/** Oldest first, numbered from 1. A mail program moves what it has shown from `new` to `cur`. */
export async function readMailbox(dataDir: string): Promise<TrialMail[]> {
  const files: { name: string; folder: string }[] = [];
  for (const folder of ['new', 'cur'].map((name) => join(dataDir, 'mail', name))) {
    const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return [];
      throw new Failure(`Cannot read the trial mailbox: ${error.message}`);
    });
    for (const name of names) if (!name.startsWith('.')) files.push({ name, folder });
  }
  const mails: TrialMail[] = [];
  for (const { name, folder } of files.sort((a, b) => a.name.localeCompare(b.name))) {
    mails.push(await readMail(join(folder, name), mails.length + 1));
  }
  return mails;
}

/** `which` is a mail's number, or an address for the newest mail to it, which may still be on its way. */
export async function findMail(dataDir: string, which: string): Promise<TrialMail> {
  const isMeant = ({ number, to }: TrialMail) => String(number) === which || to.includes(normalAddress(which));
  const mail = await poll(3000, async () => (await readMailbox(dataDir)).findLast(isMeant));
  if (!mail) throw new Failure(`The trial mailbox has no mail for "${which}". "buckslip mailbox" lists what it has.`);
  return mail;
}

export const mailLines = ({ from, to, subject, text }: TrialMail): string[] => [
  ...columns([
    ['From', from],
    ['To', to.join(', ')],
    ['Subject', subject],
  ]),
  '',
  ...quoted(text),
];

interface Reply {
  mail: TrialMail;
  from: string | undefined;
  words: string;
}

/** Replies over SMTP as a mail program would, and gives the audit entry that says what became of the reply. */
export async function sendReply(api: Api, smtpUrl: string, { mail, from, words }: Reply): Promise<EntryView> {
  const since = new Date().toISOString();
  const { messageId } = await createTransport(smtpUrl)
    .sendMail({ from, to: mail.replyTo, subject: `Re: ${mail.subject}`, inReplyTo: mail.messageId, text: words })
    .catch((error: unknown) => {
      throw new Failure(`The reply could not be delivered to ${smtpUrl}: ${messageOf(error)}`);
    });
  const isOfReply = (entry: EntryView) => entry.mail?.messageId === messageId;
  const entry = await poll(15_000, async () => (await readTrail(api, undefined, { since })).find(isOfReply));
  if (!entry) throw new Failure('The reply was delivered, but no audit entry that you may read tells of it yet.');
  return entry;
}
