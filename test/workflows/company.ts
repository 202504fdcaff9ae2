import { readdirSync, readFileSync } from 'node:fs';
import { type Client, DOMAIN, type Mail, startSite } from '../support/site.ts';

const FOLDER = new URL('../../workflows/', import.meta.url);
const read = (name: string) => JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8'));

export const samples = read('samples');
export const tables = Object.fromEntries(
  readdirSync(FOLDER)
    .filter((file) => file.endsWith('.json'))
    .map((file) => file.replace(/\.json$/, ''))
    .filter((name) => name !== 'samples')
    .map((name) => [name, read(name)]),
);

export type Company = Awaited<ReturnType<typeof startCompany>>;

/** A server with all the samples loaded, and a client for each of their people, by first name. */
export async function startCompany() {
  const site = await startSite();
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

  /** Each test gives its item a subject of its own. */
  async function mailAbout(address: string, subject: string) {
    return (await site.mailTo(address)).filter((mail) => mail.subject!.includes(subject));
  }
  const lastMail = async (address: string, subject: string) => (await mailAbout(address, subject)).at(-1)!;
  const lastRequest = async (address: string, subject: string) =>
    (await mailAbout(address, subject)).findLast((mail) => mail.replyTo?.text.includes('+'))!;

  /** The problem that a call meets. It throws if the call succeeds. */
  async function refusal(who: Client, method: string, path: string, body?: object) {
    const answer = await who.call(method, path, body);
    if (answer.status < 400) throw new Error(`${method} ${path} by ${who.email} was not refused`);
    return answer.body;
  }

  return {
    site,
    people,
    published,
    mailAbout,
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

    /** Runs `work` while one of the sample people has another profile. */
    withProfile: async ({ email }: Client, changes: object, work: () => Promise<void>) => {
      await site.admin.ok('PUT', `/api/users/${email}`, { ...samples.users[email], ...changes });
      await work().finally(() => site.admin.ok('PUT', `/api/users/${email}`, samples.users[email]));
    },

    refused: {
      submit: (who: Client, folder: string, item: object) => refusal(who, 'POST', `/api/folders/${folder}/items`, item),
      edit: (who: Client, id: string, patch: object) => refusal(who, 'PATCH', `/api/items/${id}`, patch),
      move: (who: Client, id: string, body: object) => refusal(who, 'POST', `/api/items/${id}/transitions`, body),
      answer: (who: Client, id: string, choice: string) => refusal(who, 'POST', `/api/items/${id}/answers`, { choice }),
      remove: (who: Client, id: string) => refusal(who, 'DELETE', `/api/items/${id}`),
    },
  };
}

export const saying = (words: string) => ({ code: 'refused', detail: expect.stringContaining(words) });
export const FORBIDDEN = { code: 'forbidden' };
export const NO_ROW = { code: 'no_matching_row' };
