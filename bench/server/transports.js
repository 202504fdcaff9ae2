// The SMTP transport alone, beside pooled nodemailer with as many connections. MESSAGES (default 20,000) sets the size.
import { once } from 'node:events';
import { createTransport } from 'nodemailer';
import { SMTPServer } from 'smtp-server';
import { Channel } from '../../dist/src/mail/out/transports/channel.js';
import { smtpServerOf } from '../../dist/src/mail/out/transports/smtp-server.js';
import { SmtpPool } from '../../dist/src/mail/out/transports/smtp.js';

const MESSAGES = Number(process.env.MESSAGES ?? 20_000);
const [HOST, CONNECTIONS, IN_FLIGHT] = ['127.0.0.1', 7, 32];
const envelope = { from: 'desk@bench.example.com', to: ['ann@example.com'] };
const raw = Buffer.from(`Subject: Statement\r\n\r\n${'A line of the statement.\r\n'.repeat(300)}`);

async function drain(open) {
  let [arrived, left] = [0, MESSAGES];
  const sink = new SMTPServer({
    authOptional: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onData: (stream, _session, done) => stream.resume().on('end', () => done(null, `Taken as ${++arrived}`)),
  });
  await once(sink.listen(0, HOST), 'listening');
  const { send, close } = open(sink.server.address().port);
  const began = performance.now();
  const sendInTurn = async () => {
    while (left-- > 0) await send();
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, sendInTurn));
  const seconds = (performance.now() - began) / 1000;
  await close();
  await new Promise((resolve) => sink.close(resolve));
  if (arrived !== MESSAGES) throw new Error(`${arrived} of ${MESSAGES} messages arrived.`);
  return { perSecond: MESSAGES / seconds };
}

export const transports = {
  'smtp-transport': () =>
    drain((port) => {
      // One more is kept for urgent mail, and stays unused.
      const doc = { host: HOST, port, connections: CONNECTIONS + 1 };
      const channel = new Channel('bench', new SmtpPool(smtpServerOf(doc)), doc, Date.now);
      return { send: () => channel.send({ ...envelope, raw }), close: () => channel.close() };
    }),
  'smtp-nodemailer': () =>
    drain((port) => {
      const pool = createTransport({
        host: HOST,
        port,
        pool: true,
        maxConnections: CONNECTIONS,
        maxMessages: Infinity,
      });
      return { send: () => pool.sendMail({ envelope, raw }), close: () => pool.close() };
    }),
};
