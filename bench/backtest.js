// Gives a fresh server a folder of claims, then times backtests of it through the API.
// Usage, after `npm run build`: node bench/backtest.js [ITEMS]. CPU time is that of all threads, the database's too.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startServer } from '../dist/src/server/server.js';
import { readSettings } from '../dist/src/server/settings.js';

const ITEMS = Number(process.argv[2] ?? 5000);
const AT_ONCE = 50;

const claims = (limit) => ({
  final: ['Approved', 'Large'],
  rows: [
    { event: 'onCreate', newState: 'Pending' },
    { event: 'onEnter', state: 'Pending', action: 'ask({ to: "max@example.com", covers: ["amount"] })' },
    { event: 'onChange', state: 'Pending', action: 'item.fields.edits = (item.fields.edits ?? 0) + 1' },
    { event: 'onReceive', state: 'Pending', condition: `item.fields.amount < ${limit}`, newState: 'Approved' },
    { event: 'onReceive', state: 'Pending', outcome: 'approve', newState: 'Large' },
  ],
});

const dataDir = await mkdtemp(join(tmpdir(), 'buckslip-bench-'));
const settings = { BUCKSLIP_DATA: dataDir, BUCKSLIP_PORT: '0', BUCKSLIP_SMTP_PORT: '0', BUCKSLIP_LOG_LEVEL: 'error' };
const server = await startServer(readSettings(settings), { clock: Date.now, onFatal: console.error });

async function call(method, path, body, token = server.admin.token) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${server.url}/api${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

async function addClaim(n, approver) {
  const claim = { subject: `Train fare ${n}`, text: `To customer ${n}.`, fields: { amount: n % 100 } };
  const { id } = JSON.parse(await call('POST', '/folders/claims/items', claim));
  await call('PATCH', `/items/${id}`, { fields: { purpose: 'Visit' } });
  await call('PATCH', `/items/${id}`, { fields: { project: n } });
  await call('POST', `/items/${id}/answers`, { choice: 'approve' }, approver);
}

try {
  await call('PUT', '/workflows/claims', claims(100));
  await call('PUT', '/folders/claims', { workflow: 'claims' });
  await call('PUT', '/users/max@example.com', {});
  const { token } = JSON.parse(await call('POST', '/users/max@example.com/tokens', {}));
  for (let done = 0; done < ITEMS; done += AT_ONCE) {
    await Promise.all(Array.from({ length: AT_ONCE }, (_, n) => addClaim(done + n, token)));
  }
  await server.settle();
  for (const limit of [100, 90, 0]) {
    const [cpu, start] = [process.cpuUsage(), performance.now()];
    const text = await call('POST', '/folders/claims/backtest', { table: claims(limit) });
    const [{ user, system }, ms] = [process.cpuUsage(cpu), performance.now() - start];
    const { events, different } = JSON.parse(/\{"type":"summary".*?\}/.exec(text)[0]);
    const rate = (seconds) => Math.round(events / seconds).toLocaleString('en');
    console.log(
      `${events} events, ${different} items differ: ${rate(ms / 1000)}/s, ${rate((user + system) / 1e6)} per CPU second`,
    );
  }
} finally {
  await server.close();
  await rm(dataDir, { recursive: true });
}
