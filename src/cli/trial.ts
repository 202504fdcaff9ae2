// What a trial site needs: the samples, and the mailbox in which its mail lands.
import { join } from 'node:path';
import type { EntryView } from '../api/views/audit.ts';
import { listMailbox, readMail, replyTo, type TrialMail, type TrialReply } from '../mail/trial-mailbox.ts';
import { normalAddress } from '../model/address.ts';
import { messageOf } from '../model/problem.ts';
import { poll } from '../runtime/clock.ts';
import { packagePath } from '../runtime/package.ts';
import { Api, path } from './api.ts';
import { readText, uploadOf } from './files.ts';
import { publishFile } from './table-file.ts';
import { columns, Failure, quoted } from './terminal.ts';
import { readTrail } from './trail.ts';

interface Samples {
  users: Record<string, object>;
  folders: Record<string, { workflow?: string }>;
  lists: Record<string, object>;
  connections: Record<string, object>;
  items: { by: string; folder: string; item: object; attach?: string[] }[];
}

const sampleFile = (name: string) => packagePath(`workflows/${name}.json`);

const readSamples = async () => JSON.parse(await readText(sampleFile('setup/samples'))) as Samples;

/** Whether the site is still empty, so that the samples would overwrite nothing. A failed first start leaves it so. */
export async function isUntouched(api: Api): Promise<boolean> {
  const { workflows } = await api.get<{ workflows: unknown[] }>('/workflows');
  if (workflows.length > 0) return false;
  const { users } = await api.get<{ users: unknown[] }>('/users');
  const { folders } = await api.get<{ folders: { name: string }[] }>('/folders');
  return users.length === 1 && folders.every(({ name }) => name === 'postmaster');
}

/** Returns the names of the sample folders. */
export async function loadSamples(api: Api): Promise<string[]> {
  const { users, folders, lists, connections } = await readSamples();
  for (const [email, user] of Object.entries(users)) await api.put(path`/users/${email}`, user);
  for (const [name, folder] of Object.entries(folders)) {
    if (folder.workflow) await publishFile(api, sampleFile(folder.workflow));
    await api.put(path`/folders/${name}`, folder);
  }
  for (const [name, list] of Object.entries(lists)) await api.put(path`/lists/${name}`, list);
  for (const [name, connection] of Object.entries(connections)) await api.put(path`/connections/${name}`, connection);
  return Object.keys(folders);
}

/** Submits each sample item as one of the sample people, with a token that expires after a minute. */
export async function submitSamples(api: Api): Promise<void> {
  for (const { by, folder, item, attach = [] } of (await readSamples()).items) {
    const expiresAt = new Date(Date.now() + 60_000).toISOString();
    const { token } = await api.post<{ token: string }>(path`/users/${by}/tokens`, { name: 'Samples', expiresAt });
    const attachments = await Array.fromAsync(attach, (name) => uploadOf(packagePath(`workflows/setup/${name}`)));
    await new Api(api.url, token).post(path`/folders/${folder}/items`, { ...item, attachments });
  }
}

type NumberedMail = Omit<TrialMail, 'html'> & { number: number; file: string };

function fail(error: unknown): never {
  throw new Failure(messageOf(error));
}

/** Returns the mail in the mailbox, oldest first and numbered from 1. */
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

/** Sends a reply, and waits for the audit entry that says what became of it. */
export async function sendReply(api: Api, smtpUrl: string, reply: TrialReply): Promise<EntryView> {
  const since = new Date().toISOString();
  const messageId = await replyTo(smtpUrl, reply).catch(fail);
  const isOfReply = (entry: EntryView) => entry.mail?.messageId === messageId;
  const entry = await poll(15_000, async () => (await readTrail(api, undefined, { since })).find(isOfReply));
  if (!entry) throw new Failure('The reply was delivered, but no audit entry that you may read tells of it yet.');
  return entry;
}
