// One event after another from 16 callers, with one thing at a time made far larger than is usual.
import { ADMIN, measure, withBuckslip } from './harness.js';

const open = { event: 'onCreate', condition: 'item.fields.amount > 0', newState: 'Open' };
const claim = { subject: 'Claim', fields: { amount: 84 } };
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** `prepare` sets the site up, and gives the request that is repeated. */
const shape =
  (prepare, { loops = 16, settings } = {}) =>
  () =>
    withBuckslip({ settings }, async (server) => {
      const submit = (item = claim, folder = 'claims') => server.call('POST', `/api/folders/${folder}/items`, item);
      const request = await prepare({ ...server, submit });
      return measure({ loops, seconds: 2 }, (n, timed) => timed(() => request(n)));
    });

const submitting = (table, item, options) =>
  shape(async ({ folder, submit }) => {
    await folder('claims', table);
    return () => submit(item);
  }, options);

const lines = times(1000, (n) => ({ article: `Article ${n}`, quantity: n % 7, price: n * 1.25, account: `A-${n}` }));
const helpers = times(1000, (n) => `function rate${n}(sum) { return sum > ${n} ? sum * 0.2 : 0; }`).join('\n');
const approvers = times(200, (n) => `boss${n}@example.com`);
const change = { event: 'onChange', state: 'Open', action: 'item.fields.count = (item.fields.count ?? 0) + 1' };

export const shapes = {
  usual: submitting({ rows: [open] }),
  '500-rows': submitting({
    rows: [...times(500, (n) => ({ ...open, condition: `item.fields.amount === ${n + 100}` })), open],
  }),
  '1000-lines': submitting(
    { rows: [{ ...open, action: 'item.fields.sum = item.fields.lines.reduce((sum, { price }) => sum + price, 0)' }] },
    { fields: { amount: 84, lines } },
  ),
  '1000-functions': submitting({ script: helpers, rows: [{ ...open, action: 'item.fields.tax = rate7(84)' }] }),
  '200-approvers': submitting({
    rows: [open, { event: 'onEnter', state: 'Open', action: `ask({ to: ${JSON.stringify(approvers)} })` }],
  }),
  '200-tables': shape(async ({ folder, submit }) => {
    for (let n = 0; n < 200; n++) await folder(`claims${n}`, { rows: [{ ...open, action: `item.fields.n = ${n}` }] });
    return (n) => submit(claim, `claims${n % 200}`);
  }),
  'hot-item': shape(async ({ call, folder, submit }) => {
    await folder('claims', { rows: [open, change] });
    const { id } = await submit();
    return (n) => call('PATCH', `/api/items/${id}`, { fields: { note: n } });
  }),
  privileged: submitting(
    { mode: 'privileged', rows: [{ ...open, action: "item.fields.os = require('node:os').type()" }] },
    claim,
    { loops: 4, settings: { BUCKSLIP_PRIVILEGED_AUTHORS: ADMIN } },
  ),
};
