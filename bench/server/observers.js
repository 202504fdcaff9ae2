// Webhook calls, and event streams. SCALE=0.1 makes a run a tenth of the size.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createClient } from '../../dist/src/client/index.js';
import { ADMIN, underLoad, until, withBuckslip } from './harness.js';

const SCALE = Number(process.env.SCALE ?? 1);
const BATCHES = Math.ceil(20 * SCALE);
const STREAMS = 200;
const table = { rows: [{ event: 'onCreate', newState: 'Open' }] };

/** From the first item to the last call: each is committed, observed, queued, signed and posted. */
async function webhooks() {
  const ids = new Set();
  const receiver = createServer((request, response) => {
    ids.add(request.headers['webhook-id']);
    request.resume().on('end', () => response.writeHead(204).end());
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  return withBuckslip({ settings: { BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1' } }, async ({ call, folder }) => {
    await folder('claims', table);
    const url = `http://127.0.0.1:${receiver.address().port}/`;
    await call('PUT', '/api/webhooks/bench', { url, observes: { as: ADMIN, events: ['item.*'] } });
    const operations = Array.from({ length: 1000 }, () => ({ op: 'create', folder: 'claims' }));
    const start = performance.now();
    for (let batch = 0; batch < BATCHES; batch++) await call('POST', '/api/batch', { operations });
    await until(() => ids.size === BATCHES * operations.length);
    return { perSecond: (ids.size * 1000) / (performance.now() - start) };
  }).finally(() => receiver.close());
}

/** From sending a write until the last of the streams has its event. Each user's rights are checked. */
async function streams() {
  return withBuckslip({}, async ({ call, folder, tokenOf, port }) => {
    await folder('claims', table, { readers: ['role:clerk'] });
    const listeners = [];
    for (let user = 0; user < STREAMS; user++) {
      const token = await tokenOf(`clerk${user}@example.com`, ['clerk']);
      listeners.push(await createClient({ url: `http://127.0.0.1:${port}`, token }).events.listen());
    }
    return underLoad({ loops: 1, seconds: 10 * SCALE }, (_, timed) =>
      timed(() => Promise.all([call('POST', '/api/folders/claims/items', {}), ...listeners.map((one) => one.next())])),
    ).finally(() => Promise.all(listeners.map((one) => one.return())));
  });
}

export const observers = { webhooks, streams };
