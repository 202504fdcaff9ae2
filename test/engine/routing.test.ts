import { approvalTable, ADMIN, DOMAIN, startSite, uniqueKey, type Client, type Site } from '../support/site.ts';

let site: Site;
let [ann, fay, max]: Client[] = [];
beforeAll(async () => {
  site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: ADMIN });
  [ann, fay, max] = [await site.user(), await site.user({ roles: ['finance'] }), await site.user()];
});
afterAll(() => site.close());

const open = (more = {}) => ({ event: 'onCreate', newState: 'Open', ...more });
const edit = { event: 'onChange', state: 'Open' };
const send = (action: string) => ({ name: 'Send', ...edit, manual: true, action });
const doing = (action: string) => site.folder({ rows: [open({ action })] });
const create = (who: Client, folder: string, item = {}) => who.call('POST', `/api/folders/${folder}/items`, item);
const trySend = (who: Client, id: string) => who.call('POST', `/api/items/${id}/transitions`, { name: 'Send' });
const itemsIn = async (folder: string) => (await site.admin.get(`/api/items?folder=${folder}`)).items;
const file = (text: string, more = {}) => ({
  filename: 'a.txt',
  base64: Buffer.from(text).toString('base64'),
  ...more,
});
const download = async (url: string) => (await site.admin.call('GET', url)).bytes.toString();

/** A folder that Fay and Max manage, whose row "Send" moves the item. */
const leadingTo = (target: string) =>
  site.folder({ rows: [open(), send(`moveTo('${target}')`), edit] }, { managers: [fay.email, max.email] });

describe('routing', () => {
  test('a copy has the content and people that the event left, and outlives its original', async () => {
    const target = await doing('item.fields.came = event.routedFrom; item.fields.actor = event.actor');
    const source = await doing(`copyTo('${target}'); item.fields.late = 1; item.readers = ['creator', 'role:finance']`);
    const attachments = [{ filename: 'a.txt', content: 'only here' }];
    await site.deliver({
      from: ann.email,
      to: `${source}@${DOMAIN}`,
      text: 'Words',
      html: '<p>Words</p>',
      attachments,
    });
    const [[original], [{ id }]] = [await itemsIn(source), await itemsIn(target)];
    expect((await ann.trail(original.id))[0].routedTo).toEqual([{ itemId: id, folder: target, how: 'copy' }]);
    expect((await ann.trail(id))[0].routedFrom).toMatchObject({ itemId: original.id, hands: [ann.email] });

    await site.admin.ok('POST', `/api/items/${original.id}/erase`, { reason: 'Asked for' });
    const copy = await fay.item(id);
    const came = { itemId: original.id, folder: source, how: 'copy', state: 'Open' };
    expect(copy).toMatchObject({ createdBy: ann.email, fields: { late: 1, came, actor: ann.email } });
    expect([copy.text.trim(), await download(copy.attachments[0].url)]).toEqual(['Words', 'only here']);
    for (const url of [copy.htmlUrl, copy.rawUrl]) expect(await download(url)).toContain('<p>Words</p>');
  });

  test('erasing an item reaches what it was before it moved, unless that is held, and spares a copy', async () => {
    const [last, side] = [await site.folder(), await site.folder()];
    const first = await doing(`copyTo('${side}'); moveTo('${await doing(`moveTo('${last}')`)}')`);
    const { id, routedFrom } = await ann.submit(first, { subject: 'Diagnosis' });
    const between = routedFrom.itemId;
    const oldest = (await ann.trail(between))[0].routedFrom.itemId;
    const erase = (one: string) => site.admin.call('POST', `/api/items/${one}/erase`, { reason: 'Asked for' });
    const stillSay = () =>
      Promise.all([oldest, between, id].map(async (one) => JSON.stringify(await ann.trail(one)).includes('Diagnosis')));

    await erase(between);
    await site.admin.ok('PUT', `/api/items/${oldest}/hold`, { reason: 'A lawsuit' });
    expect((await erase(id)).body).toMatchObject({ status: 409, detail: expect.stringContaining(oldest) });
    expect(await stillSay()).toEqual([true, false, true]);

    await site.admin.ok('DELETE', `/api/items/${oldest}/hold`);
    await erase(id);
    expect(await stillSay()).toEqual([false, false, false]);
    expect(await itemsIn(side)).toMatchObject([{ subject: 'Diagnosis' }]);
    expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true });
  });

  test('a move ends the old item, and answers with the last place that it reached', async () => {
    const last = await site.folder();
    const next = await doing(`moveTo('${last}')`);
    const remind = { event: 'onTimer', state: 'Pending', every: '1h', action: 'remind()' };
    const boss = site.address('boss');
    const table = approvalTable(`{ to: '${boss}' }`, remind, { ...send(`moveTo('${next}')`), state: 'Pending' });
    const { id } = await ann.submit(await site.folder(table), { subject: 'Taxi' });
    const [request] = await site.mailTo(boss);
    const { body, headers } = await trySend(ann, id);
    expect([body.folder, body.subject, headers.get('location')]).toEqual([last, 'Taxi', `/api/items/${body.id}`]);
    expect((await ann.call('GET', `/api/items/${id}`)).body).toMatchObject({
      status: 404,
      detail: expect.stringContaining(next),
    });
    expect((await fay.call('GET', `/api/items/${id}`)).body.detail).not.toContain(next);

    await site.wait('2h');
    await site.reply(request, boss, 'Approve');
    const [, told, ...more] = await site.mailTo(boss);
    expect([told.text, more]).toEqual([expect.stringContaining(`moved to ${next}`), []]);
  });

  test('later mail in the thread reaches the item where it now is', async () => {
    const heard = { event: 'onReceive', state: 'Open', action: 'item.fields.heard = (item.fields.heard ?? 0) + 1' };
    const target = await site.folder({ rows: [open(), heard] });
    const source = await doing(`moveTo('${target}'); mail({ to: item.from, text: 'Thanks' })`);
    const [from, to] = [site.address('customer'), `${source}@${DOMAIN}`];
    const first = await site.deliver({ from, to, subject: 'Help', text: 'One' });
    await site.deliver({ from, to, subject: 'Re: Help', text: 'Two', headers: { 'In-Reply-To': first } });
    await site.reply((await site.mailTo(from))[0], from, 'Three');
    expect((await itemsIn(target)).map(({ fields }) => fields)).toEqual([{ heard: 2 }]);
  });

  test('a timer, an answer and a delete can route, and nobody is asked about an item that has left', async () => {
    const target = await site.folder();
    const [action, unasked] = [`moveTo('${target}')`, site.address('unasked')];
    const source = await site.folder({
      rows: [
        open({ action: `ask({ to: '${max.email}' })` }),
        { event: 'onTimer', state: 'Open', after: '1h', action: `ask({ to: '${unasked}' }); ${action}` },
        { event: 'onReceive', state: 'Open', action },
        { event: 'onDelete', state: 'Open', action },
      ],
    });
    await ann.submit(source);
    await max.answer((await ann.submit(source)).id, 'approve');
    await ann.ok('DELETE', `/api/items/${(await ann.submit(source)).id}`);
    await site.wait('1h');
    expect([(await itemsIn(target)).length, await itemsIn(source), await site.mailTo(unasked)]).toEqual([3, [], []]);
  });

  test.each([
    ["fail('Not here')", 'refused', 'Not here'],
    ['copyTo(item.folder)', 'script_limit', '16 routing hops'],
    ['for (let i = 0; i < 999; i++) audit(i)', 'script_limit', '1000 effects'],
    ["copyTo('nowhere')", 'script_error', 'no folder "nowhere"'],
    ['copyTo(7)', 'script_error', 'name of a folder'],
    ["moveTo('a'); moveTo('b')", 'script_error', 'one folder'],
  ])('%s in the other folder undoes the whole event', async (action, code, detail) => {
    const [target, person] = [await doing(action), site.address('person')];
    const source = await doing(`mail({ to: '${person}', text: 'Hello' }); copyTo('${target}')`);
    expect((await create(ann, source)).body).toMatchObject({ code, detail: expect.stringContaining(detail) });
    expect([await itemsIn(source), await itemsIn(target), await site.mailTo(person)]).toEqual([[], [], []]);
  });

  test.each([
    ['submitters', () => site.folder(undefined, { submitters: ['role:finance'] })],
    ['protect', () => site.folder({ protect: { paid: ['role:finance'] }, rows: [open()] })],
    ['by', () => site.folder({ rows: [open({ by: ['role:finance'] })] })],
    ['a test of the actor', () => doing("if (!hasRole(event.actor, 'finance')) fail()")],
  ])('%s must admit the creator, the editors and whoever sends it on', async (_, target) => {
    const direct = await target();
    const source = await leadingTo(direct);
    async function passes(creator: Client, editor: Client, sender: Client) {
      const { id } = await creator.submit(source, { fields: { paid: true } });
      if (editor !== creator) await editor.edit(id, { fields: { amount: 9 } });
      return (await trySend(sender, id)).status === 200;
    }
    const tries = [
      [fay, fay, fay],
      [ann, ann, fay],
      [fay, max, fay],
      [fay, fay, max],
    ] as const;
    expect(await Promise.all(tries.map(([a, b, c]) => passes(a, b, c)))).toEqual([true, false, false, false]);

    const { id } = await fay.submit(await leadingTo(source), { fields: { paid: true } });
    expect((await trySend(fay, (await max.move(id, 'Send')).id)).status).not.toBe(200);
  });

  test('a timer routes with the rights of whoever set it running', async () => {
    const target = await site.folder(undefined, { submitters: ['role:finance'] });
    const later = { event: 'onTimer', state: 'Sent', after: '1m', action: `moveTo('${target}')` };
    const rows = [open(), { ...send('audit(1)'), newState: 'Sent' }, later];
    const source = await site.folder({ rows }, { managers: [max.email] });
    for (const sender of [fay, max])
      await sender.move((await fay.submit(source, { subject: sender.email })).id, 'Send');
    await site.wait('1m');
    expect((await itemsIn(target)).map(({ subject }) => subject)).toEqual([fay.email]);
    const { incidents } = await site.admin.get('/api/incidents');
    expect(incidents.find(({ folder }) => folder === source).detail).toContain(`${max.email} had a hand in the item`);
  });

  test('a folder can be trusted by name, which admits nobody directly and no other folder', async () => {
    const source = await leadingTo('payments');
    const trusted = [`folder:${source}`];
    await site.folder({ protect: { paid: trusted }, rows: [open()] }, { submitters: trusted }, 'payments');
    const { id } = await ann.submit(source, { fields: { paid: true } });
    expect((await max.move(id, 'Send')).folder).toBe('payments');
    for (const folder of ['payments', await doing("moveTo('payments')")]) {
      expect((await create(ann, folder)).status).toBe(403);
    }
  });

  test('its creator, editors and unverified sender are not asked in the other folder', async () => {
    const options = { to: [ann.email, max.email, fay.email], policy: 'any', covers: 'total' };
    const target = await doing(`item.fields.total = 2 * (item.fields.count ?? 0); ask(${JSON.stringify(options)})`);
    const source = await leadingTo(target);
    const { id } = await ann.submit(source);
    await max.edit(id, { fields: { count: 9 } });
    expect((await ann.move(id, 'Send')).request.pending).toEqual([fay.email]);

    await site.deliver({ from: max.email, to: `${source}@${DOMAIN}`, text: 'Forged?', dmarc: 'fail' });
    const moved = await site.admin.move((await itemsIn(source))[0].id, 'Send');
    expect([moved.createdBy, moved.request.pending]).toEqual([null, [ann.email, fay.email]]);
  });

  test('privileged tables route and are routed to, once for each hop', async () => {
    const privileged = (action: string) => site.folder({ mode: 'privileged', rows: [open({ action })] });
    const target = await privileged('item.fields.seenAs = await Promise.resolve(item.id)');
    const source = await privileged(`copyTo('${target}'); moveTo('${target}')`);
    await site.deliver({ from: ann.email, to: `${source}@${DOMAIN}`, text: 'Twice' });
    expect((await itemsIn(target)).map(({ id, fields }) => fields.seenAs === id)).toEqual([true, true]);
    expect((await site.admin.get('/api/incidents')).incidents.filter(({ kind }) => kind === 'script')).toEqual([]);
  });

  test('a dry run follows the item, and stores nothing', async () => {
    const target = await site.folder();
    const { item, trace } = await ann.ok(
      'POST',
      `/api/folders/${await doing(`moveTo('${target}')`)}/items?dryRun=true`,
    );
    expect([item.folder, trace.routes, await itemsIn(target)]).toEqual([target, [{ folder: target, how: 'move' }], []]);
  });

  test('a backtest replays a routed item as it arrived, and tells a move from a delete', async () => {
    const rowsWith = (action: string) => [
      open({ condition: `item.createdBy === '${ann.email}' && event.routedFrom !== null` }),
      send(action),
    ];
    const target = await site.folder(
      { rows: rowsWith(`moveTo('${await site.folder()}')`) },
      { submitters: [ann.email, max.email] },
    );
    await ann.move((await max.move((await ann.submit(await leadingTo(target))).id, 'Send')).id, 'Send');
    const table = { rows: rowsWith('remove()') };
    const { bytes } = await site.admin.call('POST', `/api/folders/${target}/backtest`, { table });
    const line = bytes
      .toString()
      .trim()
      .split('\n')
      .map((text) => JSON.parse(text))
      .find(({ type }) => type === 'different');
    expect([line.doubt, line.parting.why]).toEqual([
      undefined,
      expect.stringMatching(/moves the item to .* deletes the item/),
    ]);
  });
});

describe('attachments', () => {
  test('fields are set at upload, by scripts and by a patch, and a change renews the request', async () => {
    const table = approvalTable(`{ to: '${max.email}' }`);
    table.rows[0] = { ...table.rows[0], action: 'item.attachments[0].fields.seen = true' };
    const attachments = [file('one', { fields: { kind: 'receipt', pages: 1 } })];
    const first = await ann.submit(await site.folder(table), { attachments });
    expect(first.attachments[0].fields).toEqual({ kind: 'receipt', pages: 1, seen: true });
    expect((await ann.edit(first.id, { attachments: first.attachments })).request.id).toBe(first.request.id);

    const second = await ann.ok('PATCH', first.attachments[0].url, { fields: { kind: 'estimate', pages: null } });
    expect(second.attachments[0].fields).toEqual({ kind: 'estimate', seen: true });
    expect(second.request.id).not.toBe(first.request.id);
    expect((await site.mailTo(max.email)).at(-1)!.text).toMatch(/About a\.txt[^]*estimate/);
  });

  test('a new version keeps the old ones, and cannot overwrite one that was not seen', async () => {
    const folder = await site.folder(undefined, { managers: [max.email] });
    const first = await ann.submit(folder, {
      attachments: [file('one', { fields: { kind: 'draft' } }), file('other')],
    });
    const [path, body, key] = [`${first.attachments[0].url}/versions`, { attachments: [file('two')] }, uniqueKey()];
    expect((await max.call('POST', path, body, { 'if-match': '"7"' })).status).toBe(412);
    const { body: second } = await max.call('POST', path, body, key);
    expect((await max.call('POST', path, body, key)).body).toEqual(second);
    expect((await ann.call('POST', path, body)).status).toBe(404);

    const form = new FormData();
    form.set('file', new File(['one'], 'final.txt'));
    form.set('attachmentFields', JSON.stringify({ 'final.txt': { signed: true } }));
    await ann.ok('POST', `${second.attachments[0].url}/versions`, form);
    const { attachments } = await ann.ok('DELETE', first.attachments[1].url);
    const { versions } = await ann.get(`${attachments[0].url}/versions`);
    expect(attachments).toHaveLength(1);
    expect(versions).toMatchObject([
      { version: 3, filename: 'final.txt', by: ann.email, fields: { kind: 'draft', signed: true } },
      { version: 2, filename: 'a.txt', by: max.email },
      { version: 1, by: ann.email, fields: { kind: 'draft' } },
    ]);
    expect(await Promise.all(versions.map(({ url }) => download(url)))).toEqual(['one', 'two', 'one']);

    form.set('attachmentFields', JSON.stringify({ 'finl.txt': {} }));
    expect((await ann.call('POST', `/api/items/${first.id}/attachments`, form)).body.detail).toContain('"final.txt"?');
  });
});

test('a view says what is due, and what its caller may do', async () => {
  const more = [
    { name: 'Remind', event: 'onTimer', state: 'Pending', after: '2d', action: 'remind()' },
    { name: 'Book', event: 'onChange', state: 'Pending', manual: true, by: [max.email], edits: ['account', 'paid'] },
    { event: 'onDelete', state: 'Pending' },
  ];
  const folder = await site.folder({
    ...approvalTable(`{ to: ['${max.email}', '${fay.email}'] }`, ...more),
    protect: { paid: [] },
  });
  const { id, createdAt } = await ann.submit(folder);
  await site.wait('1h');
  const dueAt = new Date(Date.parse(createdAt) + 2 * 86_400_000).toISOString();
  expect(await ann.edit(id, {})).toMatchObject({
    stateSince: createdAt,
    timers: [{ row: 'Remind', dueAt }],
    may: { edit: true, editFields: null, delete: true, answer: false, transitions: [], protected: ['paid'] },
  });
  const transitions = [{ name: 'Book', newState: null, fields: ['account'] }];
  expect((await max.item(id)).may).toMatchObject({ edit: false, delete: false, answer: true, transitions });
  expect((await max.answer(id, 'approve')).may.answer).toBe(false);
});

test('a webhook call needs a registered endpoint', async () => {
  const folder = await doing("webhook('ledgr', { total: 9 })");
  expect((await create(ann, folder)).body.detail).toContain('no endpoint "ledgr"; have an administrator register it');
});

test('after all this, the audit trail verifies', async () => {
  expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true, problems: [] });
});
