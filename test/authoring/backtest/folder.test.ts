import { eventually } from '../../support/process.ts';
import { approvalTable, DOMAIN, startSite, type Client, type Site } from '../../support/site.ts';

let site: Site;
let ann: Client, max: Client, dana: Client;

beforeAll(async () => {
  site = await startSite();
  [ann, max, dana] = [await site.user(), await site.user({ roles: ['finance'] }), await site.user()];
}, 60_000);
afterAll(() => site.close());

async function backtest(folder: string, table: object, client = site.admin, more = {}) {
  const { bytes } = await client.call('POST', `/api/folders/${folder}/backtest`, { table, ...more });
  const lines = bytes.toString().trim().split('\n');
  const found = lines.map((line) => JSON.parse(line)).filter(({ type }) => type !== 'progress');
  return { summary: found.pop(), found };
}

const simple = (options = '{ to: "role:finance" }', ...rows: object[]) => approvalTable(options, ...rows);
const withFirst = (table: any, ...rows: object[]) => ({ ...table, rows: [...rows, ...table.rows] });
const timer = (more: object) => ({ event: 'onTimer', state: 'Pending', ...more });

describe('a folder with all kinds of history', () => {
  const table = withFirst(
    simple(
      '{ to: "role:finance", covers: ["amount"] }',
      timer({ every: '1d', action: 'remind(); (item.fields.nudges ??= []).push([event.at, Math.random()])' }),
      timer({ name: 'Expire', after: '9d', newState: 'Expired' }),
      { name: 'Withdraw', event: 'onChange', state: 'Pending', manual: true, newState: 'Withdrawn' },
      { event: 'onDelete', state: '*' },
      {
        event: 'onReceive',
        state: 'Pending',
        condition: '!reply.choice',
        action:
          'item.attachments.push(...reply.attachments); item.fields.said = [reply.from, reply.text, event.verified]',
      },
    ),
    {
      event: 'onCreate',
      newState: 'Pending',
      action: 'Object.assign(item.fields, { lot: Math.random(), first: [item.text, item.to, item.fromName] })',
    },
    {
      event: 'onChange',
      state: 'Pending',
      action: 'item.fields.seen = [event.changed, item.text.length, item.attachments.map((file) => file.filename)]',
    },
    {
      event: 'onReceive',
      state: 'Pending',
      outcome: 'approve',
      newState: 'Approved',
      action: 'item.fields.by = [event.actor, reply.via, reply.comment, reply.text, request.id]',
    },
  );
  let folder: string;

  beforeAll(async () => {
    folder = await site.folder(table);
    const submit = (subject: string, more = {}) => ann.submit(folder, { subject, fields: { amount: 5 }, ...more });
    const edited = await submit('Edited', { text: 'First', fields: { amount: 5, trip: { to: 'Rome', by: 'air' } } });
    await ann.edit(edited.id, { text: 'Long. '.repeat(4000), fields: { amount: 6, trip: { by: null, days: 2 } } });
    await ann.edit(edited.id, { attachments: [{ filename: 'bill.txt', base64: btoa('6 EUR') }] });
    expect((await ann.call('POST', `/api/items/${edited.id}/answers`, { choice: 'approve' })).status).toBe(412);
    await site.wait('30h');
    await max.answer(edited.id, 'approve', { comment: 'Fine', request: (await max.item(edited.id)).request.id });

    const to = `${folder}@${DOMAIN}`;
    const messageId = await site.deliver({ from: 'sam@example.org', to, subject: 'Invoice', text: 'Please pay.' });
    const followUp = { from: 'sam@example.org', to, subject: 'Re: Invoice', headers: { 'In-Reply-To': messageId } };
    await site.deliver({ ...followUp, text: 'Enclosed.', attachments: [{ filename: 'a.txt', content: 'A' }] });
    await site.deliver({ ...followUp, text: 'Me again.', dmarc: 'fail' });
    const asked = async () => (await site.mailTo(max.email)).findLast(({ subject }) => subject!.includes('Invoice'))!;
    await site.reply(await asked(), max.email, 'What is this for?');
    await site.wait('3d');
    await site.reply(await asked(), max.email, 'Approved, thanks');

    await ann.move((await submit('Withdrawn')).id, 'Withdraw');
    await ann.ok('DELETE', `/api/items/${(await submit('Deleted')).id}`);
    const handed = await submit('Reassigned');
    await site.admin.ok('POST', `/api/items/${handed.id}/reassign`, { from: max.email, to: dana.email });
    await dana.answer(handed.id, 'reject');
    await submit('Expired');
    await site.wait('2d');
    await site.wait('8d');
    await site.admin.ok('PUT', `/api/users/${max.email}`, { roles: [] });
  }, 60_000);
  afterAll(() => site.admin.ok('PUT', `/api/users/${max.email}`, { roles: ['finance'] }));

  test('ends the same under its own table, though timers ran late and roles have changed', async () => {
    const { items } = await site.admin.get(`/api/items?folder=${folder}`);
    expect(
      items
        .map(({ state }: any) => state)
        .sort()
        .join(),
    ).toBe('Approved,Approved,Expired,Rejected,Withdrawn');
    const { summary, found } = await backtest(folder, table);
    expect(found).toEqual([]);
    expect(summary).toMatchObject({ items: 6, same: 6, different: 0, misfits: 0, notReplayed: 1 });
  });

  test('is neither changed nor mailed about', async () => {
    const traces = async () => [await site.admin.get('/api/audit?limit=1000'), (await site.mailTo(max.email)).length];
    const before = await traces();
    expect((await backtest(folder, simple(`{ to: "${max.email}" }`))).summary.different).toBeGreaterThan(0);
    expect(await traces()).toEqual(before);
  });
});

describe('a claim that is approved after three days', () => {
  let folder: string, id: string;

  beforeAll(async () => {
    folder = await site.folder(simple());
    ({ id } = await ann.submit(folder, { subject: 'Taxi', fields: { amount: 40 } }));
    await site.wait('3d');
    await max.answer(id, 'approve');
    await site.wait('30d');
  });

  test("the draft's timers fire between the events, and the answer no longer fits", async () => {
    const { found } = await backtest(
      folder,
      simple(undefined, timer({ name: 'Expire', after: '2d', newState: 'Late' })),
    );
    expect(found).toMatchObject([
      {
        type: 'different',
        item: id,
        was: { state: 'Approved', outcome: 'approve' },
        would: { state: 'Late', outcome: null },
        parting: { event: 'onTimer', was: null, would: { row: 'Expire' } },
        misfits: [{ from: max.email, choice: 'approve', why: 'The request was closed before it was decided.' }],
      },
    ]);
    expect(found[0].doubt).toBeUndefined();
    expect(Date.parse(found[0].parting.at)).toBe(site.now() - 31 * 86_400_000);
  });

  test('and up to now', async () => {
    const archiving = { event: 'onTimer', state: 'Approved', after: '29d', newState: 'Archived' };
    const { found } = await backtest(folder, { ...simple(undefined, archiving), final: [] });
    expect(found).toMatchObject([{ would: { state: 'Archived' }, misfits: [] }]);
  });

  test('an answer goes to the request that the draft has open', async () => {
    const { found } = await backtest(folder, simple(`{ to: ["${max.email}", "${dana.email}"], policy: "all" }`));
    expect(found).toMatchObject([{ would: { state: 'Pending' }, parting: { actor: max.email }, misfits: [] }]);
  });

  test('a row that is passed over is named', async () => {
    const draft: any = simple();
    draft.rows[0].condition = 'item.fields.amount > 50';
    const [{ would, parting }] = (await backtest(folder, draft)).found;
    expect(would).toBeNull();
    expect(parting.why).toContain('It passes over "Submit": its condition is false.');
  });

  test('a period narrows it', async () => {
    const since = new Date(site.now()).toISOString();
    expect((await backtest(folder, simple(), site.admin, { since })).summary.items).toBe(0);
  });

  test.each([
    [{ ...simple(), mode: 'privileged' }, /privileged.*never runs them/],
    [{ rows: [{ event: 'onCraete' }] }, /did you mean "onCreate"/],
    [{ ...simple(), use: ['absent'] }, /no script "absent"; store it first/],
  ])('a draft that cannot be run is refused', async (table, detail) => {
    const { status, body } = await site.admin.call('POST', `/api/folders/${folder}/backtest`, { table });
    expect([status, body.detail]).toEqual([422, expect.stringMatching(detail)]);
  });
});

test("an author's draft sees only the items that they may read, and no old properties", async () => {
  const author = await site.user({ roles: ['author'] });
  const folder = await site.folder(simple());
  await site.admin.ok('PUT', `/api/users/${dana.email}`, { properties: { note: 'secret' } });
  await ann.submit(folder, { subject: 'secret' });
  await author.submit(folder, { subject: 'Mine' });
  await site.admin.ok('PUT', `/api/users/${dana.email}`, {});
  const action = `seen.push(item.subject); item.fields.seen = [seen, user("${dana.email}").properties]`;
  const draft = { script: 'const seen = []', rows: [{ event: 'onCreate', newState: 'Pending', action }] };
  const { found, summary } = await backtest(folder, draft, author);
  expect(summary.items).toBe(1);
  expect(found[0].would.fields).toEqual({ seen: [['Mine'], {}] });
  expect((await ann.call('POST', `/api/folders/${folder}/backtest`, { table: draft })).status).toBe(403);
});

test('what runs away, or was erased, costs only its own item', async () => {
  const table = { rows: [{ event: 'onCreate', newState: 'Open' }] };
  const folder = await site.folder(table);
  const items = [];
  for (const subject of ['Before', 'Spin', 'Pattern', 'Loop', 'Erased', 'After']) {
    items.push(
      await ann.submit(folder, { subject, fields: { code: subject === 'Pattern' ? `${'a'.repeat(60)}!` : 'a' } }),
    );
  }
  await site.admin.ok('POST', `/api/items/${items[4].id}/erase`, { reason: 'Asked for.' });
  await site.wait('1d');
  const draft = withFirst(
    { ...table, fields: { type: 'object', properties: { code: { type: 'string', pattern: '^(a+)+$' } } } },
    { event: 'onCreate', condition: 'item.subject === "Spin"', action: 'for (;;);', newState: 'Open' },
    { event: 'onCreate', condition: 'item.subject === "Loop"', newState: 'Pending' },
    timer({ after: '1s', newState: 'Pending' }),
  );
  const { found, summary } = await backtest(folder, draft);
  expect(found).toMatchObject([
    { subject: 'Spin', would: null, parting: { would: { result: 'failed' } } },
    { subject: 'Pattern', type: 'failed' },
    { subject: 'Loop', type: 'failed' },
    { type: 'skipped', why: 'It has been erased.' },
  ]);
  expect(summary).toMatchObject({ items: 6, same: 2, different: 1, failed: 2, skipped: 1 });
}, 60_000);

test('progress comes first, only two run at once, and one ends when its client goes away', async () => {
  const folder = await site.folder({ rows: [{ event: 'onCreate', newState: 'Open' }] });
  // At a quarter of a second each, they outlast the test.
  await Promise.all(Array.from({ length: 200 }, () => ann.submit(folder)));
  const table = { rows: [{ event: 'onCreate', newState: 'Open', action: 'for (;;);' }] };
  const headers = { authorization: `Bearer ${site.admin.token}` };
  const request = { method: 'POST', headers, body: JSON.stringify({ table }) };
  const start = () => fetch(`${site.server().url}/api/folders/${folder}/backtest`, request);
  const readers = (await Promise.all([start(), start()])).map(({ body }) => body!.getReader());
  expect(Buffer.from((await readers[0].read()).value).toString()).toMatch(/^\{"type":"progress","done":0,"of":200\}/);
  expect((await start()).status).toBe(429);
  await Promise.all(readers.map((reader) => reader.cancel()));
  const empty = `/api/folders/${await site.folder()}/backtest`;
  await eventually('one can run', async () => (await site.admin.call('POST', empty, { table })).status === 200);
}, 60_000);
