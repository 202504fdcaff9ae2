import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { env } from 'node:process';
import { startSite } from '../support/site.ts';

const table = JSON.parse(readFileSync(new URL('../../workflows/privileged/purchases.json', import.meta.url), 'utf8'));

test('a purchase is reserved and ordered, or neither', async () => {
  const made = new Set<string>();
  let ordersFail = true;
  const ledger = createServer(({ method, url = '' }, response) => {
    if (method === 'DELETE') response.statusCode = made.delete(url) ? 200 : 404;
    else if (ordersFail && url.startsWith('/orders')) response.statusCode = 503;
    else made.add(url);
    response.end('{"number":"PO-7"}');
  });
  await once(ledger.listen(0, '127.0.0.1'), 'listening');
  env.BUCKSLIP_SCRIPT_LEDGER_URL = `http://127.0.0.1:${(ledger.address() as AddressInfo).port}`;
  const site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: 'admin@example.com' });
  try {
    const boss = site.address('boss');
    const buyer = await site.user({ manager: boss });
    expect((await site.admin.ok('PUT', '/api/workflows/purchases', table)).warnings).toEqual([]);
    await site.admin.ok('PUT', '/api/folders/purchases', { workflow: 'purchases' });
    const { id } = await buyer.submit('purchases', { subject: 'Desk', fields: { amount: 400, supplier: 'Oak & Co' } });

    await site.reply((await site.mailTo(boss))[0], boss, 'Approved');
    expect([(await buyer.item(id)).state, [...made]]).toEqual(['Pending', []]);
    const { incidents } = await site.admin.get('/api/incidents');
    expect(incidents).toMatchObject([{ kind: 'mail', detail: expect.stringContaining('the ledger answered 503') }]);

    ordersFail = false;
    await site.admin.ok('POST', `/api/incidents/${incidents[0].id}/retry`);
    expect((await site.mailTo(buyer.email))[0].text).toContain('PO-7');
    expect(await buyer.item(id)).toMatchObject({ state: 'Ordered', fields: { orderNumber: 'PO-7' } });
    expect([...made]).toEqual([`/reservations/${id}`, `/orders/${id}`]);
  } finally {
    await site.close();
    ledger.close();
  }
});
