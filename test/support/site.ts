import { randomUUID } from 'node:crypto';
import type { ParsedMail } from 'mailparser';
import { createTransport } from 'nodemailer';
import { Calendar } from '../../src/engine/calendar.ts';
import { addDuration, parseDuration } from '../../src/engine/duration.ts';
import { startServer } from '../../src/server/server.ts';
import { readSettings } from '../../src/server/settings.ts';
import { freshDatabase } from './database.ts';
import { startSink } from './smtp-sink.ts';

export const DOMAIN = 'flow.example.com';
export const ADMIN = 'admin@example.com';
const RELAY = 'mx.example.com';

/** A Monday, 10:00 UTC. */
const START = Date.parse('2030-03-04T10:00:00Z');

export type Site = Awaited<ReturnType<typeof startSite>>;
export type Client = ReturnType<typeof clientOf>;

export interface Mail {
  from: string;
  /** The envelope recipient, and the To header unless `headers` gives one. */
  to: string;
  subject?: string;
  text?: string;
  html?: string;
  attachments?: { filename: string; content: string | Buffer; contentType?: string }[];
  headers?: Record<string, string>;
  /** What the relay says of the sender. Default: pass. */
  dmarc?: 'pass' | 'fail';
}

function clientOf(url: () => string, email: string, token?: string) {
  async function call(method: string, path: string, body?: any, headers: Record<string, string> = {}) {
    const isRaw = body === undefined || Buffer.isBuffer(body) || body instanceof FormData;
    const response = await fetch(url() + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: isRaw ? body : JSON.stringify(body),
      redirect: 'manual',
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = /^application\/(problem\+)?json/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      bytes,
      body: isJson ? JSON.parse(bytes.toString()) : undefined,
    };
  }
  /** Gives the body, and throws unless the call succeeds. */
  async function ok(method: string, path: string, body?: any) {
    const answer = await call(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${answer.bytes.toString()}`);
    return answer.body;
  }
  return {
    email,
    token,
    call,
    ok,
    get: (path: string) => ok('GET', path),
    submit: (folder: string, item = {}) => ok('POST', `/api/folders/${folder}/items`, item),
    item: (id: string) => ok('GET', `/api/items/${id}`),
    edit: (id: string, patch: object) => ok('PATCH', `/api/items/${id}`, patch),
    move: (id: string, name: string, more = {}) => ok('POST', `/api/items/${id}/transitions`, { name, ...more }),
    answer: (id: string, choice: string, more = {}) => ok('POST', `/api/items/${id}/answers`, { choice, ...more }),
    trail: async (id: string): Promise<any[]> => (await ok('GET', `/api/items/${id}/audit?limit=1000`)).entries,
  };
}

/** From the error of a start that would have changed the site's mail settings. */
export const confirmationCode = (error: Error) => /set to "(\w+)"/.exec(error.message)?.[1];

/** A whole server in this process, behind a trusted relay, with a real SMTP server for its mail and a clock to move. */
export async function startSite(environment: Record<string, string> = {}) {
  const [database, sink] = await Promise.all([freshDatabase(), startSink()]);
  let now = START;
  let serial = 0;
  const mailSettings = {
    BUCKSLIP_DOMAIN: DOMAIN,
    BUCKSLIP_SMTP_URL: sink.url,
    BUCKSLIP_SENDER_AUTH: 'relay',
    BUCKSLIP_AUTHSERV_ID: RELAY,
  };
  const start = (changed = {}, onFatal = (error: Error) => console.error(error)) =>
    startServer(
      readSettings({
        DATABASE_URL: database.url,
        BUCKSLIP_DATA: database.dataDir,
        BUCKSLIP_PORT: '0',
        BUCKSLIP_SMTP_PORT: '0',
        ...mailSettings,
        BUCKSLIP_ADMIN_EMAIL: ADMIN,
        BUCKSLIP_LOG_LEVEL: 'error',
        ...environment,
        ...changed,
      }),
      { clock: () => now, onFatal },
    );
  let server = await start();
  const client = (email: string, token?: string) => clientOf(() => server.url, email, token);
  const admin = client(ADMIN, server.admin.token);

  /** Delivers over SMTP, and waits for all that follows. It gives the Message-ID. */
  async function deliver({ from, to, dmarc = 'pass', headers = {}, ...content }: Mail): Promise<string> {
    const composer = createTransport({ streamTransport: true, buffer: true });
    const { To = to, Cc, ...others } = headers;
    const { message, messageId } = await composer.sendMail({ from, to: To, cc: Cc, headers: others, ...content });
    const verdict = `Authentication-Results: ${RELAY}; dmarc=${dmarc} header.from=${from.split('@')[1]}\r\n`;
    await deliverRaw(from, to, Buffer.concat([Buffer.from(verdict), message as Buffer]));
    return messageId;
  }

  async function deliverRaw(from: string, to: string, raw: Buffer | string): Promise<void> {
    await createTransport({ host: '127.0.0.1', port: server.smtpPort }).sendMail({ envelope: { from, to }, raw });
    await server.settle();
  }

  return {
    admin,
    sink,
    database,
    /** What another process on this database must be given. */
    mailSettings,
    client,
    deliver,
    deliverRaw,
    server: () => server,
    /** Another node, which needs a database server. */
    startNode: start,
    now: () => now,
    /** Resolves once all mail, timers and alerts that are due have been dealt with. */
    settle: () => server.settle(),
    /** An address that no other test has. */
    address: (name: string) => `${name}${++serial}@example.com`,

    async wait(duration: string): Promise<void> {
      await server.settle();
      now = addDuration(now, parseDuration(duration)!, new Calendar());
      await server.settle();
    },

    /** Stops, lets the clock run on, and starts again on the same data. It may `confirm` new mail settings. */
    async restart({ downMs = 0, settings = {}, confirm = false } = {}): Promise<void> {
      await server.close();
      now += downMs;
      server = await start(settings).catch((error) => {
        if (!confirm) throw error;
        return start({ ...settings, BUCKSLIP_CONFIRM_CHANGE: confirmationCode(error) });
      });
    },

    async user(profile = {}, email = `user${++serial}@example.com`): Promise<Client> {
      await admin.ok('PUT', `/api/users/${email}`, profile);
      return client(email, (await admin.ok('POST', `/api/users/${email}/tokens`)).token);
    },

    /** Publishes the table, if any, and gives the name of a new folder that uses it. */
    async folder(table?: object, settings = {}, name = `folder${++serial}`): Promise<string> {
      if (table) await admin.ok('PUT', `/api/workflows/${name}`, table);
      await admin.ok('PUT', `/api/folders/${name}`, { workflow: table && name, ...settings });
      return name;
    },

    /** All mail that has gone to an address, once nothing more is due. */
    async mailTo(address: string): Promise<ParsedMail[]> {
      await server.settle();
      return sink.messages.filter(({ to }) => to.includes(address)).map(({ parsed }) => parsed);
    },

    /** Replies as a mail program would. */
    reply(original: ParsedMail, from: string, text: string, more: Partial<Mail> = {}): Promise<string> {
      const to = (original.replyTo ?? original.from)!.value[0].address!;
      const references = [original.references ?? [], original.messageId].flat().join(' ');
      const headers = { 'In-Reply-To': original.messageId!, References: references, ...more.headers };
      return deliver({ from, to, text, subject: `Re: ${original.subject}`, ...more, headers });
    },

    async close(): Promise<void> {
      await server.close();
      await sink.stop();
      await database.remove();
    },
  };
}

/** A table that asks on entry and follows the outcome. `options` is the argument of `ask`, as source text. */
export const approvalTable = (options = '{ to: item.fields.approvers }', ...moreRows: object[]) => ({
  final: ['Approved', 'Rejected'],
  rows: [
    { name: 'Submit', event: 'onCreate', newState: 'Pending' },
    { event: 'onEnter', state: 'Pending', action: `ask(${options})` },
    { name: 'Correct', event: 'onChange', state: 'Pending' },
    { name: 'Approve', event: 'onReceive', state: 'Pending', outcome: 'approve', newState: 'Approved' },
    { name: 'Reject', event: 'onReceive', state: 'Pending', outcome: 'reject', newState: 'Rejected' },
    ...moreRows,
  ],
});

export const uniqueKey = () => ({ 'idempotency-key': randomUUID() });
