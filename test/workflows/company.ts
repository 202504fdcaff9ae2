import { readdirSync, readFileSync } from 'node:fs';
import { type Client, DOMAIN, type Mail, startSite } from '../support/site.ts';

const FOLDER = new URL('../../workflows/', import.meta.url);
const read = (name: string) => JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8'));

export const samples = read('setup/samples');
export const tables = Object.fromEntries(
  readdirSync(FOLDER)
    .filter((file) => file.endsWith('.json') && !file.endsWith('.test.json'))
    .map((file) => file.replace(/\.json$/, ''))
    .map((name) => [name, read(name)]),
);

export type Company = Awaited<ReturnType<typeof startCompany>>;

/** A server with all the samples loaded, and a client for each of their people, by first name. */
export async function startCompany() {
  const site = await startSite({ BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1' });
  const people: Record<string, Client> = {};
  const published: Record<string, any> = {};
  for (const [email, profile] of Object.entries<object>(samples.users)) {
    people[email.split('@')[0]] = await site.user(profile, email);
  }
  for (const [name, table] of Object.entries(tables)) {
    published[name] = await site.admin.ok('PUT', `/api/workflows/${name}`, table);
  }
  for (const [name, folder] of Object.entries(samples.folders)) {
    await site.admin.ok('PUT', `/api/folders/${name}`, folder);
  }
  for (const [name, list] of Object.entries(samples.lists)) await site.admin.ok('PUT', `/api/lists/${name}`, list);

  /** Each test gives its item a subject of its own. */
  async function mailAbout(address: string, subject: string) {
    return (await site.mailTo(address)).filter((mail) => mail.subject!.includes(subject));
  }
  const lastMail = async (address: string, subject: string) => (await mailAbout(address, subject)).at(-1)!;
  const lastRequest = async (address: string, subject: string) =>
    (await mailAbout(address, subject)).findLast((mail) => mail.replyTo?.text.includes('+'))!;

  return {
    site,
    people,
    published,
    lastMail,
    lastRequest,
    stateOf: async (id: string) => (await site.admin.item(id)).state,
    answerByMail: async ({ email }: Client, subject: string, text: string, more?: Partial<Mail>) =>
      site.reply(await lastRequest(email, subject), email, text, more),

    /** Gives the item that the mail became, if any. */
    mailIn: async (folder: string, mail: Omit<Mail, 'to'>) => {
      await site.deliver({ text: 'Hello', ...mail, to: `${folder}@${DOMAIN}` });
      const { items } = await site.admin.get(`/api/items?folder=${folder}`);
      return items.find((item) => item.subject === mail.subject);
    },
  };
}
