import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freshDatabase } from '../support/database.ts';
import { startSink } from '../support/smtp-sink.ts';
import { runBuckslip, startServe } from './run.ts';

test('a real site gets no sample people, never shows a token that was set, and hands scripts their part of .env', async () => {
  const [database, sink] = await Promise.all([freshDatabase(), startSink()]);
  const token = 'a-token-that-the-operator-chose';
  const env = {
    DATABASE_URL: database.url,
    BUCKSLIP_DATA: database.dataDir,
    BUCKSLIP_SMTP_URL: sink.url,
    BUCKSLIP_ADMIN_TOKEN: token,
  };
  const file = (name: string, text: string) => writeFile(join(database.dataDir, name), text);
  await file('.env', 'BUCKSLIP_PRIVILEGED_AUTHORS=admin@buckslip.localhost\nBUCKSLIP_SCRIPT_LEDGER="a # b"\nOTHER=1');
  const server = await startServe({ cwd: database.dataDir, env }, 'Admin');
  try {
    const place = { cwd: database.dataDir, env: { ...env, BUCKSLIP_PORT: server.port } };
    expect((await runBuckslip(['token', 'ann@example.com'], place)).stderr).toContain('There is no such user.');
    expect((await runBuckslip(['reply', '1', 'Approved'], place)).stderr).toContain('This site sends real mail.');
    expect(server.output()).not.toContain(token);
    expect(server.output()).not.toContain('secret=');

    const action = 'item.fields.seen = Object.entries(process.env).filter(([name]) => /BUCKSLIP|OTHER/.test(name))';
    const rows = [{ name: 'Look', event: 'onCreate', newState: 'Open', action }];
    await file('look.json', JSON.stringify({ mode: 'privileged', rows }));
    await runBuckslip(['publish', 'look.json'], place);
    const { stdout } = await runBuckslip(['submit', 'look', '--json'], place);
    expect(JSON.parse(stdout).fields.seen).toEqual([['BUCKSLIP_SCRIPT_LEDGER', 'a # b']]);
  } finally {
    await server.stop();
    await Promise.all([sink.stop(), database.remove()]);
  }
});
