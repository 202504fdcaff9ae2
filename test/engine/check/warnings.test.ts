import { checkTable } from '../../../src/engine/check/check.ts';

const receive = { event: 'onReceive', state: 'Review' };
const button = (name, state, newState) => ({ name, event: 'onChange', state, manual: true, by: ['creator'], newState });
const edit = (state, more = {}) => ({ event: 'onChange', state, ...more });
const timer = (after, more = {}) => ({ event: 'onTimer', state: 'Review', after, ...more });

const leave = [
  { event: 'onCreate', newState: 'Review' },
  { event: 'onEnter', state: 'Review', action: 'ask({ to: "role:lead" })' },
  { ...receive, outcome: 'Approve', newState: 'Granted' },
  { ...receive, outcome: 'reject', newState: 'Returned' },
];

/** Paths count the rows given here from 0. */
function warningsOf(rows, head = {}) {
  const { errors, warnings } = checkTable({ ...head, rows: [...rows, ...leave] });
  expect(errors).toEqual([]);
  return warnings;
}

test.each([
  [
    'edits before a decision and after a rejection',
    [edit(['Review', 'Returned']), button('Resend', 'Returned', 'Review')],
  ],
  [
    'edits on the way to a new approval',
    [button('Reopen', 'Granted', 'Draft'), edit('Draft'), button('Send', 'Draft', 'Review')],
  ],
  ['an edit that sends the item back', [edit('Granted', { condition: 'true', by: ['creator'], newState: 'Review' })]],
  [
    'an edit limited to some fields',
    [edit('Granted', { condition: 'event.changed.every((name) => name === "note")' })],
  ],
  ['a button below a plain edit', [edit('Review'), button('Cancel', 'Review', 'Cancelled')]],
  ['a row for others below a plain edit', [edit('Review'), edit('Review', { by: ['role:hr'] })]],
  ['a row that is shadowed in one state only', [edit('Review'), edit(['Review', 'Returned'])]],
  ['a reminder before the deadline', [timer('1d'), timer('1w', { newState: 'Returned' })]],
  ['a deadline with a condition', [timer('2w'), timer('1w', { condition: 'true', newState: 'Returned' })]],
  ['a test of the outcome', [{ ...receive, condition: 'reply.outcome !== null', newState: 'Returned' }]],
])('no warning for %s', (_, rows) => {
  expect(warningsOf(rows)).toEqual([]);
});

test.each([
  [[edit('Review', { manual: true, newState: 'Granted' })], '/rows/0', 'own creator'],
  [[{ ...receive, condition: 'reply.text === "ok"', newState: 'Granted' }], '/rows/0', 'any mail'],
  [[{ ...receive, condition: 'reply.choice === "approve"', newState: 'Granted' }], '/rows/0/condition', '"outcome"'],
  [[edit('*')], '/rows/0', 'edited in "Granted"'],
  [[edit('Booked'), button('Book', 'Granted', 'Booked')], '/rows/0', 'edited in "Booked"'],
  [[edit('Granted'), button('Reopen', 'Granted', 'Review')], '/rows/0', 'edited in "Granted"'],
  [[edit('Signed'), button('Approve', 'Review', 'Signed')], '/rows/0', 'edited in "Signed"'],
  [[edit('Review'), edit('Review', { condition: 'true' })], '/rows/1', 'row 1 comes first'],
  [[button('Go', '*', 'Review'), button('Go', 'Review', 'Returned')], '/rows/1', 'row 1 "Go" comes first'],
  [[{ event: 'onCreate', newState: 'Review' }], '/rows/1', 'comes first'],
  [[timer('2w'), timer('1w', { newState: 'Returned' })], '/rows/0/after', 'never fires'],
  [[edit('Review', { by: [] })], '/rows/0/by', 'nobody'],
  [[button('Spin', 'Island', 'Island')], '/rows/0/newState', 'can ever reach'],
  [[{ ...receive, outcome: 'approved' }], '/rows/0/outcome', 'did you mean "approve"?'],
])('warning %#', (rows, path, message) => {
  expect(warningsOf(rows)).toEqual([{ path, message: expect.stringContaining(message) }]);
});

test('a row for all mail shadows the outcomes below it', () => {
  expect(warningsOf([receive]).map(({ path }) => path)).toEqual(['/rows/3', '/rows/4']);
});

test("a table's own first choice is an approval", () => {
  const rows = [
    edit(['Signed', 'Parked']),
    { ...receive, outcome: 'park', newState: 'Parked' },
    { ...receive, outcome: 'sign', newState: 'Signed' },
  ];
  const warnings = warningsOf(rows, { script: "const terms = { choices: ['sign', 'park'] };" });
  expect(warnings).toEqual([{ path: '/rows/0', message: expect.stringContaining('edited in "Signed"') }]);
});

test('a near miss in protect', () => {
  const warnings = warningsOf([], { fields: { properties: { cleared: {} } }, protect: { claered: [], ledger: [] } });
  expect(warnings).toEqual([{ path: '/protect/claered', message: expect.stringContaining('"cleared"?') }]);
});

describe('a field that chose the route', () => {
  const byAmount = { event: 'onCreate', condition: 'isLarge()', newState: 'Board' };
  const head = { script: 'const isLarge = () => item.fields.amount > 1000;' };
  const routed = (rows, more = {}) => warningsOf([...rows, byAmount], { ...head, ...more });

  test.each([
    ['a plain edit', [edit('Review')]],
    ['a row that lets others set it', [edit('Review', { by: ['role:hr'], edits: ['amount'] })]],
    ['a way back that skips the choice', [button('Resend', 'Returned', 'Review')]],
    ['a script', [{ event: 'onReceive', state: 'Board', action: 'item.fields.amount = Number(reply.text)' }]],
  ])('is warned of where it can be changed by %s', (_, rows) => {
    expect(routed(rows)).toEqual([{ path: '/rows/0', message: expect.stringMatching(/^"amount" can .* row 2 chose/) }]);
  });

  test('is warned of where a script made the choice from it', () => {
    const rows = [
      edit('Review'),
      { event: 'onCreate', by: ['role:x'], action: 'item.fields.tier = item.fields.amount > 9', newState: 'New' },
      { ...button('Send', 'New', 'Board'), condition: 'item.fields.tier' },
      button('Send', 'New', 'Review'),
    ];
    expect(warningsOf(rows, { protect: { tier: [] } })).toMatchObject([
      { message: expect.stringMatching(/^"amount"/) },
    ]);
  });

  test.each([
    ['the edit excludes it', [edit('Review', { condition: "!event.changed.includes('amount')" })], {}],
    ['the edit tests it again', [edit('Review', { condition: '!isLarge()' })], {}],
    ['only scripts set it', [edit('Review')], { protect: { amount: [] } }],
    ['others may set only other fields', [edit('Review', { by: ['role:hr'], edits: ['memo'] })], {}],
    ['the edit ends the work', [button('Withdraw', 'Review', 'Withdrawn')], {}],
  ])('is not warned of where %s', (_, rows, more) => {
    expect(routed(rows, more)).toEqual([]);
  });

  test('is not warned of where the route is chosen after the edit, or chosen again', () => {
    const rows = [
      edit('Review'),
      { ...receive, outcome: 'approve', condition: 'isLarge()', newState: 'Board' },
      { ...receive, state: 'Board', outcome: 'approve', newState: 'Granted' },
      button('Correct', 'Board', 'Review'),
    ];
    expect(warningsOf(rows, head)).toEqual([]);
  });
});

test('a privileged table is told which edits will be refused', () => {
  const warned = (row) => warningsOf([row], { mode: 'privileged' });
  expect(warned(edit('Review'))).toEqual([{ path: '/rows/0', message: expect.stringContaining('will be refused') }]);
  expect(warned(edit('Review', { newState: 'Review' }))).toEqual([]);
  expect(warned(edit('Review', { action: 'ask({ to: "role:lead" })' }))).toEqual([]);
});

describe('a field that decides who is asked', () => {
  const script = 'const pick = () => (item.fields.amount > 1000 ? "role:cfo" : "role:lead");';
  const messages = (created, asks, ...more) => {
    const rows = [
      { event: 'onCreate', newState: 'Review', ...created },
      { ...leave[1], action: asks },
      ...leave.slice(2),
    ];
    return checkTable({ script, rows: [...rows, edit('Review'), ...more] }).warnings.map(({ message }) => message);
  };

  test('must be covered', () => {
    expect(messages({}, 'ask({ to: pick(), covers: "memo" })')).toEqual([
      expect.stringContaining('add it to "covers"'),
    ]);
    expect(messages({}, 'ask({ to: pick(), covers: ["amount"], text: item.fields.memo })')).toEqual([]);
  });

  test('must be worked out again after an edit', () => {
    const [created, asks] = [{ action: 'item.fields.boss = pick()' }, 'ask({ to: item.fields.boss })'];
    const resend = button('Resend', 'Returned', 'Review');
    expect(messages(created, asks)).toEqual([]);
    expect(messages(created, asks, resend)).toEqual([expect.stringContaining('"amount" can be edited in "Returned"')]);
    expect(messages(created, asks, { ...resend, ...created })).toEqual([]);
  });
});
