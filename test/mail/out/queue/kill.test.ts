import { startServer } from '../../../../src/server/server.ts';
import { readSettings } from '../../../../src/server/settings.ts';
import { freshDatabase } from '../../../support/database.ts';
import { eventually, startProcess } from '../../../support/process.ts';
import { startSink } from '../../../support/smtp-sink.ts';

test('a kill in mid-queue loses nothing, and leaves in doubt only what was being sent', async () => {
  const [database, sink] = await Promise.all([freshDatabase(), startSink()]);
  const settings = {
    BUCKSLIP_SMTP_URL: sink.url,
    BUCKSLIP_SENDER_AUTH: 'token',
    BUCKSLIP_SECRET: 'the same secret before and after the kill',
  };
  const node = await startProcess(database, settings);
  const people = Array.from({ length: 100 }, (_, n) => `person${n}@example.com`);
  let answer: (() => void) | undefined;
  try {
    const messages = people.map((to, n) => ({ to, text: 'Hello', held: n >= 12 }));
    await node.call('POST', '/api/outbox', { messages });
    await eventually('some are sent', async () => (await node.get('/api/outbox/counts')).sent === 12);
    answer = sink.stall('*');
    await node.call('POST', '/api/outbox/release', { all: true });
    await eventually('others are stuck', () => sink.messages.length > 15);
  } finally {
    await node.kill();
  }
  answer();

  // The dead process's leases have run out by this clock.
  const ports = { BUCKSLIP_PORT: '0', BUCKSLIP_SMTP_PORT: '0', BUCKSLIP_LOG_LEVEL: 'error' };
  const server = await startServer(
    readSettings({ DATABASE_URL: database.url, BUCKSLIP_DATA: database.dataDir, ...settings, ...ports }),
    { clock: () => Date.now() + 20_000, onFatal: console.error },
  );
  try {
    await server.settle();
    const headers = { authorization: `Bearer ${server.admin.token}` };
    const { messages } = (await (await fetch(`${server.url}/api/outbox?limit=1000`, { headers })).json()) as any;
    expect(messages.map(({ status }) => status)).toEqual(people.map(() => 'sent'));
    const inDoubt = messages.filter(({ attempts }) => attempts.length > 1);
    expect(inDoubt.length).toBeGreaterThan(3);
    expect(inDoubt.length).toBeLessThanOrEqual(32);
    for (const { to, attempts } of messages) {
      const copies = sink.messages.filter((mail) => mail.to[0] === to[0]);
      expect(attempts.map(({ recipients }) => recipients[0].status).join()).toMatch(/^(unknown,)?sent$/);
      expect(copies.length).toBeLessThanOrEqual(attempts.length);
      expect(new Set(copies.map(({ raw }) => raw.toString())).size).toBe(1);
    }
  } finally {
    await server.close();
    await sink.stop();
    await database.remove();
  }
});
