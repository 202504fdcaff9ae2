import { createPublicKey } from 'node:crypto';
import { checkReceipt, unpackReceipt } from '../../src/audit/receipt.ts';
import { MAIN, run, runBuckslip } from '../cli/run.ts';
import { blocksOf } from '../docs/pages.ts';
import { ADMIN, approvalTable, startSite, type Client, type Site } from '../support/site.ts';

let site: Site, ann: Client, max: Client;
beforeAll(async () => {
  site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: ADMIN });
  [ann, max] = [await site.user(), await site.user()];
});
afterAll(() => site.close());

const DAY = 86_400_000;
const approval = (...rows: object[]) => approvalTable(undefined, ...rows);
const renamed = (table: object) => JSON.parse(JSON.stringify(table).replaceAll('"Pending"', '"Review"'));
const timer = (name: string, more: object) => ({ name, event: 'onTimer', state: 'Pending', ...more });
const finance = [
  { name: 'Pass on', event: 'onChange', state: 'Pending', manual: true, newState: 'Finance' },
  { name: 'Pay', event: 'onReceive', state: 'Finance', outcome: 'approve', newState: 'Approved' },
];

/** One item on the first table, with the second published after it. */
async function running(first: object, second: object, fields = {}) {
  const name = await site.folder(first);
  const { id } = await ann.submit(name, { subject: 'Hotel', fields: { approvers: [max.email], ...fields } });
  await site.admin.ok('PUT', `/api/workflows/${name}`, second);
  const call = (plan: object, client = site.admin) => client.call('POST', `/api/workflows/${name}/migrations`, plan);
  const fate = async (plan: object) =>
    (await site.admin.ok('POST', `/api/workflows/${name}/migrations`, plan)).items[0];
  return {
    name,
    id,
    call,
    foresee: (plan = {}) => fate(plan),
    apply: (plan = {}) => fate({ to: 2, apply: true, reason: 'New policy.', ...plan }),
    waiting: async () => (await site.admin.get(`/api/items/${id}/explanation`)).waiting,
    retry: (incident: string) => site.admin.ok('POST', `/api/incidents/${incident}/retry`),
  };
}

test('a request keeps its tokens and answers through a renaming, and the evidence holds', async () => {
  const eve = site.address('eve');
  const { id, foresee, apply } = await running(approval(), renamed(approval()), { approvers: [max.email, eve] });
  await max.answer(id, 'approve');
  const states = { Pending: 'Review' };
  expect((await foresee()).obstacle).toContain('has no state Pending');
  const foreseen = await foresee({ states });
  expect(await ann.item(id)).toMatchObject({ state: 'Pending', workflow: { version: 1 } });

  expect(await apply({ states })).toEqual(foreseen);
  expect(await apply({ states })).toBeUndefined();
  expect((await ann.trail(id)).slice(2)).toMatchObject([
    { event: 'migrate', actor: ADMIN, from: 'Pending', to: 'Review', migrated: { from: 1, to: 2 } },
  ]);
  const mail = await site.mailTo(eve);
  expect(mail).toHaveLength(1);
  await site.reply(mail[0], eve, 'Approve');
  expect(await ann.item(id)).toMatchObject({ state: 'Approved', workflow: { version: 2 } });

  expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true });
  const key = createPublicKey((await site.admin.get('/api/audit/key')).publicKey);
  const { bytes } = await site.admin.call('GET', `/api/items/${id}/receipt`);
  expect((await checkReceipt(unpackReceipt(bytes, key), key)).workflows).toMatchObject([
    { version: 1 },
    { version: 2 },
  ]);
});

test('timers keep their elapsed time, and none fires twice', async () => {
  const start = site.now();
  const kept = [timer('Once', { after: '1d' }), timer('Dated', { at: 'item.fields.due' })];
  const { id, apply, waiting } = await running(
    approval(...kept, timer('Beat', { every: '2d' }), timer('Expire', { after: '5d' }), timer('Gone', { after: '9d' })),
    approval(
      timer('New', { after: '4d' }),
      timer('Later', { at: `new Date(${start + 20 * DAY})` }),
      timer('Expire', { after: '10d' }),
      timer('Beat', { every: '2d' }),
      ...kept,
    ),
    { due: new Date(start + DAY).toISOString() },
  );
  await site.wait('3d');
  expect((await apply()).notes).toEqual([expect.stringContaining('"Gone"'), expect.stringContaining('"New"')]);
  const days = (await waiting()).timers.map(({ row, dueAt }) => `${row} ${(Date.parse(dueAt) - start) / DAY}`);
  expect(days).toEqual(['Beat 4', 'New 7', 'Expire 10', 'Later 20']);
  await site.wait('4d');
  const fired = (await ann.trail(id)).slice(1).map(({ row, event }) => row ?? event);
  expect(fired).toEqual(['Once', 'Dated', 'Beat', 'migrate', 'Beat', 'New']);
});

test('a dry run warns of a timer that would be due at once', async () => {
  const expiring = (after: string) => approval(timer('Expire', { after, newState: 'Approved' }));
  const { foresee } = await running(expiring('9d'), expiring('1h'));
  await site.wait('2h');
  expect((await foresee()).notes).toEqual(['The timer of row "Expire" is due at once, and leads to Approved.']);
});

describe('a fixed table and a retry rescue', () => {
  const noApprove = (...rows: object[]) => ({
    rows: approval(...rows).rows.filter((row: any) => row.name !== 'Approve'),
  });

  test('an outcome that no row took', async () => {
    const { id, apply, retry } = await running(noApprove(), renamed(approval()));
    await max.answer(id, 'approve');
    await retry((await apply({ states: { Pending: 'Review' } })).incidents[0]);
    expect((await ann.item(id)).state).toBe('Approved');
  });

  test('a timer that failed, wherever its row is now', async () => {
    const expire = (action: string) => timer('Expire', { after: '1h', action, newState: 'Rejected' });
    const inItsPlace = timer('Wave through', { after: '50d', newState: 'Approved' });
    const { id, apply, retry } = await running(approval(expire('oops()')), approval(inItsPlace, expire('audit("x")')));
    await site.wait('1h');
    await retry((await apply()).incidents[0]);
    expect((await ann.item(id)).state).toBe('Rejected');
  });

  test('no outcome that was given for another step', async () => {
    const { id, apply, retry } = await running(noApprove(...finance), approval(...finance));
    await max.answer(id, 'approve');
    await retry((await apply({ states: { Pending: 'Finance' } })).incidents[0]);
    expect((await ann.item(id)).state).toBe('Finance');
  });
});

test('ending and reopening work must be allowed, and are loud in the trail', async () => {
  const { id, name, apply } = await running(approval(), approval(...finance));
  const states = { Pending: 'Approved' };
  expect((await apply({ states })).obstacle).toContain('Allow "finish"');
  expect(await ann.trail(id)).toHaveLength(1);
  await apply({ states, allow: ['finish'] });
  expect(await ann.item(id)).toMatchObject({ open: false, request: { status: 'closed', outcome: null } });
  const entry = (await ann.trail(id))[1];
  expect(entry).toMatchObject({ row: null, comment: 'New policy.' });
  expect(entry.notes[0].text).toContain(`${ADMIN} MOVED the item from Pending to Approved`);

  const back = { to: 1, states: { Approved: 'Pending' } };
  expect(await apply(back)).toBeUndefined();
  expect((await apply({ ...back, includeClosed: true })).obstacle).toContain('Allow "reopen"');
  await apply({ ...back, includeClosed: true, allow: ['reopen'] });
  expect(await ann.item(id)).toMatchObject({ open: true, workflow: { name, version: 1 } });
});

test.each([
  ['move-request', approval(...finance), { Pending: 'Finance' }, 'open'],
  ['close-request', { rows: approval().rows.filter((row: any) => row.event !== 'onReceive') }, {}, 'closed'],
])('an open request may need "%s"', async (allowance, second, states, status) => {
  const { id, apply } = await running(approval(), second);
  expect((await apply({ states })).obstacle).toContain(`Allow "${allowance}"`);
  await apply({ states, allow: [allowance] });
  expect(await ann.item(id)).toMatchObject({ workflow: { version: 2 }, request: { status } });
});

test('an item whose fields do not fit stays until they do', async () => {
  const { id, apply } = await running(approval(), { ...approval(), fields: { required: ['centre'] } });
  expect((await apply()).obstacle).toContain('/fields/centre is required');
  await ann.edit(id, { fields: { centre: 7 } });
  expect((await apply()).obstacle).toBeNull();
});

test('a privileged "at" row runs only when the migration is applied', async () => {
  const due = new Date(site.now() + 90 * DAY).toISOString();
  const second = { ...approval(timer('Due', { at: `await Promise.resolve("${due}")` })), mode: 'privileged' };
  const { foresee, apply, waiting } = await running(approval(), second);
  expect((await foresee()).notes).toEqual([expect.stringContaining('privileged')]);
  await apply();
  expect((await waiting()).timers).toMatchObject([{ dueAt: due }]);
});

test('an item stays while a privileged action on it is unaccounted for', async () => {
  const wreck = { name: 'Wreck', event: 'onChange', state: '*', manual: true, action: 'oops()', compensate: 'oops()' };
  const { id, apply } = await running({ ...approval(wreck), mode: 'privileged' }, approval());
  await ann.call('POST', `/api/items/${id}/transitions`, { name: 'Wreck' });
  const { obstacle, incidents } = await apply();
  expect(obstacle).toContain('privileged action');
  await site.admin.ok('POST', `/api/incidents/${incidents[0]}/dismiss`);
  expect((await apply()).obstacle).toBeNull();
});

test("the manual's commands run", async () => {
  const table = approvalTable(`{ to: '${max.email}' }`);
  const { id: item } = await ann.submit(await site.folder(table, {}, 'claims'));
  await site.admin.ok('PUT', '/api/workflows/claims', renamed(table));
  const blocks = blocksOf('docs/reference/authoring.md#changing-a-table-that-is-in-use', 'sh').map(({ code }) => code);
  const env = { NODE: process.execPath, MAIN, item, BUCKSLIP_URL: site.server().url, BUCKSLIP_TOKEN: site.admin.token };
  const script = ['buckslip() { "$NODE" "$MAIN" "$@"; }', ...blocks].join('\n');
  const { code, stderr } = await run('bash', ['--norc', '-euc', script], { cwd: site.database.dataDir, env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(await ann.item(item)).toMatchObject({ state: 'Review', workflow: { version: 2 } });
});

test('a wrong plan is refused whole, and only administrators may make one', async () => {
  const { call } = await running(approval(), renamed(approval()));
  const detail = async (plan: object) => (await call(plan)).body.detail;
  expect(await detail({ states: { Pendng: 'Review' } })).toContain('did you mean "Pending"?');
  expect(await detail({ states: { Pending: 'Reviw' } })).toContain('did you mean "Review"?');
  expect(await detail({ to: 3 })).toContain('no version 3');
  expect(await detail({ apply: true })).toContain('Name the version');
  expect(await detail({ apply: true, to: 2, states: { Pending: 'Review' } })).toContain('needs a reason');
  expect((await call({}, await site.user({ roles: ['author'] }))).status).toBe(403);
});

test('the command goes through all pages, past deleted and ad-hoc items, and applies only when told to', async () => {
  const rows = [
    { event: 'onCreate', newState: 'A' },
    { event: 'onDelete', state: 'A' },
  ];
  const name = await site.folder({ rows }, { adhoc: 'allow' });
  const operations = Array.from({ length: 520 }, () => ({ op: 'create', folder: name }));
  const { results } = await ann.ok('POST', '/api/batch', { operations });
  await ann.ok('DELETE', `/api/items/${results[0].item.id}`);
  await ann.submit(name, { workflow: { rows } });
  await site.admin.ok('PUT', `/api/workflows/${name}`, { rows, description: 'The second.' });

  const place = { cwd: site.database.dataDir, env: { BUCKSLIP_TOKEN: site.admin.token } };
  const migrate = async (...args: string[]) =>
    (await runBuckslip(['migrate', name, '--url', site.server().url, ...args], place)).stdout;
  expect(await migrate()).toContain('519 items would go to version 2');
  expect(await migrate('--to', '2', '--apply')).toContain('519 items went to version 2');
  expect(await migrate('--to', '2', '--apply')).toContain('No item is left');
});
