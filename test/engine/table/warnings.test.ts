import { checkTable } from '../../../src/engine/table/check.ts';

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
