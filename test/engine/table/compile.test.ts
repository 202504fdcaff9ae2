import { compileTable } from '../../../src/engine/table/compile.ts';

const create = { event: 'onCreate', newState: 'Open' };
const withFields = (fields) => compileTable({ fields, rows: [create] });
const pathsOf = (schema, fields) =>
  withFields(schema)
    .checkFields(fields)
    .findings.map(({ path }) => path);

test('resolves the spellings of a table', () => {
  const table = compileTable({
    script: ['// one', 'const two = 2;'],
    final: ['Open'],
    protect: { paid: ['Ann@Example.com', 'role:Finance'] },
    calendar: { timeZone: 'Asia/Tokyo' },
    rows: [create, { event: 'ONCHANGE', state: 'Open', by: ['Bo@Example.com'], action: ['a()', 'b()'] }],
  });
  expect(table.script).toBe('// one\nconst two = 2;');
  expect([...table.final]).toEqual(['Open']);
  expect([...table.protect]).toEqual([['paid', ['ann@example.com', 'role:Finance']]]);
  expect(table.calendar.nextOpening(Date.parse('2027-01-04T20:00Z'))).toBe(Date.parse('2027-01-05T09:00+09:00'));
  expect(table.rows[1]).toEqual({
    index: 1,
    label: 'row 2',
    event: 'onChange',
    states: ['Open'],
    manual: false,
    by: ['bo@example.com'],
    edits: [],
    action: 'a()\nb()',
  });
  expect(table.checkFields({ any: 'thing' }).findings).toEqual([]);
});

test('gives the rows for a state in table order, each once', () => {
  const states = ['*', 'A', ['B', 'A', 'A'], ['*', 'A'], 'B'];
  const table = compileTable({ rows: [create, ...states.map((state) => ({ event: 'onChange', state }))] });
  const indexes = (event, state) => table.rowsFor(event, state).map(({ index }) => index);
  expect(indexes('onCreate', null)).toEqual([0]);
  expect(indexes('onChange', 'A')).toEqual([1, 2, 3, 4]);
  expect(indexes('onChange', 'B')).toEqual([1, 3, 4, 5]);
  expect(indexes('onChange', 'constructor')).toEqual([1, 4]);
  expect(indexes('onDelete', 'A')).toEqual([]);
});

describe('fields', () => {
  test('labels them in the order of the schema', () => {
    const { fieldLabels } = withFields({ properties: { total: { title: 'Total (EUR)' }, note: {}, any: true } });
    expect([...fieldLabels]).toEqual([
      ['total', 'Total (EUR)'],
      ['note', 'note'],
      ['any', 'any'],
    ]);
  });

  test('reports every fault and changes nothing', () => {
    const properties = { n: { type: 'number' }, to: { format: 'email' }, unit: { default: 'kg' } };
    const fields = { n: '1', to: 'nobody', extra: 1 };
    const paths = pathsOf({ properties, required: ['constructor'], additionalProperties: false }, fields);
    expect(paths.sort()).toEqual(['/fields/constructor', '/fields/extra', '/fields/n', '/fields/to']);
    expect(fields).toEqual({ n: '1', to: 'nobody', extra: 1 });
  });

  test('keeps tables with one $id apart', () => {
    const schemas = ['a', 'b'].map((field) => ({ $id: 'https://example.com/claim', required: [field] }));
    expect(schemas.map((schema) => pathsOf(schema, {}))).toEqual([['/fields/a'], ['/fields/b']]);
  });

  test.each(['2019-09', '2020-12'])('follows draft %s', (draft) => {
    const schema = { $schema: `https://json-schema.org/draft/${draft}/schema`, dependentRequired: { a: ['b'] } };
    expect(pathsOf(schema, { a: 1 })).toEqual(['/fields']);
    expect(pathsOf(schema, { a: 1, b: 2 })).toEqual([]);
  });

  test('takes whole cents as multiples of 0.01', () => {
    const table = withFields({ properties: { sum: { multipleOf: 0.01 } } });
    for (const base of [0, -5000, 123_456_789_000]) {
      for (let cents = base; cents < base + 2000; cents++)
        expect(table.checkFields({ sum: cents / 100 }).findings).toEqual([]);
    }
    expect(table.checkFields({ sum: 1_000_000.001 }).findings).toEqual([
      { path: '/fields/sum', message: 'must be a multiple of 0.01' },
    ]);
  });

  test('refuses a value that misses all of a very long union', () => {
    const anyOf = Array.from({ length: 250 }, () => ({ type: 'string' }));
    expect(pathsOf({ properties: { a: { anyOf } } }, { a: 1 })).not.toEqual([]);
  });
});
