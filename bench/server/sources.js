// One node polls a real Dovecot. MAILBOXES (default 300) and BACKLOG (default 100,000) set the sizes.
// Memory and CPU time are read from /proc, so it needs Linux.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { PASSWORD, startDovecot } from '../../test/support/dovecot.js';
import { freePort, until, withBuckslip } from './harness.js';

const MAILBOXES = Number(process.env.MAILBOXES ?? 300);
const BACKLOG = Number(process.env.BACKLOG ?? 100_000);
/** A whole interval, so that each source's regular poll is counted. */
const IDLE_SECONDS = 60;
const BODY = 'Please find our invoice for the goods that were delivered last week.\r\n'.repeat(115);

function* messagesFor(user, count) {
  for (let index = 0; index < count; index++) {
    const head = `From: ann@example.com\r\nTo: ${user}@example.com\r\nSubject: Invoice ${index}\r\n`;
    yield `${head}Message-ID: <${index}.${user}@example.com>\r\n\r\n${index} ${user}\r\n${BODY}`;
  }
}

/** Of the server, which is this process's newest child. */
function meters() {
  const pid = execFileSync('pgrep', ['-nP', `${process.pid}`], { encoding: 'utf8' }).trim();
  const read = (file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  return {
    megabytes: (name) => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(read('status'))[1]) / 1024,
    cpuSeconds: () =>
      read('stat')
        .split(') ')[1]
        .split(' ')
        .slice(11, 13)
        .reduce((sum, ticks) => sum + ticks / 100, 0),
  };
}

/** From the first source being set up until every message is an item, with TLS and IDLE. */
async function poll({ mailboxes, each, idleSeconds }) {
  const dovecot = await startDovecot({ port: await freePort(), tlsPort: await freePort() });
  const users = Array.from({ length: mailboxes }, (_, index) => `box${index}`);
  const total = mailboxes * each;
  try {
    for (const user of users) await dovecot.fill(user, messagesFor(user, each));
    return await withBuckslip({}, async ({ call, folder }) => {
      await folder('mail', { rows: [{ event: 'onCreate', newState: 'Open' }] });
      const { megabytes, cpuSeconds } = meters();
      const [start, before, idle] = [performance.now(), megabytes('VmRSS'), cpuSeconds()];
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
      const busy = cpuSeconds();
      await sleep(idleSeconds * 1000);
      return {
        perSecond: total / seconds,
        seconds,
        cpuMsEach: ((busy - idle) * 1000) / total,
        addedMb: megabytes('VmHWM') - before,
        ...(idleSeconds && { idleCpuPercent: ((cpuSeconds() - busy) * 100) / idleSeconds }),
      };
    });
  } finally {
    await dovecot.stop();
  }
}

export const sources = {
  mailboxes: () => poll({ mailboxes: MAILBOXES, each: 20, idleSeconds: IDLE_SECONDS }),
  backlog: () => poll({ mailboxes: 1, each: BACKLOG, idleSeconds: 0 }),
};
