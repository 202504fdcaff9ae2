import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { DryRunView } from '../../src/api/submit.ts';
import { runBuckslip } from '../cli/run.ts';
import { ADMIN, startSite, uniqueKey, type Client, type Site } from '../support/site.ts';

let site: Site, ann: Client, max: Client, folder: string;

const TABLE = {
  final: ['Approved'],
  rows: [
    { name: 'Petty', event: 'onCreate', condition: 'item.fields.amount < 50', newState: 'Approved' },
    { name: 'Submit', event: 'onCreate', newState: 'Pending', action: 'item.fields.taxed = item.fields.amount * 2' },
    { name: 'Greet', event: 'onEnter', state: 'Pending', condition: 'item.fields.amount > 1000' },
    { name: 'Greet', event: 'onEnter', state: 'Pending', action: 'ask({ to: "max@example.com" })' },
    { name: 'Correct', event: 'onChange', state: 'Pending', action: 'if (item.fields.amount < 0) fail("Negative.")' },
    { name: 'Hide', event: 'onChange', state: 'Pending', manual: true, action: 'item.readers = ["x@example.com"]' },
    { name: 'Approve', event: 'onReceive', state: 'Pending', outcome: 'approve', newState: 'Approved' },
    { name: 'Remind', event: 'onTimer', state: 'Pending', every: '2d', action: 'remind()' },
    { name: 'Remind', event: 'onTimer', state: 'Pending', after: '1d', condition: 'false' },
    {
      name: 'Leave',
      event: 'onExit',
      state: 'Pending',
      action: 'mail({ to: item.createdBy, bcc: "spy@example.com" })',
    },
    { name: 'Drop', event: 'onDelete', state: 'Pending' },
  ],
};

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: ADMIN });
  [ann, max] = [await site.user(), await site.user({}, 'max@example.com')];
  folder = await site.folder(TABLE, { adhoc: 'allow' });
});
afterAll(() => site.close());

const claim = async () => (await ann.submit(folder, { subject: 'Hotel', fields: { amount: 100 } })).id;
const verdicts = ({ rows }) => rows.map(({ number, verdict }) => `${number} ${verdict}`);
const fitsView = new Ajv({ strict: false }).compile(DryRunView);
const buckslip = ({ token }: Client, ...args: string[]) =>
  runBuckslip([...args, '--url', site.server().url], { cwd: site.database.dataDir, env: { BUCKSLIP_TOKEN: token } });

async function dry(client: Client, method: string, path: string, body?: object, headers = {}) {
  const answer = await client.call(method, `/api${path}?dryRun=true`, body, headers);
  expect([answer.status, fitsView(answer.body)]).toEqual([200, true]);
  return answer.body;
}

describe('a dry run', () => {
  test('traces a create', async () => {
    const { status, item, trace } = await dry(ann, 'POST', `/folders/${folder}/items`, { fields: { amount: 100 } });
    expect([status, item.state]).toEqual([201, 'Pending']);
    expect(verdicts(trace)).toEqual(['1 passed', '2 fired', '3 skipped', '4 ran']);
    expect(trace).toMatchObject({
      changes: { fields: { taxed: { to: 200 } } },
      asked: [{ person: max.email }],
      mail: [{ kind: 'request', to: [max.email] }],
      timers: { set: [{ number: 9 }, { number: 8, dueAt: new Date(site.now() + 2 * 86_400_000).toISOString() }] },
    });
  });

  test('of any write leaves nothing behind, and foretells the real one', async () => {
    const id = await claim();
    const key = uniqueKey();
    const stored = async () => {
      await site.settle();
      return Promise.all(['audit', 'outbox', 'items', 'incidents'].map((list) => site.admin.get(`/api/${list}`)));
    };
    const before = await stored();
    const results = [
      await dry(ann, 'POST', `/folders/${folder}/items`, {
        workflow: { rows: [{ event: 'onCreate', newState: 'A' }] },
      }),
      await dry(ann, 'PATCH', `/items/${id}`, { fields: { amount: -1 } }),
      await dry(ann, 'POST', `/items/${id}/transitions`, { name: 'Nothing' }),
      await dry(ann, 'POST', `/items/${id}/answers`, { choice: 'approve' }),
      await dry(max, 'POST', `/items/${id}/answers`, { choice: 'reject' }, key),
      await dry(site.admin, 'POST', `/items/${id}/reassign`, {
        from: max.email,
        to: 'eve@example.com',
        external: true,
      }),
      await dry(ann, 'DELETE', `/items/${id}`),
      await dry(await site.user(), 'DELETE', `/items/${id}`),
    ];
    expect(results.map(({ status }) => status)).toEqual([201, 422, 409, 403, 200, 200, 204, 404]);
    expect(verdicts(results[1].trace)).toEqual(['5 undone', '6 unreached']);
    expect(results[4].trace.incidents).toEqual([{ kind: 'outcome', detail: expect.stringContaining('"reject"') }]);
    expect(results[7].trace).toBeUndefined();
    const [audit, ...rest] = await stored();
    expect(audit.entries.filter((entry) => entry.folder)).toEqual(before[0].entries.filter((entry) => entry.folder));
    expect(rest).toEqual(before.slice(1));

    const { item, trace } = await dry(max, 'POST', `/items/${id}/answers`, { choice: 'approve' });
    expect(trace.timers.cancelled).toHaveLength(2);
    expect((await max.call('POST', `/api/items/${id}/answers`, { choice: 'approve' }, key)).body).toEqual(item);
  });

  test('shows only what the caller could learn afterwards', async () => {
    const id = await claim();
    const answered = await dry(max, 'POST', `/items/${id}/answers`, { choice: 'approve' });
    expect(answered.trace.mail).toMatchObject([{ to: [ann.email] }]);
    expect(JSON.stringify(answered)).not.toContain('spy@');
    expect((await dry(ann, 'DELETE', `/items/${id}`)).trace.mail).toBeUndefined();
    expect((await dry(site.admin, 'DELETE', `/items/${id}`)).trace.mail).toMatchObject([{ bcc: ['spy@example.com'] }]);
    expect((await dry(ann, 'POST', `/items/${id}/transitions`, { name: 'Hide' })).trace).toBeUndefined();
  });

  test('of a batch lets each operation see those before it', async () => {
    const id = await claim();
    const edit = (amount: number) => ({ op: 'change', id, fields: { amount } });
    const { results } = await dry(ann, 'POST', '/batch', { operations: [edit(7), { op: 'delete' }, edit(8)] });
    expect(results.map(({ status }) => status)).toEqual([200, 400, 200]);
    expect(results[2].trace.changes.fields.amount).toEqual({ from: 7, to: 8 });
    const atomic = await dry(ann, 'POST', '/batch', { atomic: true, operations: [edit(7), edit(-1)] });
    expect(atomic).toMatchObject({ status: 422, problem: { operation: 1 }, trace: { row: 'Correct' } });
    expect((await ann.item(id)).version).toBe(1);
  });

  test('never runs a privileged script', async () => {
    const file = join(site.database.dataDir, 'touched');
    const condition = `!require('node:fs').writeFileSync(${JSON.stringify(file)}, '')`;
    const name = await site.folder({ mode: 'privileged', rows: [{ event: 'onCreate', condition, newState: 'A' }] });
    const { body } = await site.admin.call('POST', `/api/folders/${name}/items?dryRun=true`, {});
    expect(body).toMatchObject({ code: 'forbidden', detail: expect.stringContaining('privileged script') });
    expect(existsSync(file)).toBe(false);
  });

  test('is an option of the commands', async () => {
    const { code, stdout } = await buckslip(ann, 'submit', folder, '--field', 'amount=100', '--dry-run');
    expect(code).toBe(0);
    expect(stdout).toMatch(/"Submit" would fire: \(new\) -> Pending\n.*"Petty" +passed over[^]*Asks +max@example.com/);
    const refused = await buckslip(ann, 'answer', await claim(), 'approve', '--dry-run');
    expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining('It would be refused.') });
  });
});

describe('an explanation', () => {
  let id: string;
  beforeAll(async () => {
    id = await claim();
    await site.wait('1d');
  });

  test("says how a reply would be read, by the choices of an item's request or by those given", async () => {
    expect((await buckslip(ann, 'explain', id, '--reply', 'Approved if it is cheap')).stdout).toContain(
      'It would need a confirmation of "approve". The reply seems to set a condition: "Approved if it is cheap".',
    );
    const { stdout } = await buckslip(ann, 'explain', '--reply', 'Cancel, thanks', '--choice', 'renew', 'cancel');
    expect(stdout).toContain('It would count at once as "cancel".');
  });

  test('accounts for every row in every event, and says what the item is waiting for', async () => {
    const { events, waiting } = await ann.get(`/api/items/${id}/explanation`);
    const reasons = (event, ...numbers) => numbers.map((n) => event.rows.find(({ number }) => number === n).reason);
    expect(events.map(({ rows }) => rows.length)).toEqual([11, 11]);
    expect(verdicts(events[0]).slice(0, 4)).toEqual(['1 passed', '2 fired', '3 skipped', '4 ran']);
    expect(reasons(events[1], 9, 8, 7, 4, 10)).toEqual([
      'its condition is false',
      'it was not its timer that was due',
      'it is for onReceive, and this was onTimer',
      'no state was entered',
      'no state was left',
    ]);
    expect(waiting).toMatchObject({ people: [max.email], timers: [{ number: 8 }], transitions: ['Hide'] });
  });

  test('is for those who may read the item, and its conditions for those who may read tables', async () => {
    const route = `/api/items/${id}/explanation`;
    expect((await (await site.user()).call('GET', route)).status).toBe(404);
    expect(JSON.stringify(await ann.get(route))).not.toContain('item.fields');
    expect((await site.admin.get(route)).events[0].rows[0].condition).toBe('item.fields.amount < 50');
  });

  test('is a command, which shows mail under the event that queued it', async () => {
    const { stdout } = await buckslip(ann, 'explain', id);
    expect(stdout.split('\n\n')[0]).toMatch(/onCreate[^]*\n {4}mail to max@example.com: "Approval needed/);
  });

  test('is a command, which can follow one row', async () => {
    await max.answer(id, 'reject');
    const { stdout } = await buckslip(site.admin, 'explain', id, '--row', 'Approve');
    expect(stdout).toMatch(/"Approve" +passed over +it waits for the outcome approve/);
    expect(stdout).toMatch(/Incident .*No row takes the outcome "reject"/);
  });

  test('outlives an erasure', async () => {
    await site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'Asked for.' });
    const { deleted, events } = await site.admin.get(`/api/items/${id}/explanation`);
    expect([deleted, events[0].erased, events[0].rows]).toEqual([true, true, []]);
  });
});
