// A submission through the interfaces other than plain HTTP and mail.
import { createClient } from '../../dist/src/client/index.js';
import { startBuckslip } from '../../dist/src/index.js';
import { measure, withBuckslip, withDatabase } from './harness.js';
import { runCommand } from './meters.js';

const table = { rows: [{ event: 'onCreate', condition: 'item.fields.amount > 0', newState: 'Open' }] };
const claim = { subject: 'Claim', fields: { amount: 84 } };

async function submitThrough(client) {
  await client.tables.publish('claims', table);
  await client.folders.put('claims', { workflow: 'claims' });
  return measure({ loops: 64, seconds: 3 }, (_, timed) => timed(() => client.items.submit('claims', claim)));
}

export const interfaces = {
  library: () =>
    withDatabase(async (databaseUrl, data) => {
      const buckslip = await startBuckslip({ databaseUrl, data, logLevel: 'warn' });
      return submitThrough(buckslip.client()).finally(() => buckslip.close());
    }),
  client: () => withBuckslip({}, ({ url, token }) => submitThrough(createClient({ url, token }))),
  command: () =>
    withBuckslip({}, async ({ folder, url, token }) => {
      await folder('claims', table);
      const env = { BUCKSLIP_URL: url, BUCKSLIP_TOKEN: token };
      const submit = () => runCommand(['submit', 'claims', '--field', 'amount=84'], { env });
      return measure({ loops: 1, seconds: 2 }, (_, timed) => timed(submit));
    }),
};
