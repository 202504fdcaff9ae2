import { freshDatabase } from '../support/database.ts';
import { startSink } from '../support/smtp-sink.ts';
import { runBuckslip, startServe } from './run.ts';

test('a site that sends real mail gets no sample people, and a token that was set is never shown', async () => {
  const [database, sink] = await Promise.all([freshDatabase(), startSink()]);
  const token = 'a-token-that-the-operator-chose';
  const env = {
    DATABASE_URL: database.url,
    BUCKSLIP_DATA: database.dataDir,
    BUCKSLIP_SMTP_URL: sink.url,
    BUCKSLIP_ADMIN_TOKEN: token,
  };
  const server = await startServe({ cwd: database.dataDir, env }, 'Admin');
  try {
    const place = { cwd: database.dataDir, env: { ...env, BUCKSLIP_PORT: server.port } };
    expect((await runBuckslip(['token', 'ann@example.com'], place)).stderr).toContain('There is no such user.');
    expect((await runBuckslip(['reply', '1', 'Approved'], place)).stderr).toContain('This site sends real mail.');
    expect(server.output()).not.toContain(token);
    expect(server.output()).not.toContain('secret=');
  } finally {
    await server.stop();
    await Promise.all([sink.stop(), database.remove()]);
  }
});
