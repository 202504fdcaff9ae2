// What lists, find, children and e-invoices cost. ITEMS (default 1,000,000) sets the size of the folder that is searched.
import { readFileSync } from 'node:fs';
import { measure, until, withBuckslip } from './harness.js';

const ITEMS = Number(process.env.ITEMS ?? 1_000_000);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const onCreate = (action, more) => ({ rows: [{ event: 'onCreate', newState: 'Open', action }], ...more });

/** One submission at a time, so that p50 is what one event takes. */
const alone = (table, itemOf, prepare) => () =>
  withBuckslip({}, async (server) => {
    await server.folder('work', table);
    await prepare?.(server);
    let count = 0;
    const submit = () => server.call('POST', '/api/folders/work/items', itemOf(count++));
    await submit();
    return measure({ loops: 1, seconds: 3 }, (_, timed) => timed(submit));
  });

const numbered = (n) => ({ fields: { number: (n * 7919) % 100_000 } });

const matrix = ({ call }) => {
  const row = (n) => ({
    centre: n % 20_000,
    'amount from': Math.floor(n / 20_000) * 20_000,
    'amount to': (Math.floor(n / 20_000) + 1) * 20_000,
    approver: `boss${n}@example.com`,
  });
  return call('PUT', '/api/lists/matrix', { rows: times(100_000, row) });
};

async function fill({ call }) {
  const create = (number) => ({ op: 'create', folder: 'work', fields: { number, filler: true } });
  let next = 0;
  async function loop() {
    while (next < ITEMS) await call('POST', '/api/batch', { operations: times(500, () => create(next++)) });
  }
  await Promise.all(times(4, loop));
  await until(async () => (await call('GET', '/api/nodes')).backlogs.every(({ due }) => due === 0), 500);
}

/** Events with and without `find` alternate, since the database is still busy with what was just stored. */
const find = () =>
  withBuckslip({}, async (server) => {
    const action = 'if (!item.fields.filler) item.fields.seen = find({ number: item.fields.number }).length';
    await server.folder('work', onCreate(action, { keys: [['number']] }));
    await fill(server);
    const [without, within] = [[], []];
    for (let n = 0; n < 4000; n++) {
      const fields = { number: (n * 7919) % ITEMS, filler: n % 2 === 0 };
      const start = performance.now();
      await server.call('POST', '/api/folders/work/items', { fields });
      (fields.filler ? without : within).push(performance.now() - start);
    }
    const median = (all) => all.toSorted((a, b) => a - b)[all.length / 2];
    return { 'ms without find': median(without), 'ms with find': median(within) };
  });

const invoice = readFileSync('workflows/setup/invoice.xml', 'utf8').replace(
  /<cac:InvoiceLine>[^]*<\/cac:InvoiceLine>/,
  (two) => two.repeat(500),
);

/** From the parent's submission until it has heard that its last child is done. Children finish 16 at a time. */
const family = (count) => () =>
  withBuckslip({}, async ({ call, folder }) => {
    await folder('tasks', {
      final: ['Done'],
      rows: [
        { event: 'onCreate', newState: 'Open' },
        { event: 'onChange', state: 'Open', manual: true, newState: 'Done' },
      ],
    });
    const join = {
      event: 'onChild',
      state: 'Open',
      condition: 'children.every(({ open }) => !open)',
      newState: 'Done',
    };
    await folder('work', {
      rows: [...onCreate(`for (let n = 0; n < ${count}; n++) spawn('tasks', { fields: { n } })`).rows, join],
    });
    async function once() {
      const start = performance.now();
      const { id, children } = await call('POST', '/api/folders/work/items', {});
      async function loop() {
        for (let child; (child = children.shift());)
          await call('POST', `/api/items/${child.id}/transitions`, { state: 'Done' });
      }
      await Promise.all(times(16, loop));
      await until(async () => (await call('GET', `/api/items/${id}`)).state === 'Done', 20);
      return performance.now() - start;
    }
    await once();
    return { 'ms for each child': (await once()) / count };
  });

export const processes = {
  'no-lookup': alone(onCreate('item.fields.seen = item.fields.number'), numbered),
  lookup: alone(
    onCreate(
      "const { number } = item.fields; item.fields.seen = lookup('matrix', { centre: number % 20000, amount: number }).approver",
    ),
    numbered,
    matrix,
  ),
  find,
  'large-invoice': alone(
    onCreate('item.fields.lines = item.attachments[0].invoice.lines.length', { read: ['invoice'] }),
    (n) => ({
      attachments: [{ filename: 'invoice.xml', base64: Buffer.from(invoice.replace('0042', n)).toBase64() }],
    }),
  ),
  '100-children': family(100),
  '1000-children': family(1000),
};
