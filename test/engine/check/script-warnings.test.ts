import { checkTable } from '../../../src/engine/check/check.ts';

const fields = { properties: { amount: {} } };
const create = { event: 'onCreate', newState: 'Open' };

function warningsOf(rows, head = {}) {
  const { errors, warnings } = checkTable({ fields, ...head, rows });
  expect(errors).toEqual([]);
  return warnings;
}
const only = (path, text) => [{ path, message: expect.stringContaining(text) }];
const ofAction = (action, head?) => warningsOf([{ ...create, action }], head);

test.each([
  ['remnd()', 'column 1: unknown name "remnd"; did you mean "remind"?'],
  ['audit(itme.id)', 'did you mean "item"?'],
  ['audit(item.feilds)', 'column 12: item has no "feilds"; did you mean "fields"?'],
  ['audit(item.amount)', 'write item.fields.amount'],
  ['audit(previous?.fields["ammount"])', 'did you mean "amount"?'],
  ['audit(reply.choise)', 'did you mean "choice"?'],
  ['{ const inner = 1; } audit(inner)', 'unknown name "inner"'],
  ['undeclaredTotal = 1', 'declare it'],
  ['fetch("x")', '"privileged"'],
])('%s is warned of', (action, text) => expect(ofAction(action)).toEqual(only('/rows/0/action', text)));

test.each([
  ['later(); function later() { return arguments.length + hoisted; } var hoisted;'],
  ['try { new Map([...Object.entries({ a: 1 })]); } catch ({ message }) { audit(message); }'],
  ['[1].map((item) => item.anything); class A { #b = 1; static c = A; }'],
  ['audit(typeof absent, item.fields.ledger, item.fields.hasOwnProperty("a"))'],
  ['audit(first + half())', { script: 'const [first] = [1]; function half() { return first / 2; }' }],
  ['await fetch(process.env.A); store.get(require("a"))', { mode: 'privileged' }],
  ['fromStoredScript()', { use: ['money'] }],
])('%s is not', (action, head = {}) => expect(ofAction(action, head)).toEqual([]));

test('a closed schema knows all its fields', () => {
  const head = { fields: { ...fields, additionalProperties: false } };
  expect(ofAction('audit(item.fields.ledger)', head)).toEqual(only('/rows/0/action', 'no "ledger"'));
});

test('a script that is nested too deeply to follow is passed over', () => {
  expect(ofAction(`audit(Math${'.a'.repeat(50_000)})`)).toEqual([]);
});

test('a state that nothing leaves is a dead end only where others are final', () => {
  const close = { name: 'Close', event: 'onChange', state: 'Open', manual: true, by: ['creator'], newState: 'Closed' };
  const rows = [create, close, { ...close, name: 'Park', newState: 'Parked' }];
  const head = { final: ['Closed'] };
  expect(warningsOf(rows)).toEqual([]);
  expect(warningsOf(rows, head)).toEqual(only('/rows/2/newState', '"Parked" is not final'));
  expect(warningsOf([...rows, { event: 'onTimer', state: 'Parked', after: '1w', action: 'remove()' }], head)).toEqual(
    [],
  );
});

test('each choice of an ask needs a row', () => {
  const script = 'const choices = ["sign", "park"]; function start() { ask({ to: "role:a", choices }); }';
  const takes = (outcome) => ({ event: 'onReceive', state: 'Open', outcome });
  const plain = { ...create, action: 'ask({ to: "role:a" })' };
  expect(warningsOf([plain, takes('approve')])).toEqual(only('/rows/0/action', 'outcome "reject" in "Open"'));
  expect(warningsOf([plain, takes(undefined)].map((row) => JSON.parse(JSON.stringify(row))))).toEqual([]);
  expect(warningsOf([{ ...create, action: 'start()' }, takes('Sign')], { script })).toEqual(
    only('/rows/0/action', '"park"'),
  );
});
