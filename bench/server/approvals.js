// A claim is submitted and then approved: two durable events, each with a script, an audit entry and a queued mail.
import assert from 'node:assert/strict';
import { measure, withBuckslip, withServer } from './harness.js';
import { megabytesOf } from './meters.js';

const BATCH = 500;
const notify = (to) => `mail({ to: ${to}, text: \`\${item.subject} is \${event.to}.\`, delay: '1d' })`;
const table = {
  rows: [
    {
      event: 'onCreate',
      condition: 'item.fields.amount > 0',
      action: notify('item.fields.approver'),
      newState: 'Pending',
    },
    {
      name: 'Approve',
      event: 'onChange',
      state: 'Pending',
      by: ['role:approver'],
      condition: 'item.fields.approved === true',
      action: notify('item.createdBy'),
      newState: 'Approved',
    },
  ],
};
const claim = (n) => ({
  subject: `Claim ${n}`,
  fields: { amount: 1 + (n % 997), approver: `boss${n % 40}@example.com` },
});
const approval = { name: 'Approve', fields: { approved: true } };

export async function approveOne({ call }, { clerk, approver }, n, timed) {
  const { id } = await timed(() => call('POST', '/api/folders/claims/items', claim(n), clerk));
  const { state } = await timed(() => call('POST', `/api/items/${id}/transitions`, approval, approver));
  assert.equal(state, 'Approved');
}

export async function singly(server, people, loops) {
  const result = await measure({ loops, seconds: 5 }, (n, timed) => approveOne(server, people, n, timed));
  return { ...result, perSecond: result.perSecond * 2 };
}

async function inBatches({ call }, { clerk, approver }) {
  const result = await measure({ loops: 4, seconds: 4 }, async (n, timed) => {
    const batch = async (operations, token) =>
      (await timed(() => call('POST', '/api/batch', { operations }, token))).results;
    const drafts = Array.from({ length: BATCH }, (_, k) => ({
      op: 'create',
      folder: 'claims',
      ...claim(n * BATCH + k),
    }));
    const approvals = (await batch(drafts, clerk)).map(({ item }) => ({ op: 'transition', id: item.id, ...approval }));
    assert((await batch(approvals, approver)).every(({ item }) => item.state === 'Approved'));
  });
  return { ...result, perSecond: result.perSecond * 2 * BATCH };
}

/** Gives the tokens of those who use the folder. */
export async function openClaims({ folder, tokenOf }) {
  await folder('claims', table, { managers: ['role:approver'] });
  return { clerk: await tokenOf('clerk@example.com'), approver: await tokenOf('approver@example.com', ['approver']) };
}

const onBuckslip = (options, load) =>
  withBuckslip(options, async (server) => ({
    ...(await load(server, await openClaims(server))),
    megabytes: megabytesOf(server.pid(), 'VmHWM'),
  }));

async function restart(server, people) {
  await singly(server, people, 1);
  await server.kill();
  const start = performance.now();
  await server.start();
  return { p50: performance.now() - start };
}

const onBaseline = (loops) => withServer({ file: 'baseline.js' }, (server) => singly(server, {}, loops));

export const approvals = {
  baseline: () => onBaseline(64),
  http: () => onBuckslip({}, (...given) => singly(...given, 64)),
  batch: () => onBuckslip({}, inBatches),
  embedded: () => onBuckslip({ embedded: true }, (...given) => singly(...given, 64)),
  'baseline-alone': () => onBaseline(1),
  alone: () => onBuckslip({}, (...given) => singly(...given, 1)),
  restart: () => onBuckslip({}, restart),
  'restart-embedded': () => onBuckslip({ embedded: true }, restart),
};
