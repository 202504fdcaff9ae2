// Children, calls and tasks, through the API.
import { startService, type Service } from '../support/service.ts';
import { approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';

let site: Site;
let service: Service;
beforeAll(async () => {
  service = await startService();
  site = await startSite({ BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1', BUCKSLIP_RETRY: '1m,1m' });
});
afterAll(async () => {
  service.stop();
  await site.close();
});

const manual = (name: string, newState: string) => ({ name, event: 'onChange', state: '*', manual: true, newState });
const settled = (id: string) => site.settle().then(() => site.admin.item(id));
const incidentsOf = async (id: string) =>
  (await site.admin.get('/api/incidents?status=open')).incidents.filter(({ itemId }) => itemId === id);
const batch = (...operations: object[]) => site.admin.ok('POST', '/api/batch', { atomic: true, operations });
const move = (id: string, name: string, fields?: object) => ({ op: 'transition', id, name, fields });

async function backtest(folder: string, table: object) {
  const { bytes } = await site.admin.call('POST', `/api/folders/${folder}/backtest`, { table });
  return JSON.parse(bytes.toString().trim().split('\n').at(-1));
}

describe('children', () => {
  const CHILD = {
    final: ['Good', 'Bad', 'Dropped'],
    rows: [
      { event: 'onCreate', condition: 'item.fields.n > 99', newState: 'Good' },
      { event: 'onCreate', newState: 'Open', action: 'item.fields.under = parent.subject' },
      ...['Open', 'Good', 'Bad'].map((state) => manual(state, state)),
      { event: 'onParent', state: 'Open', condition: '!parent.open', newState: 'Dropped' },
    ],
  };
  async function family(numbers: number[], ...rows: object[]) {
    const childFolder = await site.folder(CHILD);
    const table = {
      final: ['Done'],
      rows: [
        {
          event: 'onCreate',
          newState: 'Waiting',
          action: `item.fields.log = []; for (const n of item.fields.numbers) spawn('${childFolder}', { text: 'No. ' + n, fields: { n } })`,
        },
        ...rows,
        {
          event: 'onChild',
          state: 'Waiting',
          action:
            'item.fields.log.push(`${child.fields.n} ${child.state}: ${children.map(({ state, fields }) => state + fields.n)}`)',
        },
        manual('Finish', 'Done'),
      ],
    };
    const folder = await site.folder(table);
    const { id, children } = await site.admin.submit(folder, { subject: 'Top', fields: { numbers } });
    return { id, ids: children.map((child) => child.id), folder, table, childFolder };
  }

  test('are told of one at a time, in order, each with the fields that it had then', async () => {
    const {
      id,
      ids: [a, b],
      folder,
      table,
      childFolder,
    } = await family([1, 2]);
    expect(await site.admin.item(a)).toMatchObject({ parent: id, text: 'No. 1', fields: { under: 'Top' } });
    await batch(move(a, 'Good'), move(b, 'Bad'), move(a, 'Open', { n: 9 }));
    expect((await settled(id)).fields.log).toEqual(['1 Good: Good1,Open2', '2 Bad: Good1,Bad2', '9 Open: Open9,Bad2']);

    await site.admin.move(id, 'Finish');
    await site.settle();
    const { items } = await site.admin.get(`/api/items?parent=${id}`);
    expect(items.map(({ state }) => state).sort()).toEqual(['Bad', 'Dropped']);
    expect((await site.admin.trail(id)).at(-1)).toMatchObject({
      event: 'onChild',
      result: 'recorded',
      relative: { id: a, state: 'Dropped' },
    });
    expect(await backtest(folder, table)).toMatchObject({ same: 1 });
    expect(await backtest(childFolder, CHILD)).toMatchObject({ same: 2 });
    expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true });
  });

  test('are told of if they are closed at once, or erased, and are erased with their parent', async () => {
    const { id, ids } = await family([100, 2]);
    expect((await settled(id)).fields.log).toEqual(['100 Good: Good100,Open2']);
    await site.admin.ok('POST', `/api/items/${ids[1]}/erase`, { reason: 'Asked' });
    expect((await settled(id)).children).toMatchObject([{ state: 'Good' }, { state: null, open: false }]);
    await site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'Asked' });
    expect((await site.admin.trail(ids[0])).at(-1).event).toBe('erase');
  });

  test('raise an incident if the row fails, and later ones are still told', async () => {
    const { id, ids } = await family([1, 2], {
      event: 'onChild',
      state: 'Waiting',
      condition: "child.state === 'Bad'",
      action: "lookup('later', {})",
    });
    await batch(move(ids[0], 'Bad'), move(ids[1], 'Good'));
    expect((await settled(id)).fields.log).toEqual(['2 Good: Bad1,Good2']);
    await site.admin.ok('PUT', '/api/lists/later', { rows: [] });
    await site.admin.ok('POST', `/api/incidents/${(await incidentsOf(id))[0].id}/retry`);
    expect((await site.admin.trail(id)).at(-1)).toMatchObject({ event: 'onChild', result: 'applied' });
  });

  test('are not acted on by a retry once they have moved on', async () => {
    const row = { event: 'onChild', state: 'Waiting', condition: "child.state === 'Good'", newState: 'Done' };
    const { id, ids } = await family([1], { ...row, action: "lookup('mended', {})" });
    await batch(move(ids[0], 'Good'), move(ids[0], 'Open'));
    await site.settle();
    await site.admin.ok('PUT', '/api/lists/mended', { rows: [] });
    await site.admin.ok('POST', `/api/incidents/${(await incidentsOf(id))[0].id}/retry`);
    expect((await settled(id)).state).toBe('Waiting');
  });

  test('do not act, on a retry, on a state that their parent has left', async () => {
    const follow = { event: 'onParent', state: 'Open', condition: "parent.state === 'Yes'", newState: 'Paid' };
    const below = await site.folder({
      rows: [
        { event: 'onCreate', newState: 'Open' },
        { ...follow, action: "lookup('restored', {})" },
      ],
    });
    const above = await site.folder({
      rows: [
        { event: 'onCreate', newState: 'Open', action: `spawn('${below}')` },
        manual('Yes', 'Yes'),
        manual('No', 'No'),
      ],
    });
    const { id, children } = await site.admin.submit(above);
    await batch(move(id, 'Yes'), move(id, 'No'));
    await site.settle();
    await site.admin.ok('PUT', '/api/lists/restored', { rows: [] });
    await site.admin.ok('POST', `/api/incidents/${(await incidentsOf(children[0].id))[0].id}/retry`);
    expect((await settled(children[0].id)).state).toBe('Open');
  });

  test('are erased with their parent, though both have moved', async () => {
    const elsewhere = await site.folder();
    const leave = { ...manual('Leave', 'Gone'), action: `moveTo('${elsewhere}')` };
    const below = await site.folder({ rows: [{ event: 'onCreate', newState: 'Open' }, leave] });
    const above = await site.folder({
      rows: [{ event: 'onCreate', newState: 'Open', action: `spawn('${below}', { subject: 'Part' })` }, leave],
    });
    const { id, children } = await site.admin.submit(above, { subject: 'Top' });
    await batch(move(children[0].id, 'Leave'), move(id, 'Leave'));
    const moved = async () => (await site.admin.get(`/api/items?folder=${elsewhere}`)).items;
    const top = (await moved()).find(({ subject }) => subject === 'Top');
    await site.admin.ok('POST', `/api/items/${top.id}/erase`, { reason: 'Asked' });
    expect(await moved()).toEqual([]);
  });

  test('bar whoever edited the sibling that they were made from', async () => {
    const [ed, max] = [await site.user({ roles: ['admin'] }), await site.user()];
    const approvals = await site.folder(approvalTable(`{ to: ['${ed.email}', '${max.email}'], policy: 'any' }`));
    const action = `spawn('${approvals}', { fields: child.fields })`;
    const { id, ids } = await family([1], { event: 'onChild', state: 'Waiting', action });
    await ed.move(ids[0], 'Good', { fields: { n: 50 } });
    expect((await site.admin.item((await settled(id)).children[1].id)).request.pending).toEqual([max.email]);
  });

  test('cannot keep each other going for ever', async () => {
    const flip = (event: string) => [
      { event, state: 'A', newState: 'B' },
      { event, state: 'B', newState: 'A' },
    ];
    const below = await site.folder({ rows: [{ event: 'onCreate', newState: 'A' }, ...flip('onParent')] });
    const above = await site.folder({
      rows: [{ event: 'onCreate', newState: 'A', action: `spawn('${below}')` }, manual('Go', 'B'), ...flip('onChild')],
    });
    const { id } = await site.admin.submit(above);
    await site.admin.move(id, 'Go');
    await site.settle();
    expect(await incidentsOf(id)).toMatchObject([
      { kind: 'family', detail: expect.stringContaining('Is there a cycle?') },
    ]);
  });

  test('need the right to submit, and are refused with their parent', async () => {
    const closed = await site.folder(undefined, { submitters: ['role:nobody'] });
    const folder = await site.folder({ rows: [{ event: 'onCreate', newState: 'Open', action: `spawn('${closed}')` }] });
    expect((await site.admin.call('POST', `/api/folders/${folder}/items`, {})).status).toBe(403);
    expect((await site.admin.get(`/api/items?folder=${folder}`)).items).toEqual([]);
  });

  test("bar their parent's sender and editors, and do not show its mail", async () => {
    const [ann, ed, max] = [await site.user(), await site.user(), await site.user()];
    const below = await site.folder(
      approvalTable(`{ to: ${JSON.stringify([ann.email, ed.email, max.email])}, policy: 'any' }`),
    );
    const above = await site.folder(
      {
        rows: [
          { event: 'onCreate', newState: 'Open' },
          { event: 'onChange', state: 'Open', action: `spawn('${below}')` },
        ],
      },
      { managers: [ed.email] },
    );
    await site.deliver({
      from: ann.email,
      to: `${above}@${DOMAIN}`,
      subject: 'All of it',
      text: 'Secret',
      dmarc: 'fail',
    });
    const [{ id }] = (await ed.get(`/api/items?folder=${above}`)).items;
    const { children } = await ed.edit(id, { fields: { amount: 5 } });
    expect(await max.item(children[0].id)).toMatchObject({ rawUrl: null, text: '', request: { pending: [max.email] } });
  });

  test("renew their parent's request when they change what it covers, and bar whoever edited them from it", async () => {
    const [ed, max] = [await site.user({ roles: ['admin'] }), await site.user()];
    const asks = {
      event: 'onEnter',
      state: 'Waiting',
      action: `ask({ to: ['${ed.email}', '${max.email}'], policy: 'any' })`,
    };
    const { id, ids } = await family([1], asks);
    const before = (await site.admin.item(id)).request;
    await ed.move(ids[0], 'Good', { fields: { n: 50 } });
    const { request } = await settled(id);
    expect([request.id === before.id, before.pending.length, request.pending]).toEqual([false, 2, [max.email]]);
  });
});

describe('a call', () => {
  const POSTING = {
    rows: [
      { event: 'onCreate', newState: 'Posting', action: 'call(item.folder, item.fields.call)' },
      {
        event: 'onResult',
        state: 'Posting',
        condition: 'result.ok || result.status === 409',
        newState: 'Posted',
        action: 'item.fields.result = result',
      },
      manual('Cancel', 'Cancelled'),
    ],
  };
  async function connect(settings = {}) {
    const folder = await site.folder(POSTING);
    const connection = {
      url: `${service.url}/v1/?version=2`,
      headers: { 'X-Api-Key': 'hush-hush' },
      folders: [folder],
      ...settings,
    };
    await site.admin.ok('PUT', `/api/connections/${folder}`, connection);
    service.calls.length = 0;
    return folder;
  }
  const post = async (folder: string, call: object = { path: 'invoices', body: { n: 1 } }) =>
    (await site.admin.submit(folder, { fields: { call } })).id;

  test('is repeated with one key, and its answer hides the secret', async () => {
    service.answer = ({ headers }) => (service.calls.length < 2 ? [503] : [201, { saw: headers['x-api-key'] }]);
    const folder = await connect();
    const id = await post(folder);
    await site.settle();
    expect(await site.admin.get(`/api/connections/${folder}`)).toMatchObject({
      headers: { 'X-Api-Key': '(hidden)' },
      status: { waiting: 1, last: { reply: '503 Service Unavailable' } },
    });
    await site.wait('1m');
    expect((await site.admin.item(id)).fields.result).toMatchObject({
      ok: true,
      status: 201,
      body: { saw: '(hidden)' },
    });
    expect(service.calls).toMatchObject(
      [1, 2].map(() => ({
        method: 'POST',
        url: '/v1/invoices?version=2',
        body: '{"n":1}',
        headers: { 'idempotency-key': service.calls[0].headers['idempotency-key'] },
      })),
    );
    const { bodyHash } = (await site.admin.trail(id)).at(-1).callResult;
    expect((await site.admin.call('GET', `/api/items/${id}/attachments/${bodyHash}/body`)).bytes.includes('saw')).toBe(
      false,
    );
    expect(await backtest(folder, POSTING)).toMatchObject({ same: 1 });
  });

  test('that fails is an incident unless a row takes it, and a retry calls again', async () => {
    const folder = await connect();
    service.answer = () => [409];
    expect((await settled(await post(folder))).state).toBe('Posted');
    service.answer = () => [422, { error: 'No such account' }];
    const id = await post(folder);
    await site.settle();
    const [incident] = await incidentsOf(id);
    expect(incident).toMatchObject({ kind: 'call', detail: expect.stringContaining('No such account') });
    service.answer = () => [200, {}];
    await site.admin.ok('POST', `/api/incidents/${incident.id}/retry`);
    expect((await settled(id)).state).toBe('Posted');
  });

  test('that hangs holds up no other, and is only recorded once the item has moved on', async () => {
    const [slow, quick] = [await connect(), await connect()];
    const held = Promise.withResolvers<any>();
    service.answer = ({ url }, response) => (url.includes('slow') ? held.resolve(response) : [200, {}]);
    const id = await post(slow, { path: 'slow' });
    const response = await held.promise;
    const other = await post(quick);
    while ((await site.admin.item(other)).state !== 'Posted');
    await site.admin.move(id, 'Cancel');
    response.end('{}');
    expect((await settled(id)).state).toBe('Cancelled');
    expect((await site.admin.trail(id)).at(-1)).toMatchObject({
      event: 'onResult',
      result: 'recorded',
      callResult: { ok: true },
    });
  });

  test('that fails after the item has moved on says so in its incident', async () => {
    const held = Promise.withResolvers<any>();
    service.answer = (_, response) => held.resolve(response);
    const id = await post(await connect());
    const response = await held.promise;
    await site.admin.move(id, 'Cancel');
    response.writeHead(400).end();
    await site.settle();
    expect(await incidentsOf(id)).toMatchObject([
      { detail: expect.stringContaining('Retry only if the call is still wanted') },
    ]);
  });

  test('that is answered without end is cut off', async () => {
    service.answer = (_, response) => {
      const more = () => response.write(Buffer.alloc(65_536, 'x'), (error) => error || more());
      more();
    };
    const id = await post(await connect());
    await site.settle();
    expect(await incidentsOf(id)).toMatchObject([{ detail: expect.stringContaining('more than 1 MB') }]);
  });

  test('signs in with a password, or with a token that it fetches', async () => {
    service.answer = ({ url }, response) => {
      if (url !== '/token') return [200, {}];
      response.setHeader('content-type', 'application/json');
      return [200, { access_token: 'abc', token_type: 'bearer' }];
    };
    for (const [login, header] of [
      [{ user: 'u', password: 'p' }, 'Basic dTpw'],
      [{ tokenUrl: `${service.url}/token`, clientId: 'c', clientSecret: 's' }, 'Bearer abc'],
    ]) {
      expect(await site.admin.ok('POST', `/api/connections/${await connect({ login })}/test`, {})).toMatchObject({
        ok: true,
      });
      expect(service.calls.at(-1).headers.authorization).toBe(header);
    }
  });

  test.each([
    '../x',
    '/a/%2e%2e/x',
    '/a/%252E%252e%2fx',
    '/a\\..\\x',
    '/..;/x',
    '/.\t./x',
    '//other.example',
    'https://other.example',
    '/a#b',
  ])('cannot take the path %j', async (path) => {
    const { body } = await site.admin.call('POST', `/api/folders/${await connect()}/items`, {
      fields: { call: { path } },
    });
    expect(body).toMatchObject({
      code: 'script_error',
      detail: expect.stringContaining("would leave the connection's URL"),
    });
  });

  test('keeps its secrets only for the same URL', async () => {
    const path = `/api/connections/${await connect()}`;
    const shown = await site.admin.get(path);
    await site.admin.ok('PUT', path, shown);
    expect((await site.admin.call('PUT', path, { ...shown, url: `${service.url}/other` })).body.detail).toContain(
      'must be given again',
    );
  });
});

describe('a task', () => {
  test('links to its form, voids no answer, and bars whoever filled it in from approving it', async () => {
    const [ida, joe, max] = [await site.user(), await site.user(), await site.user()];
    const both = JSON.stringify([ida.email, joe.email]);
    const table = {
      rows: [
        {
          event: 'onCreate',
          newState: 'Open',
          action: `ask({ to: ${both}, choices: ['done', 'cannot'], fields: ['iban'] })`,
        },
        {
          event: 'onReceive',
          state: 'Open',
          outcome: 'done',
          newState: 'Check',
          action: `ask({ to: [...${both}, '${max.email}'], policy: 'any' })`,
        },
      ],
    };
    const folder = await site.folder(table);
    const { id } = await site.admin.submit(folder);
    const [mail] = await site.mailTo(ida.email);
    expect([mail.text, mail.html]).toEqual([1, 2].map(() => expect.stringContaining(`/items/${id}`)));
    await site.reply(mail, ida.email, 'Done');
    expect((await site.admin.item(id)).request.answers).toEqual([]);

    const answer = async (fields?: object) =>
      (await ida.call('POST', `/api/items/${id}/answers`, { choice: 'done', fields })).status;
    expect([
      await answer(),
      await answer({ iban: ' ' }),
      await answer({ iban: 'A', amount: 1 }),
      await answer({ iban: 'A' }),
    ]).toEqual([422, 422, 403, 200]);
    expect(await joe.answer(id, 'done', { fields: { iban: 'B' } })).toMatchObject({
      state: 'Check',
      fields: { iban: 'B' },
      request: { pending: [max.email] },
    });
    expect(await backtest(folder, table)).toMatchObject({ same: 1 });
  });

  test('that is an approval bars earlier editors, and cannot change what another has approved', async () => {
    const [ed, ida, joe] = [await site.user({ roles: ['admin'] }), await site.user(), await site.user()];
    const to = JSON.stringify([ed.email, ida.email, joe.email]);
    const { id } = await site.admin.submit(await site.folder(approvalTable(`{ to: ${to}, fields: ['amount'] }`)));
    expect((await ed.edit(id, { fields: { amount: 100 } })).request.pending).not.toContain(ed.email);
    const approve = async (who, amount: number) => {
      const body = { choice: 'approve', fields: { amount }, request: (await who.item(id)).request.id };
      return (await who.call('POST', `/api/items/${id}/answers`, body)).status;
    };
    expect([await approve(ida, 90), await approve(joe, 10_000), await approve(joe, 90)]).toEqual([200, 409, 200]);
  });

  test('moves a timer whose date it sets, though no row takes the answer', async () => {
    const [ida, joe] = [await site.user(), await site.user()];
    const action = `ask({ to: ['${ida.email}', '${joe.email}'], choices: ['done'], fields: ['due'] })`;
    const late = { event: 'onTimer', state: 'Open', at: 'item.fields.due', newState: 'Late' };
    const folder = await site.folder({ rows: [{ event: 'onCreate', newState: 'Open', action }, late] });
    const { id } = await site.admin.submit(folder, { fields: { due: '2098-01-01T00:00:00Z' } });
    const { timers } = await ida.answer(id, 'done', { fields: { due: '2099-01-01T00:00:00Z' } });
    expect(JSON.stringify(timers)).toContain('2099-01-01');
  });

  test.each([
    ["ask({ to: 'a@example.com', fields: ['amount'] })", 'it may set amount'],
    ["KEYED.push('amount'); ask({ to: 'a@example.com', fields: KEYED })", 'it may set any field'],
    ["const task = { to: 'a@example.com', fields: ['note'] }; ask(task)", 'it may set any field'],
  ])('counts as an edit in the proof of a rule: %s', async (action, message) => {
    const rules = [{ state: 'Approved', frozen: true, covers: ['amount'] }];
    const table = {
      ...approvalTable(undefined, { event: 'onEnter', state: 'Approved', action }),
      rules,
      script: "const KEYED = ['note']",
    };
    expect((await site.admin.call('PUT', '/api/workflows/frozen', table)).body.detail).toContain(message);
  });
});
