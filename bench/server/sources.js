// One node polls a real Dovecot. MAILBOXES (default 300) and MESSAGES (default 100,000) set the sizes.
import { setTimeout as sleep } from 'node:timers/promises';
import { PASSWORD, startDovecot } from '../../test/support/dovecot.js';
import { freePort, until, withBuckslip } from './harness.js';
import { cpuSecondsOf, megabytesOf } from './meters.js';

const MAILBOXES = Number(process.env.MAILBOXES ?? 300);
const MESSAGES = Number(process.env.MESSAGES ?? 100_000);
/** A whole interval, so that each source's regular poll is counted. */
const IDLE_SECONDS = 60;
const BODY = 'Please find our invoice for the goods that were delivered last week.\r\n'.repeat(115);

function* messagesFor(user, count) {
  for (let index = 0; index < count; index++) {
    const head = `From: ann@example.com\r\nTo: ${user}@example.com\r\nSubject: Invoice ${index}\r\n`;
    yield `${head}Message-ID: <${index}.${user}@example.com>\r\n\r\n${index} ${user}\r\n${BODY}`;
  }
}

/** From the first source being set up until every message is an item, with TLS and IDLE. */
async function poll({ mailboxes, each, idleSeconds }) {
  const dovecot = await startDovecot({ port: await freePort(), tlsPort: await freePort() });
  const users = Array.from({ length: mailboxes }, (_, index) => `box${index}`);
  const total = mailboxes * each;
  try {
    for (const user of users) await dovecot.fill(user, messagesFor(user, each));
    return await withBuckslip({}, async ({ call, folder, pid }) => {
      await folder('mail', { rows: [{ event: 'onCreate', newState: 'Open' }] });
      const [start, before] = [performance.now(), megabytesOf(pid())];
      const server = { host: '127.0.0.1', port: dovecot.tlsPort, ca: dovecot.ca, folder: 'mail' };
      for (const user of users)
        await call('PUT', `/api/sources/${user}`, { ...server, login: { user, password: PASSWORD } });
      const taken = async () =>
        (await call('GET', '/api/sources')).sources.reduce((sum, { status }) => sum + status.taken, 0);
      while ((await taken()) < total) await sleep(250);
      // Mail becomes items in the order in which it came.
      await dovecot.as(users[0], (client) => client.append('INBOX', 'Subject: last\r\n\r\n'));
      await until(async () => (await call('GET', '/api/items?limit=1')).items[0]?.subject === 'last', 50);
      const seconds = (performance.now() - start) / 1000;
      const busy = cpuSecondsOf(pid());
      await sleep(idleSeconds * 1000);
      return {
        perSecond: total / seconds,
        'MB added': megabytesOf(pid(), 'VmHWM') - before,
        ...(idleSeconds && { '% of a core when idle': ((cpuSecondsOf(pid()) - busy) * 100) / idleSeconds }),
      };
    });
  } finally {
    await dovecot.stop();
  }
}

export const sources = {
  mailboxes: () => poll({ mailboxes: MAILBOXES, each: 20, idleSeconds: IDLE_SECONDS }),
  'full-mailbox': () => poll({ mailboxes: 1, each: MESSAGES, idleSeconds: 0 }),
};
