import { join } from 'node:path';
import type { EntryView } from '../../api/views/audit.ts';
import { listMailbox, readMail, replyTo, type TrialMail, type TrialReply } from '../../mail/trial-mailbox.ts';
import { normalAddress } from '../../model/address.ts';
import { messageOf } from '../../model/problem.ts';
import type { Api } from './api.ts';
import { Failure } from './failure.ts';
import { poll } from '../../runtime/clock.ts';
import { columns, quoted } from './terminal.ts';
import { readTrail } from './trail.ts';

type NumberedMail = Omit<TrialMail, 'html'> & { number: number; file: string };

function fail(error: unknown): never {
  throw new Failure(messageOf(error));
}

/** Oldest first, numbered from 1. */
export async function readMailbox(dataDir: string): Promise<NumberedMail[]> {
  const mails: NumberedMail[] = [];
  for (const { file } of await listMailbox(join(dataDir, 'mail')).catch(fail)) {
    const { html: _html, ...mail } = await readMail(file).catch(fail);
    mails.push({ number: mails.length + 1, file, ...mail });
  }
  return mails;
}

/** `which` is a mail's number, or an address for the newest mail to it, which may still be on its way. */
export async function findMail(dataDir: string, which: string): Promise<NumberedMail> {
  const isMeant = ({ number, to }: NumberedMail) => String(number) === which || to.includes(normalAddress(which));
  const mail = await poll(3000, async () => (await readMailbox(dataDir)).findLast(isMeant));
  if (!mail) throw new Failure(`The trial mailbox has no mail for "${which}". "buckslip mailbox" lists what it has.`);
  return mail;
}

export const mailLines = ({ from, to, subject, text }: NumberedMail): string[] => [
  ...columns([
    ['From', from],
    ['To', to.join(', ')],
    ['Subject', subject],
  ]),
  '',
  ...quoted(text),
];

/** Gives the audit entry that says what became of the reply. */
export async function sendReply(api: Api, smtpUrl: string, reply: TrialReply): Promise<EntryView> {
  const since = new Date().toISOString();
  const messageId = await replyTo(smtpUrl, reply).catch(fail);
  const isOfReply = (entry: EntryView) => entry.mail?.messageId === messageId;
  const entry = await poll(15_000, async () => (await readTrail(api, undefined, { since })).find(isOfReply));
  if (!entry) throw new Failure('The reply was delivered, but no audit entry that you may read tells of it yet.');
  return entry;
}
