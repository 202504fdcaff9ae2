// Orders go on beside the cases. Each has three parts, each part makes a call, and the order waits for them all.
import type { Service } from '../support/service.ts';
import type { Node } from './rig/node.ts';

const PARTS = [1, 2, 3];

const PART = {
  rows: [
    { event: 'onCreate', newState: 'Calling', action: "item.fields.log = []; call('depot', { body: item.subject })" },
    { event: 'onResult', state: '*', newState: 'Booked', action: 'item.fields.log.push(result.body)' },
    { event: 'onParent', state: '*', action: 'item.fields.log.push(parent.state)' },
  ],
};

const note = 'item.fields.log.push(child.subject)';
const ORDER = {
  rows: [
    {
      event: 'onCreate',
      newState: 'Waiting',
      action: `item.fields.log = []; for (const n of [${PARTS.join()}]) spawn('parts', { subject: item.subject + ' ' + n })`,
    },
    {
      event: 'onChild',
      state: '*',
      condition: "children.every(({ state }) => state === 'Booked')",
      newState: 'Joined',
      action: note,
    },
    { event: 'onChild', state: '*', action: note },
  ],
};

export const ORDER_FOLDERS = ['orders', 'parts'];

export async function setUpOrders(node: Node, depot: Service): Promise<void> {
  depot.answer = ({ body }, response) => void setTimeout(() => response.end(body), 50);
  await node.folder('parts', PART);
  await node.folder('orders', ORDER);
  await node.ok('PUT', '/api/connections/depot', { url: depot.url, folders: ['parts'] });
}

/** Every result and every change of a relative was applied once, and a call that was repeated kept its key. */
export async function compareOrders(node: Node, depot: Service, orders: string[]): Promise<void> {
  const logsIn = async (folder: string) =>
    Object.fromEntries(
      (await node.all(`/api/items?folder=${folder}`, 'items')).map(({ subject, state, fields }) => [
        subject,
        [state, ...fields.log.sort()],
      ]),
    );
  const partsOf = (order: string) => PARTS.map((n) => `${order} ${n}`);
  const parts = orders.flatMap(partsOf);
  expect(await logsIn('orders')).toEqual(
    Object.fromEntries(orders.map((order) => [order, ['Joined', ...partsOf(order)]])),
  );
  expect(await logsIn('parts')).toEqual(Object.fromEntries(parts.map((part) => [part, ['Booked', 'Joined', part]])));
  const booked = new Map(depot.calls.map(({ headers, body }) => [headers['idempotency-key'], JSON.parse(body)]));
  expect([...booked.values()].sort()).toEqual(parts.sort());
}
