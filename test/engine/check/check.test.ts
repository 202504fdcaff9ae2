import * as fc from 'fast-check';
import { checkTable } from '../../../src/engine/check/check.ts';
import { compileTable } from '../../../src/engine/table/compile.ts';

const create = { event: 'onCreate', newState: 'Open' };
const edit = { event: 'onChange', state: 'Open' };
const timer = { event: 'onTimer', state: 'Open' };
const errorsOf = (rows, head = {}) => checkTable({ ...head, rows: [create, ...rows] }).errors;
const only = (path, message) => [{ path, message: expect.stringContaining(message) }];

describe('a faulty row is reported once', () => {
  test.each([
    [null, '', 'must be object'],
    [{ ...edit, event: 'onChnage' }, '/event', 'no event "onChnage"; did you mean "onChange"?'],
    [{ state: 'Open' }, '/event', 'is required'],
    [{ ...edit, conditon: 'true', newState: 'Done' }, '/conditon', 'did you mean "condition"?'],
    [{ ...edit, manual: 'yes', newState: 'Done' }, '/manual', 'must be boolean'],
    [{ ...edit, by: ['finance'] }, '/by/0', 'role:NAME'],
    [{ ...edit, action: Array(300).fill('').concat(1) }, '/action/300', 'must be string'],
    [{ ...edit, compensate: 'undo()' }, '/compensate', 'needs "mode": "privileged"'],
    [{ ...edit, state: 'Opne' }, '/state', 'did you mean "Open"?'],
    [{ ...edit, state: ['Open', 'Archived'] }, '/state/1', 'no row leads to "Archived"'],
    [{ ...edit, state: [] }, '/state', 'is required'],
    [{ event: 'onDelete' }, '/state', 'is required'],
    [{ ...create, state: 'New' }, '/state', 'no state yet'],
    [{ event: 'onCreate' }, '/newState', 'is required'],
    [{ ...create, newState: '*' }, '/newState', 'cannot be "*"'],
    [{ event: 'onExit', state: 'Open', newState: 'Open' }, '/newState', 'no meaning on an onExit row'],
    [{ ...edit, newState: 'Done' }, '', 'any edit would move'],
    [{ ...edit, state: '*', newState: 'Open' }, '', 'any edit would move'],
    [{ ...edit, manual: true }, '/manual', 'give it a name'],
    [{ ...edit, outcome: 'approve' }, '/outcome', 'make the row onReceive'],
    [{ ...edit, after: '1h' }, '/after', 'make the row onTimer'],
    [{ ...edit, edits: ['note'] }, '/edits', 'no "by"'],
    [{ ...create, manual: true }, '/manual', 'make the row onChange'],
    [{ ...timer, after: '1h', by: ['creator'] }, '/by', 'no meaning'],
    [timer, '', 'no time'],
    [{ ...timer, after: 60 }, '/after', 'must be string'],
    [{ ...timer, after: 'later' }, '/after', 'no usable duration'],
    [{ ...timer, every: '0s' }, '/every', 'no pause'],
    [{ ...timer, every: '1d', at: 'null' }, '/at', 'cannot be combined'],
    [{ ...timer, after: '0s', newState: 'Open' }, '/after', 'without end'],
    [{ ...timer, at: 'new Date(' }, '/at', 'ends too soon'],
    [{ ...edit, condition: ' ' }, '/condition', 'is empty'],
    [{ ...edit, condition: 'a; b' }, '/condition', 'line 1, column 4: a second statement'],
    [{ ...edit, condition: 'return true' }, '/condition', 'write one expression'],
    [{ ...edit, condition: 'true) || (false' }, '/condition', 'line 1, column 5'],
    [{ ...edit, action: ['a();\nb();', 'c(;', 'd();'] }, '/action/1', 'line 3, column 3'],
    [{ ...edit, action: '}; function other() {' }, '/action', 'line 1, column 1'],
    [{ ...edit, action: 'with (item) {}' }, '/action', 'strict mode'],
    [{ ...edit, action: 'await work()' }, '/action', '"await" cannot be used'],
    [{ ...edit, action: 'await (work())' }, '/action', '"await" cannot be used'],
    [{ ...edit, action: 'import("fs")' }, '/action', '"import" cannot be used'],
    [{ ...edit, action: 'import fs from "fs"' }, '/action', '"import" cannot be used'],
    [{ ...edit, action: '('.repeat(50_000) }, '/action', 'stack space'],
  ])('case %#', (row, path, message) => {
    expect(errorsOf([row])).toEqual(only(`/rows/1${path}`, message));
  });
});

test.each([
  { ...edit, event: 'ONCHANGE', newState: 'Open' },
  { ...edit, condition: ['item.fields.a // why', '  > 1; // and so'] },
  { ...edit, condition: '{ a: true }[item.fields.kind] === true' },
  { ...edit, action: 'if (item.fields.import) return; audit(`await`, { import: item?.await })' },
  { ...timer, after: '1d', every: '2bh', manual: false },
  { ...timer, after: '0s', newState: 'Done' },
])('accepts %j', (row) => {
  expect(errorsOf([row])).toEqual([]);
});

test.each([
  [{ mode: 'priviledged' }, '/mode', 'did you mean "privileged"'],
  [{ use: ['Shared Code'] }, '/use/0', 'must be a name'],
  [{ scriptFile: 'a.js' }, '/scriptFile', 'command line'],
  [{ finals: [] }, '/finals', 'did you mean "final"?'],
  [{ final: ['open'] }, '/final/0', 'did you mean "Open"?'],
  [{ calendar: { hours: '17:00' } }, '/calendar/hours', 'no span'],
  [{ calendar: { hours: { form: '09:00' } } }, '/calendar/hours/form', 'did you mean "from"?'],
  [{ script: 'return 1' }, '/script', 'outside a function'],
  [{ script: ['// ours', 'const { mail } = {};'] }, '/script/1', 'line 2, column 9: "mail" is a name'],
  [{ script: 'function user() {}' }, '/script', '"user" is a name'],
  [{ script: 'if (true) { var item; }' }, '/script', '"item" is a name'],
  [{ description: 'a\0b' }, '', 'NUL'],
])('refuses a table with %j', (head, path, message) => {
  expect(errorsOf([], head)).toEqual(only(path, message));
});

describe('the fields schema', () => {
  const field = (schema) => ({ properties: { a: schema } });

  test.each([
    [{ requird: ['a'] }, '/requird', 'did you mean "required"?'],
    [field({ anyOf: [{ items: { minimun: 1 } }] }), '/properties/a/anyOf/0/items/minimun', '"minimum"?'],
    [{ quantity: { type: 'number' } }, '/quantity', 'under "properties"'],
    [field({ type: 'nubmer' }), '/properties/a/type', 'did you mean "number"?'],
    [field({ required: true }), '/properties/a/required', 'must be array'],
    [field({ format: 'emial' }), '/properties/a/format', 'did you mean "email"?'],
    [field({ pattern: '(' }), '/properties/a/pattern', 'Invalid regular expression'],
    [field({ $ref: 'https://example.com/a.json' }), '/properties/a/$ref', 'must start with "#"'],
    [field({ $ref: '#/$defs/gone' }), '/properties/a/$ref', 'points at nothing'],
    [{ allOf: [{ $ref: '#' }] }, '', 'cannot be used'],
    [{ $async: true }, '/$async', 'unknown keyword'],
    [{ dependentRequired: {} }, '/dependentRequired', '2020-12'],
    [{ $schema: 'http://json-schema.org/draft-04/schema#' }, '/$schema', 'no known draft'],
  ])('is refused: %j', (fields, path, message) => {
    expect(errorsOf([], { fields })).toEqual(only(`/fields${path}`, message));
  });

  test.each([
    { $schema: 'http://json-schema.org/draft-07/schema#', title: 'T', properties: { requird: { 'x-width': 2 } } },
    { ...field({ $ref: '#/$defs/n', default: { odd: 1 } }), $defs: { n: { type: ['number', 'null'] } } },
    { $schema: 'https://json-schema.org/draft/2020-12/schema', ...field({ prefixItems: [{ format: 'date' }] }) },
  ])('is accepted: %j', (fields) => {
    expect(errorsOf([], { fields })).toEqual([]);
  });
});

test('no fault hides another', () => {
  const rows = [
    { event: 'onEdit', state: 'Shut', colour: 1, action: 'a b' },
    { ...timer, every: 'x' },
  ];
  const { errors } = checkTable({ name: 'Not a name', script: '{', fields: { tpye: 'object' }, rows });
  expect(errors.map(({ path }) => path)).toEqual([
    '/name',
    '/fields/tpye',
    '/script',
    '/rows',
    '/rows/0/colour',
    '/rows/0/event',
    '/rows/0/action',
    '/rows/0/state',
    '/rows/1/every',
    '/rows/1/state',
  ]);
});

test('a misspelt key does not make its state unknown', () => {
  const { errors } = checkTable({ final: ['Open'], rows: [{ event: 'onCreate', newstate: 'Open' }, edit] });
  expect(errors).toEqual(only('/rows/0/newstate', 'did you mean "newState"?'));
});

test('finds a cycle of timers with no delay, and not what leads into it', () => {
  const moves = [
    ['Open', 'A'],
    ['A', 'B'],
    ['B', 'A'],
  ];
  const errors = errorsOf(moves.map(([state, newState]) => ({ ...timer, state, newState, after: 'PT0S' })));
  expect(errors.map(({ path }) => path)).toEqual(['/rows/2/after', '/rows/3/after']);
});

test('takes any JSON, and what it passes compiles', async () => {
  const words = fc.constantFrom('onChange', 'onTimer', 'onCreate', 'Open', '*', '1h', 'true', true, ['Open'], {});
  const value = fc.oneof(words, words, fc.jsonValue({ maxDepth: 2 }));
  const some = (keys) => fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 2 });
  const row = some(['event', 'state', 'newState', 'condition', 'action', 'manual', 'by', 'edits', 'after', 'at']);
  const head = some(['script', 'final', 'protect', 'calendar', 'rows', '__proto__']);
  const tables = fc.tuple(head, row).map(([keys, more]) => ({ rows: [create, { ...edit, ...more }], ...keys }));
  const property = fc.property(fc.oneof(value, tables, tables), (source) => {
    if (checkTable(source).errors.length === 0) expect(compileTable(source).rowsFor('onCreate', null)).not.toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});
