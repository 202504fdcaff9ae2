// A backlog drained by Buckslip, durably, and by bare pooled nodemailer, to the same sink. BACKLOG sets its size.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { createTransport } from 'nodemailer';
import { DOMAIN, until, withBuckslip } from './harness.js';
import { smtpSink } from './smtp.js';

const BACKLOG = Number(process.env.BACKLOG ?? 20_000);
/** As many as Buckslip's transport has. */
const CONNECTIONS = 8;
const FILE = fileURLToPath(import.meta.url);

const messages = () =>
  Array.from({ length: BACKLOG }, (_, n) => ({
    from: `postmaster@${DOMAIN}`,
    to: `customer${n}@example.com`,
    subject: `Statement ${n}`,
    text: `Dear customer ${n},\n\n${'Here is the statement of your account for this month.\n'.repeat(20)}`,
  }));

/** The sink is a process of its own, so that neither sender shares a thread with it. */
if (process.argv[1] === FILE && process.send) process.send((await smtpSink()).port);

async function withSink(use) {
  const sink = fork(FILE);
  const [port] = await once(sink, 'message');
  return use(port).finally(() => sink.kill());
}

async function timed(drain) {
  const start = performance.now();
  await drain();
  return { perSecond: (BACKLOG * 1000) / (performance.now() - start) };
}

function bare(port) {
  const pool = createTransport({
    host: '127.0.0.1',
    port,
    pool: true,
    maxConnections: CONNECTIONS,
    maxMessages: Infinity,
  });
  const waiting = messages().values();
  async function sendInTurn() {
    for (const message of waiting) await pool.sendMail(message);
  }
  return timed(() => Promise.all(Array.from({ length: 4 * CONNECTIONS }, sendInTurn))).finally(() => pool.close());
}

/** From the release of the set until the last message is recorded as sent. */
const durable = (port, embedded) =>
  withBuckslip({ embedded, settings: { BUCKSLIP_SMTP_URL: `smtp://127.0.0.1:${port}` } }, async ({ call }) => {
    const { set } = await call('POST', '/api/outbox', { held: true, messages: messages() });
    const none = async (status) => (await call('GET', `/api/outbox?status=${status}&limit=1`)).messages.length === 0;
    const result = await timed(async () => {
      await call('POST', '/api/outbox/release', { set });
      await until(async () => (await none('queued')) && (await none('sending')) && none('queued'), 100);
    });
    const counts = await call('GET', '/api/outbox/counts');
    if (counts.sent !== BACKLOG) throw new Error(`not all was sent: ${JSON.stringify(counts)}`);
    return result;
  });

export const outbox = {
  backlog: () => withSink((port) => durable(port, false)),
  'backlog-embedded': () => withSink((port) => durable(port, true)),
  'backlog-nodemailer': () => withSink(bare),
};
