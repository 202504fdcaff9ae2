// Submit, request mail out, reply in, approved.
import { measure, withBuckslip } from './harness.js';
import { smtpClient, smtpSink } from './smtp.js';

const table = {
  rows: [
    { event: 'onCreate', newState: 'Open' },
    { event: 'onEnter', state: 'Open', action: 'ask({ to: item.fields.approver })' },
    { event: 'onReceive', state: 'Open', outcome: 'approve', newState: 'Approved' },
  ],
};

/** Gives `use` a server, and a function that takes one item round. It is done when its approver has the receipt. */
export async function withMail(loops, use) {
  const waiting = new Map();
  const mailTo = (address) => new Promise((resolve) => waiting.set(address, resolve));
  const sink = await smtpSink((to, raw) => waiting.get(to)?.(raw));
  return withBuckslip({ settings: { BUCKSLIP_SMTP_URL: `smtp://127.0.0.1:${sink.port}` } }, async (server) => {
    await server.folder('asked', table);
    const idle = await Promise.all(Array.from({ length: loops }, () => smtpClient(server.smtpPort)));
    let serial = 0;
    async function roundTrip() {
      const from = `boss${++serial}@example.com`;
      const request = mailTo(from);
      const claim = { subject: `Claim ${serial}`, fields: { approver: from, amount: 84 } };
      await server.call('POST', '/api/folders/asked/items', claim);
      const raw = await request;
      const [to, subject] = ['Reply-To', 'Subject'].map((name) => new RegExp(`^${name}:\\s+(.+)`, 'm').exec(raw)[1]);
      const [receipt, client] = [mailTo(from), idle.shift()];
      await client.send(from, to, `From: ${from}\r\nTo: ${to}\r\nSubject: Re: ${subject}\r\n\r\nApproved, thanks.`);
      idle.push(client);
      if (!(await receipt).includes('is decided')) throw new Error('a reply did not count');
      waiting.delete(from);
    }
    return use(server, roundTrip).finally(() => idle.forEach((client) => client.close()));
  }).finally(sink.close);
}

const LOOPS = 128;

export const mail = {
  mail: () =>
    withMail(LOOPS, (_, roundTrip) => measure({ loops: LOOPS, seconds: 10 }, (_n, timed) => timed(roundTrip))),
};
