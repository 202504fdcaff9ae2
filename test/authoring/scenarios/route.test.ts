import { startSite } from '../../support/site.ts';

test('an author plays scenarios with stored scripts, and nothing is kept or run with privileges', async () => {
  const site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: 'admin@example.com' });
  try {
    await site.admin.ok('PUT', '/api/scripts/money', { source: 'const LIMIT = 50;' });
    const action = 'item.fields = { limit: LIMIT, host: typeof globalThis.process }';
    const table = { mode: 'privileged', use: ['money'], rows: [{ event: 'onCreate', action, newState: 'Paid' }] };
    const steps = [{ create: 'Tea', by: 'bo@example.org', expect: { fields: { limit: 50, host: 'undefined' } } }];
    const body = { table, tests: { scenarios: [{ name: 'Tea', steps }] } };
    const play = (more = {}, who = site.admin) => who.call('POST', '/api/authoring/test', { ...body, ...more });

    expect((await play()).body).toMatchObject({ passed: true, privileged: true, uncovered: [] });
    const { scenarios } = (await play({ scripts: { money: 'const LIMIT = 9;' } })).body;
    expect(scenarios[0].problems).toMatchObject([{ path: '/tests/scenarios/0/steps/0/expect/fields/limit' }]);
    expect((await play({ tests: { scenario: [] } })).status).toBe(400);
    expect((await play({}, await site.user({}))).status).toBe(403);
    expect((await site.admin.get('/api/items')).items).toEqual([]);
    expect((await site.admin.get('/api/authoring/test/schema')).required).toEqual(['scenarios']);
  } finally {
    await site.close();
  }
});
