import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { startServer } from '../../../src/server/server.ts';
import { readSettings } from '../../../src/server/settings.ts';
import { freshDatabase } from '../../support/database.ts';
import { eventually, startProcess } from '../../support/process.ts';

const AUTHOR = 'admin@buckslip.localhost';
const cleanUps: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.toReversed()) await cleanUp();
});

test('kill -9 during privileged actions gives incidents, and no timer, message or keyed request runs twice', async () => {
  const calls: string[] = [];
  let isStalling = true;
  const service = createServer((request, response) => {
    calls.push(request.url!.slice(1));
    if (!isStalling) response.end();
  });
  await once(service.listen(0, '127.0.0.1'), 'listening');
  const database = await freshDatabase();
  cleanUps.push(database.remove, () => service.close().closeAllConnections());

  const tell = (what: string) =>
    `await fetch('http://127.0.0.1:${(service.address() as AddressInfo).port}/' + ${what})`;
  const pay = { action: tell('item.subject'), compensate: tell("'undo'"), newState: 'Paid' };
  const rows = [
    { event: 'onCreate', condition: "item.subject === 'timer'", newState: 'Waiting' },
    { event: 'onCreate', ...pay },
    { event: 'onTimer', state: 'Waiting', at: "'2020-01-01'", ...pay },
  ];
  await writeFile(join(database.dataDir, '.env'), `BUCKSLIP_PRIVILEGED_AUTHORS=${AUTHOR}\n`);
  const doomed = await startProcess(database);
  cleanUps.push(doomed.kill);
  await doomed.call('PUT', '/api/workflows/pay', { mode: 'privileged', rows });
  await doomed.call('PUT', '/api/folders/pay', { workflow: 'pay' });
  const { token } = (await doomed.call('POST', `/api/users/${AUTHOR}/tokens`)).body;
  let url: string = (await doomed.get('/api/openapi.json')).servers[0].url;
  const call = (method: string, path: string, body?: string, headers = {}) =>
    fetch(url + path, { method, body, headers: { authorization: `Bearer ${token}`, ...headers } });
  const keyed = () => call('POST', '/api/folders/pay/items', '{"subject":"request"}', { 'idempotency-key': 'one' });

  await doomed.call('POST', '/api/folders/pay/items', { subject: 'timer' });
  await call('POST', '/api/mail?to=pay@buckslip.localhost', 'From: ann@example.com\r\nSubject: mail\r\n\r\nPay\r\n');
  const lost = keyed().catch(() => {});
  await eventually('all three actions have started', () => calls.length === 3);
  await doomed.kill();
  await lost;
  isStalling = false;

  // A minute later, when every lease has run out.
  const settings = readSettings({
    DATABASE_URL: database.url,
    BUCKSLIP_DATA: database.dataDir,
    BUCKSLIP_PORT: '0',
    BUCKSLIP_SMTP_PORT: '0',
    BUCKSLIP_SECRET: 'one secret for all the nodes of a test',
    BUCKSLIP_SENDER_AUTH: 'token',
    BUCKSLIP_PRIVILEGED_AUTHORS: AUTHOR,
    BUCKSLIP_LOG_LEVEL: 'error',
  });
  const server = await startServer(settings, { clock: () => Date.now() + 60_000, onFatal: console.error });
  cleanUps.push(server.close);
  url = server.url;
  const list = async (what: string) => (await (await call('GET', `/api/${what}`)).json())[what];
  async function settleAll(verb: string, ...kinds: string[]) {
    for (const { id, kind } of await list('incidents'))
      if (kinds.includes(kind)) expect((await call('POST', `/api/incidents/${id}/${verb}`)).status).toBe(200);
    await server.settle();
  }

  await server.settle();
  expect((await keyed()).status).toBe(409);
  await settleAll('retry', 'timer', 'mail');
  expect((await list('incidents')).map(({ kind }) => kind).sort()).toEqual([
    'mail',
    'script',
    'script',
    'script',
    'timer',
  ]);
  expect((await list('items')).map(({ state }) => state)).toEqual(['Waiting']);
  expect(calls.splice(0).sort()).toEqual(['mail', 'request', 'timer']);

  await settleAll('dismiss', 'script');
  expect(calls).toEqual([]);
  await settleAll('retry', 'timer', 'mail');
  expect(calls.sort()).toEqual(['mail', 'timer']);
  expect((await list('items')).map(({ state }) => state)).toEqual(['Paid', 'Paid']);
  expect(await list('incidents')).toEqual([]);
});
