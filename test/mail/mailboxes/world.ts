import { randomUUID } from 'node:crypto';
import { PASSWORD, startDovecot } from '../../support/dovecot.js';
import { eventually, freePort } from '../../support/process.ts';
import { startSite } from '../../support/site.ts';
import { startProvider, startProxy } from './peers.ts';

export const LIMIT = 2 ** 20;

export function message(subject: string, headers: Record<string, string> = {}, body = 'Hello'): string {
  const all = {
    From: 'ann@example.com',
    To: 'desk@example.com',
    Subject: subject,
    'Message-ID': `<${randomUUID()}@example.com>`,
    ...headers,
  };
  return `${Object.entries(all)
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('')}\r\n${body}\r\n`;
}

/** A site, a Dovecot and an OAuth2 provider. */
export async function startWorld() {
  const site = await startSite({
    BUCKSLIP_MAX_MESSAGE: '1MB',
    BUCKSLIP_SECRET: 'one secret for all the nodes of a test',
  });
  const provider = await startProvider();
  const dovecot = await startDovecot({
    port: await freePort(),
    tlsPort: await freePort(),
    introspectionUrl: `${provider.url}/introspect`,
  });
  const undo: (() => Promise<unknown>)[] = [];

  async function subjectsIn(folder: string): Promise<string[]> {
    await site.settle();
    const { items } = await site.admin.get(`/api/items?folder=${folder}&limit=1000`);
    return items.map(({ subject }) => subject).sort();
  }

  /** A new account, with a folder of the same name. `put` makes it a source. */
  async function account(table?: object) {
    const name = await site.folder(table);
    const path = `/api/sources/${name}`;
    const settings = { host: '127.0.0.1', port: dovecot.port, login: { user: name, password: PASSWORD }, folder: name };
    undo.push(() => site.admin.call('DELETE', path));
    const status = async () => (await site.admin.get(path)).status;
    const poll = async () => (await site.admin.ok('POST', `${path}/poll`)).status;
    return {
      name,
      path,
      settings,
      status,
      poll,
      put: (more = {}) => site.admin.ok('PUT', path, { ...settings, ...more }).then(poll),
      until: (what: string, holds: (status: any) => boolean) => eventually(what, async () => holds(await status())),
      subjects: () => subjectsIn(name),
      append: (...messages: (string | [raw: string, flag: string])[]) =>
        dovecot.as(name, async (client) => {
          for (const [raw, ...flags] of messages.map((one) => [one].flat())) await client.append('INBOX', raw, flags);
        }),
      /** The subjects and flags of what is at the source. */
      atSource: (mailbox?: string) =>
        dovecot.as(
          name,
          async (client) => {
            const all = await client.fetchAll('1:*', { envelope: true, flags: true }, { uid: true });
            return all.map(({ envelope, flags }) =>
              [envelope!.subject, ...flags!].filter((word) => word !== '\\Recent').join(' '),
            );
          },
          mailbox,
        ),
      async incidents(): Promise<any[]> {
        const { incidents } = await site.admin.get('/api/incidents');
        return incidents.filter(({ detail }) => detail.includes(`"${name}"`));
      },
    };
  }

  async function proxy() {
    const started = await startProxy(dovecot.port);
    undo.push(started.stop);
    return started;
  }

  async function tidy(): Promise<void> {
    for (const step of undo.splice(0)) await step();
    await site.admin.ok('PUT', '/api/routing', {});
  }

  const close = () => site.close().finally(() => Promise.all([dovecot.stop(), provider.stop()]));
  return { site, dovecot, provider, account, proxy, subjectsIn, tidy, close };
}

export type World = Awaited<ReturnType<typeof startWorld>>;
