import { checkTable } from '../../../src/engine/check/check.ts';

const fields = { properties: { amount: { type: 'number' }, note: { type: 'string' }, lines: { type: 'array' } } };
const outcome = (state, word, newState, more = {}) => ({ event: 'onReceive', state, outcome: word, newState, ...more });
const button = (name, state, newState, more = {}) => ({
  name,
  event: 'onChange',
  state,
  manual: true,
  newState,
  ...more,
});
const NO_EDIT = { condition: 'event.changed.length === 0' };

function errorsOf(
  rule,
  rows = [],
  { ask = 'ask({ to: "role:finance" })', pay = NO_EDIT, create = {}, ...head }: any = {},
) {
  return checkTable({
    fields,
    ...head,
    rules: [{ state: 'Paid', ...rule }],
    rows: [
      { name: 'Submit', event: 'onCreate', newState: 'Finance', ...create },
      { event: 'onEnter', state: 'Finance', action: ask },
      outcome('Finance', 'approve', 'Ready', { name: 'Approve' }),
      outcome('Finance', 'reject', 'Returned', { name: 'Reject' }),
      button('Resend', 'Returned', 'Finance'),
      button('Pay', 'Ready', 'Paid', { by: ['role:treasury'], ...pay }),
      ...rows,
    ],
  }).errors;
}

const broken = (text = '') => [{ path: '/rules/0', message: expect.stringContaining(text) }];
const approved = { onlyAfter: { outcome: 'approve', in: 'Finance' } };
const notAlone = { notByCreatorAlone: true };

test('a sound table proves every kind of claim', () => {
  expect(errorsOf({ ...approved, ...notAlone, frozen: true, onlyThrough: [{ state: 'Ready' }] })).toEqual([]);
  expect(errorsOf({ onlyThrough: { row: 'Pay' }, onlyAfter: { row: 'Approve' } })).toEqual([]);
});

test('a breach is shown by its shortest path', () => {
  const ways = [
    button('Appeal', 'Returned', 'Ready'),
    { name: 'Lapse', event: 'onTimer', state: '*', after: '1w', newState: 'Paid' },
  ];
  expect(errorsOf(approved, ways)).toEqual(broken(': Submit → Finance, Lapse → Paid;'));
});

test('an edit that breaks two claims is one error, which names the row to mend', () => {
  const fix = 'add "event.changed.length === 0" to the condition of row 6 "Pay"';
  expect(errorsOf({ ...approved, frozen: true, state: ['Ready', 'Paid'] }, [], { pay: {} })).toEqual(broken(fix));
});

test('a way round an approval is not blamed on an edit', () => {
  const appeal = button('Appeal', 'Returned', 'Ready');
  expect(errorsOf(approved, [appeal])).toEqual(broken('Pay → Paid; change a row so that this path cannot be taken'));
});

describe('an approval lapses', () => {
  const again = [button('Query', 'Ready', 'Queried', NO_EDIT), button('Resume', 'Queried', 'Ready', NO_EDIT)];

  test('with an edit on the way round', () => {
    const edit = { name: 'Fix', event: 'onChange', state: 'Queried' };
    expect(errorsOf(approved, again)).toEqual([]);
    expect(errorsOf(approved, [...again, edit])).toEqual(broken('Fix (whoever fires it can edit the item) → Queried'));
    expect(errorsOf({ onlyThrough: approved.onlyAfter }, [...again, edit])).toEqual([]);
  });

  test('with a transition that can carry what is covered', () => {
    const rule = { ...approved, covers: ['amount'] };
    expect(errorsOf(rule, [], { pay: { edits: ['note'] } })).toEqual(broken('can edit amount'));
    expect(errorsOf(rule, [], { pay: {}, protect: { amount: ['role:clerk'] } })).toEqual(broken());
    expect(errorsOf(rule, [], { pay: {}, protect: { amount: [] } })).toEqual([]);
    expect(errorsOf(rule, [], { pay: { condition: '!event.changed.includes("amount") && true' } })).toEqual([]);
  });

  test.each(['event.changed.length === 0 || true', 'event.changed.length === 0, true', 'event.changed.length !== 0'])(
    'in spite of %s',
    (condition) => expect(errorsOf(approved, [], { pay: { condition } })).toEqual(broken()),
  );

  const script = 'function bump() { raise(); } const raise = () => item.fields.amount++; const it = () => item;';
  const withAction = (action) =>
    errorsOf(
      { ...approved, covers: ['amount', 'lines', 'attachments'] },
      [{ event: 'onExit', state: 'Ready', action }],
      { script },
    );

  test.each([
    'item.fields.amount = 1',
    'delete item.fields?.amount',
    '[item.fields.amount] = [1]',
    '({ a: item.fields.amount } = { a: 1 })',
    'for (item.fields.amount of [1]);',
    'item.fields[event.comment] = 1',
    'item.fields = {}',
    'Object.assign(item.fields, {})',
    'const { fields } = item; fields.amount = 1',
    'const { lines } = item.fields; lines.pop()',
    'const one = item.fields.lines[0] ?? {}; one.cost = 1',
    'item.fields.lines.sort()',
    'item.attachments.length = 0',
    'item.attachments.push(...reply.attachments)',
    'item.valueOf().fields.amount = 1',
    'bump()',
    'it().fields.amount = 1',
    'eval("item.fields.amount = 1")',
  ])('with the script %s', (action) => expect(withAction(action)).toEqual(broken('its scripts may change')));

  test.each([
    'item.fields.note = item.fields.amount.toFixed(2)',
    'const { amount } = item.fields; audit(amount, item.fields)',
    'mail({ to: item.createdBy, text: `${item.fields.lines.length}`, attachments: item.attachments })',
    'const item = { fields: {} }; item.fields.amount = 1',
    'item.readers = ["anyone"]',
  ])('but not with the script %s', (action) => expect(withAction(action)).toEqual([]));

  test('with a write through a variable of the common script', () => {
    const pay = { ...NO_EDIT, action: 'kept.amount = 1' };
    expect(errorsOf(approved, [], { script: 'const kept = item.fields;', pay })).toEqual(broken());
    const condition = 'event.changed.length === 0 && Boolean(kept = item.fields)';
    expect(errorsOf(approved, [], { script: 'let kept;', pay: { ...pay, condition } })).toEqual(broken());
  });
});

test('frozen holds in the states that follow', () => {
  const rows = [button('File', 'Paid', 'Filed', NO_EDIT), { name: 'Fix', event: 'onChange', state: 'Filed' }];
  expect(errorsOf({ frozen: true }, rows)).toEqual(broken('File → Filed, Fix (whoever'));
});

describe('the creator alone', () => {
  test.each([
    'ask({ to: "role:finance", self: true })',
    'ask({ to: "role:finance", self: item.fields.amount < 5 })',
    'ask({ to: "role:finance", ...item.fields })',
    'ask({ to: "role:finance", ["se" + "lf"]: true })',
    'ask(item.fields.terms)',
    '[{ self: true }].forEach(ask)',
    'globalThis.ask({ self: true })',
    'askAll()',
  ])('may answer %s', (ask) => {
    const script = 'const askAll = () => ask({ to: "role:staff", self: true });';
    expect(errorsOf(notAlone, [], { ask, script })).toEqual(broken('Approve (an ask has "self"'));
  });

  test('may not answer a later request because an earlier one let them', () => {
    const create = { newState: 'Vote', action: 'ask({ to: "role:staff", self: true })' };
    expect(errorsOf(notAlone, [outcome('Vote', 'approve', 'Finance')], { create })).toEqual([]);
  });

  const OTHER = 'event.actor !== item.createdBy';
  const own = { by: ['anyone'], condition: 'item.createdBy === event.actor' };
  const sign = (more) => [button('Sign', 'Finance', 'Paid', { by: ['role:director'], ...more })];
  const mail = (more) => [{ event: 'onReceive', state: 'Finance', newState: 'Paid', condition: OTHER, ...more }];

  test('may hold a role, send mail unverified, or submit in another name', () => {
    expect(errorsOf(notAlone, sign({}), { create: own })).toEqual(broken('the creator may be role:director'));
    expect(errorsOf(notAlone, mail({}), { create: own })).toEqual(broken('unverified mail'));
    expect(errorsOf(notAlone, sign({ condition: OTHER }))).toEqual(broken('may not be who submitted it'));
    expect(errorsOf(notAlone, sign({ condition: OTHER }), { create: { condition: own.condition } })).toEqual(broken());
  });

  test('is kept out by a test of the actor, unless a script acts for them', () => {
    const rows = [...sign({ condition: OTHER }), ...mail({ by: ['role:director'] })];
    expect(errorsOf(notAlone, rows, { create: own })).toEqual([]);
    const ask = 'store.transition(item.fields.note, { name: "Sign" })';
    expect(errorsOf(notAlone, rows, { create: own, mode: 'privileged', ask })).toEqual(broken());
  });
});

test.each([
  [{}, '', 'claims nothing'],
  [{ state: 'Piad', frozen: true }, '/state', 'did you mean "Paid"?'],
  [{ frozen: false }, '/frozen', 'must be'],
  [{ frozen: true, covers: ['ammount'] }, '/covers/0', 'did you mean "amount"?'],
  [{ ...notAlone, covers: ['amount'] }, '/covers', 'only with'],
  [{ onlyAfter: { outcome: 'approve' } }, '/onlyAfter', 'one thing'],
  [{ onlyThrough: [{ row: 'Aprove' }] }, '/onlyThrough/0/row', 'did you mean "Approve"?'],
])('the rule %j is refused', (rule, path, message) => {
  expect(errorsOf(rule)).toEqual([{ path: `/rules/0${path}`, message: expect.stringContaining(message) }]);
});
