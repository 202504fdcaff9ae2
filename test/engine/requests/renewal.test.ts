import { at, openCase } from '../../support/engine.ts';

const script = `
  const [max, cfo] = ['${at('max')}', '${at('cfo')}'];
  const pick = () => (item.fields.amount > 1000 ? cfo : max);
  let handedOver;`;
const large = 'item.fields.amount > 1000';
const create = (action?: string, more = {}) => ({ event: 'onCreate', newState: 'Pending', action, ...more });
const enter = (action: string, more = {}) => ({ event: 'onEnter', state: 'Pending', action, ...more });
const button = (name: string, more = {}) => ({ name, event: 'onChange', state: '*', manual: true, ...more });
const approved = (action: string) => ({
  event: 'onReceive',
  state: 'Pending',
  outcome: 'approve',
  newState: 'Pending',
  action,
});
const edit = { event: 'onChange', state: 'Pending' };

const PEOPLE = { clerk: { manager: at('max') }, chief: { manager: at('board') } };
const open = (rows: object[], head = {}) => openCase({}, PEOPLE, { script, rows: [...rows, edit], ...head });

/** The item as release 0.1 stored it. */
function asReleased(claim) {
  for (const key of ['occasion', 'escalations', 'escalatedTo', 'changed', 'needsId']) delete claim.request()[key];
}

const ROUTES: [string, object[]][] = [
  ['an entry row', [create(), enter('ask({ to: pick() })')]],
  ['the row that created it', [create('ask({ to: pick() })')]],
  [
    'one of two entry rows',
    [
      create(),
      enter('ask({ to: cfo })', { condition: large }),
      enter('ask({ to: max })', { condition: `!(${large})` }),
    ],
  ],
  ['one of two rows that create', [create('ask({ to: cfo })', { condition: large }), create('ask({ to: max })')]],
  ['a field that the same row sets', [create('item.fields.boss = pick(); ask({ to: item.fields.boss })')]],
  ['a field that an earlier row sets', [create('item.fields.boss = pick()'), enter('ask({ to: item.fields.boss })')]],
  ['a variable of the common script', [create('handedOver = pick()'), enter('ask({ to: handedOver })')]],
];

describe.each([
  ['a request', () => {}],
  ['a request from release 0.1', asReleased],
])('%s', (_, age) => {
  test.each(ROUTES)('goes to whom %s would ask now, edit after edit', async (_name, rows) => {
    const claim = await open(rows);
    age(claim);
    expect((await claim.edit('clerk', { amount: 50_000 })).mailed).toEqual(['cfo renewed']);
    expect((await claim.answer('max', 'approve', { request: claim.request().id })).problem?.code).toBe('forbidden');
    expect((await claim.edit('clerk', { memo: 'late' })).mailed).toEqual(['cfo renewed']);
    expect((await claim.edit('clerk', { amount: 5 })).mailed).toEqual(['max renewed']);
  });

  test('has the new subject and text, and nothing else of its row happens again', async () => {
    const action = `
      item.fields.round = (item.fields.round ?? 0) + 1;
      ask({ to: max, subject: 'Round ' + item.fields.round + ': ' + item.fields.amount, text: item.fields.memo });
      mail({ to: item.createdBy, text: 'Received.' }); audit('asked'); webhook('ledger', {}); copyTo('archive');`;
    const claim = await open([create(), enter(action)]);
    age(claim);
    const { mailed, letters, calls, routes, item, entry } = await claim.edit('clerk', {
      amount: 7,
      memo: 'Taxi',
    });
    expect([mailed, calls, routes, item!.fields.round]).toEqual([['max renewed'], [], [], 1]);
    expect(letters[0].letter).toMatchObject({ subject: 'Round 1: 7', sheet: { note: { text: 'Taxi' } } });
    expect(entry.details.notes).toHaveLength(1);
  });

  test('has the files that the item has now, also where mail brought them', async () => {
    const file = (filename: string) => ({ filename, contentType: 'text/plain', size: 1, hash: filename });
    const takes = { event: 'onReceive', state: 'Pending', action: 'item.attachments = reply.attachments' };
    const claim = await open([create('ask({ to: max, attachments: item.attachments })'), takes]);
    for (const name of ['small', 'large']) {
      age(claim);
      const { letters } = await claim.followUp('clerk', 'Here it is.', { attachments: [file(name)] });
      expect(letters).toMatchObject([{ letter: { sheet: { attachments: [file(name)] } } }]);
    }
  });

  test('goes to the present manager of whoever submitted, and not of whoever edits', async () => {
    const claim = await open([create('ask({ to: user(event.actor).manager })')]);
    age(claim);
    claim.setUser('clerk', { manager: at('new') });
    expect((await claim.edit('chief', { amount: 41 })).mailed).toEqual(['new renewed']);
  });

  test('stays at its step of a chain that a counter drives', async () => {
    const next = `item.fields.step = (item.fields.step ?? -1) + 1; ask({ to: [max, cfo, '${at('board')}'][item.fields.step] })`;
    const claim = await open([create(next), approved(next)]);
    await claim.answer('max', 'approve');
    age(claim);
    for (const amount of [41, 42]) expect((await claim.edit('clerk', { amount })).mailed).toEqual(['cfo renewed']);
  });

  test('is made by the row that last asked', async () => {
    const claim = await open([
      create(),
      enter('ask({ to: pick() })'),
      button('Legal', { action: `ask({ to: '${at('legal')}' })` }),
    ]);
    await claim.move('Legal');
    age(claim);
    expect((await claim.edit('clerk', { amount: 5000 })).mailed).toEqual(['legal renewed']);
  });

  test('needs its id once the item was withdrawn and came back changed', async () => {
    const rows = [
      create(),
      enter('ask({ to: max })'),
      button('Withdraw', { newState: 'Draft' }),
      button('Resubmit', { newState: 'Pending' }),
    ];
    const claim = await open([...rows, { event: 'onChange', state: 'Draft' }]);
    const again = async (fields: object) => {
      await claim.move('Withdraw');
      await claim.edit('clerk', fields);
      await claim.move('Resubmit');
      age(claim);
      return (await claim.answer('max', 'approve')).problem?.code;
    };
    expect([await again({}), await again({ amount: 50_000 }), await again({})]).toEqual([
      undefined,
      'version_conflict',
      'version_conflict',
    ]);
    expect((await claim.answer('max', 'approve', { request: claim.request().id })).problem).toBeUndefined();
  });
});

test('a later stage needs its id only if a script changed the content on the way', async () => {
  for (const [change, code] of [[''], ['item.fields.amount *= 10', 'version_conflict']]) {
    const claim = await open([create('ask({ to: max })'), approved(`${change}; ask({ to: cfo })`)]);
    await claim.answer('max', 'approve');
    expect((await claim.answer('cfo', 'reject')).problem?.code).toBe(code);
  }
});

describe('the scripts see the event that asked', () => {
  const second = `ask({ to: [max, cfo], except: [reply.from, ...request.answers.map((one) => one.from)], text: event.comment })`;

  test('with its answer, so the first approver stays excepted', async () => {
    const claim = await open([create('ask({ to: max })'), approved(second)]);
    await claim.answer('max', 'approve', { comment: 'Fine by me' });
    const { mailed, letters } = await claim.edit('clerk', { amount: 41 });
    expect([mailed, letters[0].letter]).toMatchObject([['cfo renewed'], { sheet: { note: { text: 'Fine by me' } } }]);
  });

  test('or the edit is refused, where that is not on record', async () => {
    const claim = await open([create('ask({ to: max })'), approved(second)]);
    await claim.answer('max', 'approve');
    asReleased(claim);
    expect(await claim.edit('clerk', { amount: 41 })).toMatchObject({ problem: { code: 'conflict' }, mailed: [] });
  });

  test('with the item as it was before that event', async () => {
    const raise = 'ask({ to: item.fields.amount > previous.fields.amount ? cfo : max })';
    const claim = await open([create(), button('Send', { action: raise })]);
    await claim.move('Send');
    for (const [amount, asked] of [
      [60, 'cfo'],
      [50, 'cfo'],
      [30, 'max'],
    ]) {
      expect((await claim.edit('clerk', { amount })).mailed).toEqual([`${asked} renewed`]);
    }
  });

  test('with the same random numbers, so that editing draws no other approver', async () => {
    const claim = await open([create("ask({ to: Math.random() + '@example.com' })")]);
    const drawn = claim.pending();
    await claim.edit('clerk', { amount: 41 });
    expect(claim.pending()).toEqual(drawn);
  });

  test('also where it was a timer', async () => {
    const timer = (condition: string, to: string) => ({
      event: 'onTimer',
      state: 'Pending',
      after: '1h',
      condition,
      action: `ask({ to: ${to} })`,
    });
    const claim = await open([create(), timer(`!(${large})`, 'max'), timer(large, 'cfo')]);
    claim.wait(3_600_000);
    expect((await claim.put({ type: 'timer' })).mailed).toEqual(['max first']);
    expect((await claim.edit('clerk', { amount: 5000 })).mailed).toEqual(['cfo renewed']);
  });
});

describe('what was edited stands', () => {
  test('over a value that the row before the entry had filled in', async () => {
    const claim = await open([create('item.fields.amount = 50'), enter('ask({ to: pick() })')]);
    expect((await claim.edit('clerk', { amount: 5000 })).mailed).toEqual(['cfo renewed']);
  });

  test('over what the asking row writes, however deep', async () => {
    const action = `item.subject = 'Claim'; (item.fields.log ??= []).push(1); delete item.fields.memo;
      ask({ to: pick(), subject: [item.subject, item.fields.log, item.fields.memo].join('/') })`;
    const claim = await open([create(action)]);
    const patch = { subject: 'Trip', fields: { log: [7], memo: 'late' } };
    const { letters } = await claim.put({ type: 'change', actor: claim.actor('clerk'), patch });
    expect(letters[0].letter.subject).toBe('Trip/7/late');
  });

  test.each([
    'item.fields = { amount: 50, log: [] }; item.fields.log.push(1)',
    'item.fields = { ...item.fields, amount: 50, log: [1] }',
    'item.fields = {}; item.fields = {}; item.fields.amount = 50',
  ])('over a row that replaces all fields: %s', async (action) => {
    const claim = await open([create(action), enter('ask({ to: pick(), subject: `${item.fields.log}` })')]);
    const { mailed, letters } = await claim.edit('clerk', { amount: 5000, log: [7] });
    expect([mailed, letters[0].letter.subject]).toEqual([['cfo renewed'], '7']);
  });

  test('though the row that created the item would have refused it', async () => {
    const claim = await open([create("if (item.fields.memo) fail('No memo yet.')"), enter('ask({ to: pick() })')]);
    expect((await claim.edit('clerk', { memo: 'late' })).mailed).toEqual(['max renewed']);
  });

  test('and moves the item nowhere', async () => {
    const claim = await open([
      create('', { condition: large, newState: 'Board' }),
      create('item.fields.n = 1'),
      enter('ask({ to: pick() })'),
    ]);
    expect(await claim.edit('clerk', { amount: 5000 })).toMatchObject({
      mailed: ['cfo renewed'],
      item: { state: 'Pending' },
    });
  });
});

test.each([
  ['the table would ask nobody', [create(), enter(`if (!(${large})) ask({ to: max })`)], 'would now ask nobody'],
  [
    'the row that asked would not fire',
    [create('ask({ to: cfo })', { condition: large, newState: 'Board' }), create('ask({ to: max })')],
    'no longer lead to Pending',
  ],
  ['the script refuses', [create(), enter(`if (${large}) fail('Too much.'); ask({ to: max })`)], 'Too much.'],
  [
    'the row that names the approver fails',
    [create(`item.fields.next = ${large} ? fail('No CFO.') : max`), enter('ask({ to: item.fields.next })')],
    'No CFO.',
  ],
  [
    'it would pick the approver',
    [create('item.fields.boss = pick(); ask({ to: item.fields.boss })')],
    'sets boss itself',
  ],
  [
    'it would pick the approver, and the row replaces all fields',
    [create('item.fields = { ...item.fields, boss: pick() }; ask({ to: item.fields.boss })')],
    'sets boss itself',
  ],
])('an edit is refused where %s', async (_name, rows, detail) => {
  const claim = await open(rows);
  const { id } = claim.request();
  const { problem, mailed, item } = await claim.edit('clerk', { amount: 5000, boss: at('friend') });
  expect([problem?.detail, mailed, item!.fields.amount, claim.request().id]).toEqual([
    expect.stringContaining(detail),
    [],
    40,
    id,
  ]);
});

test.each([
  ['goes to whom the row would name now', () => {}, ['cfo escalated']],
  ['from release 0.1 lasts only while a timer names the same deputy', asReleased, []],
])('an escalation %s', async (_name, age, deputies) => {
  const timer = { event: 'onTimer', state: 'Pending', after: '1h', action: 'escalate({ to: pick() })' };
  const claim = await open([create(`ask({ to: '${at('lead')}' })`), timer]);
  claim.wait(3_600_000);
  await claim.put({ type: 'timer' });
  age(claim);
  expect((await claim.edit('clerk', { amount: 41 })).mailed).toEqual(['lead renewed', 'max escalated']);
  expect((await claim.edit('clerk', { amount: 5000 })).mailed).toEqual(['lead renewed', ...deputies]);
  expect((await claim.answer('max', 'approve', { request: claim.request().id })).problem?.code).toBe('forbidden');
});

test('after a migration, the new version says whom to ask', async () => {
  const claim = await open([create(), enter('ask({ to: max })')]);
  await claim.migrate({ script, rows: [edit, create('ask({ to: pick(), text: event.actor })')] });
  const { mailed, letters } = await claim.edit('chief', { amount: 5000 });
  expect([mailed, letters[0].letter]).toMatchObject([['cfo renewed'], { sheet: { note: { text: at('clerk') } } }]);
});

test('a request that no edit can renew keeps nothing of its event', async () => {
  const claim = await openCase({}, {}, { script, rows: [create('ask({ to: max })')] });
  expect(claim.request()).not.toHaveProperty('occasion');
});

describe('a reassignment lapses at a renewal where', () => {
  const rows = (name: string) => [create(`ask({ to: ${large} ? [max, '${at(name)}'] : max })`)];

  test.each([
    ['the new holder is asked anyway', 'n', 'clerk', ['max', 'n']],
    ['its manager is now asked', 'chief', 'clerk', ['max', 'chief']],
    ['its manager made the edit', 'cfo', 'chief', ['max', 'cfo']],
  ])('%s', async (_name, second, editor, pending) => {
    const claim = await open(rows(second));
    await claim.reassign('chief', 'max', 'n');
    await claim.edit(editor, { amount: 5000 });
    expect(claim.pending()).toEqual(pending);
  });
});
