import { startSite } from '../../support/site.ts';

const table = {
  use: ['asking'],
  rules: [{ state: 'Done', notByCreatorAlone: true }],
  rows: [
    { event: 'onCreate', newState: 'Open', action: 'askStaff()' },
    { event: 'onReceive', state: 'Open', outcome: 'approve', newState: 'Done' },
  ],
};

test('a table is checked with its stored scripts, and not published if they break a rule', async () => {
  const site = await startSite();
  try {
    const { admin } = site;
    const check = () => admin.ok('POST', '/api/authoring/check', table);
    const store = (self) =>
      admin.ok('PUT', '/api/scripts/asking', {
        source: `const askStaff = () => ask({ to: 'role:staff', self: ${self} });`,
      });
    expect(await check()).toMatchObject({ errors: [{ path: '/use/0' }] });

    await store(false);
    expect(await check()).toMatchObject({ errors: [], warnings: [{ message: expect.stringContaining('"reject"') }] });
    expect(await admin.get('/api/workflows')).toEqual({ workflows: [] });

    await store(true);
    expect(await check()).toMatchObject({ errors: [{ path: '/rules/0' }] });
    expect(await admin.call('PUT', '/api/workflows/votes', table)).toMatchObject({
      status: 422,
      body: { code: 'invalid_workflow', detail: expect.stringContaining('its creator alone') },
    });

    expect(await (await site.user()).call('POST', '/api/authoring/check', table)).toMatchObject({ status: 403 });
    expect(await admin.get('/api/authoring/schema')).toMatchObject({ title: 'Buckslip action table' });
  } finally {
    await site.close();
  }
}, 60_000);
