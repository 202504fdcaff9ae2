// Mail from SMTP to a committed item: the rate for small messages, and the memory that a large one takes.
// MESSAGES (default 20,000) and MEGABYTES (default 50) set the sizes.
import { randomBytes } from 'node:crypto';
import { DOMAIN, until, withBuckslip } from './harness.js';
import { megabytesAdded } from './meters.js';
import { smtpClient } from './smtp.js';

const MESSAGES = Number(process.env.MESSAGES ?? 20_000);
const MEGABYTES = Number(process.env.MEGABYTES ?? 50);
const CONNECTIONS = 64;
const [FROM, TO] = ['ann@example.com', `inbox@${DOMAIN}`];
const TABLE = { rows: [{ event: 'onCreate', newState: 'Open' }] };
const settings = { BUCKSLIP_SENDER_AUTH: 'relay', BUCKSLIP_AUTHSERV_ID: 'mx.example.com' };

const headOf = (subject, type) =>
  `Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\nFrom: Ann <${FROM}>\r\nTo: ${TO}\r\n` +
  `Subject: ${subject}\r\nDate: Mon, 4 Mar 2030 10:00:00 +0000\r\nMessage-ID: <${subject}@example.com>\r\n` +
  `MIME-Version: 1.0\r\nContent-Type: ${type}\r\n\r\n`;

const multipart = (subject, type, ...parts) =>
  `${headOf(subject, `multipart/${type}; boundary=b`)}${parts.map((part) => `--b\r\n${part}\r\n`).join('')}--b--`;

const WORDS = 'we enclose the invoice for goods delivered in March and ask for payment within thirty days'.split(' ');
const wordAt = (n) => WORDS[(n * n + (n >> 3)) % WORDS.length];
const LINES = Array.from({ length: 120 }, (_, line) =>
  Array.from({ length: 11 }, (_, word) => wordAt(line * 11 + word)).join(' '),
);
const PROSE = LINES.join('\r\n').padEnd(8000, ' x').slice(0, 7900);

/** Each is of 8 KB, and has a text of its own, so that no body is shared. */
const plain = (subject) => `${headOf(subject, 'text/plain; charset=utf-8')}${subject}\r\n${PROSE}`;
const FORMATTED = LINES.slice(0, 55);
const formatted = (subject) =>
  multipart(
    subject,
    'alternative',
    `Content-Type: text/plain; charset=utf-8\r\n\r\n${subject}\r\n${FORMATTED.join('\r\n')}`,
    `Content-Type: text/html; charset=utf-8\r\n\r\n<div>${subject}</div><div>${FORMATTED.join('</div>\r\n<div>')}</div>`,
  );

/** Mail is handled in order, so the item of the last message is the last to appear. */
async function itemOf({ call }, client, message, subject) {
  await client.send(FROM, TO, message);
  let newest;
  await until(
    async () => (newest = (await call('GET', '/api/items?folder=inbox&limit=1')).items[0])?.subject === subject,
    50,
  );
  return newest;
}

async function countItems({ call }) {
  let [count, cursor] = [0, ''];
  while (cursor !== undefined) {
    const { items, next } = await call('GET', `/api/items?folder=inbox&limit=1000${cursor}`);
    [count, cursor] = [count + items.length, next ? `&cursor=${next}` : undefined];
  }
  return count;
}

const intake = (compose, options) => () =>
  withBuckslip({ settings, ...options }, async (server) => {
    await server.folder('inbox', TABLE);
    const clients = await Promise.all(Array.from({ length: CONNECTIONS }, () => smtpClient(server.smtpPort)));
    let serial = 0;
    async function rate(count) {
      const [start, last] = [performance.now(), serial + count - 1];
      await Promise.all(
        clients.map(async (client) => {
          while (serial < last) await client.send(FROM, TO, compose(`m${++serial}`));
        }),
      );
      await itemOf(server, clients[0], compose(`m${++serial}`), `m${serial}`);
      return (count * 1000) / (performance.now() - start);
    }
    await rate(Math.ceil(MESSAGES / 4));
    const perSecond = await rate(MESSAGES);
    for (const client of clients) client.close();
    if ((await countItems(server)) !== serial) throw new Error('not every message became an item');
    return { perSecond };
  });

function withFile(subject, megabytes) {
  const file = randomBytes(Math.floor(((megabytes * 2 ** 20 - 2000) / 78) * 57)).toString('base64');
  const head = 'Content-Type: application/octet-stream; name=scan.bin\r\nContent-Transfer-Encoding: base64';
  return multipart(subject, 'mixed', '\r\nThe scan.', `${head}\r\n\r\n${file.replace(/.{76}/g, '$&\r\n')}`);
}

/** The memory is the greater of what the message adds on its way in, and what its downloads add. */
const largeMail = (options) => () =>
  withBuckslip({ settings, ...options }, async (server) => {
    const headers = { authorization: `Bearer ${await server.tokenOf('reader@example.com', ['auditor'])}` };
    async function download({ id, attachments: [{ url }] }) {
      for (const path of [url, `/api/items/${id}/raw`, `/api/items/${id}/messages/origin/parts/2`]) {
        const response = await fetch(server.url + path, { headers });
        if (!response.ok) throw new Error(`${path}: ${response.status}`);
        await response.body.pipeTo(new WritableStream());
      }
    }
    await server.folder('inbox', TABLE);
    const client = await smtpClient(server.smtpPort);
    // So that the threads have started.
    await download(await itemOf(server, client, withFile('small', 0.1), 'small'));
    const message = withFile('large', MEGABYTES);
    let item;
    const start = performance.now();
    const arrivalMb = await megabytesAdded(
      server.pid(),
      async () => (item = await itemOf(server, client, message, 'large')),
    );
    const p50 = performance.now() - start;
    const downloadMb = await megabytesAdded(server.pid(), () => download(item));
    client.close();
    return { p50, 'MB added': Math.max(arrivalMb, downloadMb) };
  });

export const store = {
  intake: intake(plain),
  'intake-html': intake(formatted),
  'intake-embedded': intake(plain, { embedded: true }),
  'large-mail': largeMail(),
  'large-mail-embedded': largeMail({ embedded: true }),
};
