// Work that passes through the queues and the other processes: mail both ways, timers, and privileged scripts.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { createTransport } from 'nodemailer';
import { SMTPServer } from 'smtp-server';
import { ADMIN, freePort, measure, underLoad, until, withBuckslip } from './harness.js';

const TIMERS = 20_000;
const open = { event: 'onCreate', newState: 'Open' };

const approvalByMail = {
  rows: [
    open,
    { event: 'onEnter', state: 'Open', action: 'ask({ to: item.fields.approver })' },
    { event: 'onReceive', state: 'Open', outcome: 'approve', newState: 'Approved' },
  ],
};

/** An item is done when its approver has the receipt, which commits with the approval. */
async function mail() {
  const waiting = new Map();
  const mailTo = (address) => new Promise((resolve) => waiting.set(address, resolve));
  const sink = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onData(stream, { envelope: { rcptTo } }, done) {
      void text(stream).then((raw) => (done(), waiting.get(rcptTo[0].address)?.(raw)), done);
    },
  }).on('error', () => {});
  const port = await freePort();
  await once(sink.listen(port, '127.0.0.1'), 'listening');

  const settings = { BUCKSLIP_SMTP_URL: `smtp://127.0.0.1:${port}`, BUCKSLIP_SENDER_AUTH: 'token' };
  return withBuckslip({ settings }, async ({ call, folder, smtpPort }) => {
    await folder('claims', approvalByMail);
    // Enough connections that none waits on another, since each message waits out Nagle's delay.
    const relay = createTransport({
      host: '127.0.0.1',
      port: smtpPort,
      pool: true,
      maxConnections: 64,
      maxMessages: Infinity,
    });
    let serial = 0;
    return measure({ loops: 128, seconds: 5 }, (_, timed) =>
      timed(async () => {
        const from = `boss${++serial}@example.com`;
        const request = mailTo(from);
        await call('POST', '/api/folders/claims/items', {
          subject: `Claim ${serial}`,
          fields: { approver: from, amount: 84 },
        });
        const raw = await request;
        const [to, subject] = ['Reply-To', 'Subject'].map((name) => new RegExp(`^${name}:\\s+(.+)`, 'm').exec(raw)[1]);
        const receipt = mailTo(from);
        const reply = `From: ${from}\r\nTo: ${to}\r\nSubject: Re: ${subject}\r\n\r\nApproved, thanks.\r\n`;
        await relay.sendMail({ envelope: { from, to }, raw: reply });
        if (!(await receipt).includes('is decided')) throw new Error('a reply did not count');
        waiting.delete(from);
      }),
    ).finally(() => relay.close());
  }).finally(() => sink.close());
}

/** The latency is that of live submissions meanwhile. */
const timers = () =>
  withBuckslip({}, async ({ call, folder }) => {
    const wake = {
      event: 'onTimer',
      state: 'Open',
      at: 'item.fields.due',
      action: 'item.fields.woken = true',
      newState: 'Done',
    };
    await folder('sleepers', { rows: [open, wake] });
    await folder('live', { rows: [open] });
    const due = Date.now() + 8000;
    const operations = Array(1000).fill({ op: 'create', folder: 'sleepers', fields: { due } });
    for (let made = 0; made < TIMERS; made += 1000) await call('POST', '/api/batch', { operations });
    if (Date.now() > due) throw new Error('the timers fell due before all were set');
    await until(() => Date.now() >= due);
    const live = underLoad({ loops: 1, seconds: 2 }, (_, timed) =>
      timed(() => call('POST', '/api/folders/live/items', {})),
    );
    await until(
      async () => (await call('GET', '/api/items?folder=sleepers&state=Open&limit=1')).items.length === 0,
      100,
    );
    const perSecond = (TIMERS * 1000) / (Date.now() - due);
    return { ...(await live), perSecond };
  });

const privileged = () =>
  withBuckslip({ settings: { BUCKSLIP_PRIVILEGED_AUTHORS: ADMIN } }, async ({ call, folder }) => {
    await folder('host', {
      mode: 'privileged',
      rows: [{ ...open, action: "item.fields.os = require('node:os').type()" }],
    });
    return measure({ loops: 4, seconds: 2 }, (_, timed) => timed(() => call('POST', '/api/folders/host/items', {})));
  });

export const background = { mail, timers, privileged };
