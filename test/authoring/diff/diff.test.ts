import * as fc from 'fast-check';
import { diffLines } from '../../../src/authoring/diff/report.ts';
import { diffTables } from '../../../src/authoring/diff/diff-tables.ts';
import { blocksOf } from '../../docs/pages.ts';

const diff = (from: object, to: object) => diffTables({ source: from }, { source: to });
const row = (name: string, more = {}) => ({ name, event: 'onChange', state: 'A', ...more });

test('spelling is no difference', () => {
  const from = {
    final: ['A', 'B'],
    fields: { type: 'object', required: ['a'] },
    rows: [row('x', { action: 'a();\r\nb();', by: ['Ann@example.com', 'creator'], after: '90m' })],
  };
  const spelt = { event: 'ONCHANGE', state: ['A'], action: ['a();', 'b();'], by: ['creator', 'ann@example.com'] };
  const rows = [row('x', { ...spelt, after: 'PT1H30M', manual: false, edits: [] })];
  const to = { $schema: 'x', mode: 'restricted', final: ['B', 'A'], fields: { required: ['a'], type: 'object' }, rows };
  expect(diffLines(diff(from, to))).toEqual(['The tables mean the same.']);
});

test.each([
  [{ by: [] }, {}],
  [{ after: '24h' }, { after: '1d' }],
  [{ newState: 'A' }, {}],
])('%j is not %j', (from, to) => {
  expect(diff({ rows: [row('x', from)] }, { rows: [row('x', to)] }).rows).toMatchObject([{ kind: 'changed' }]);
});

test('a row that is only pushed down has not moved', () => {
  const { rows } = diff(
    { rows: 'abcde'.split('').map((name) => row(name)) },
    { rows: 'xdabc'.split('').map((name) => row(name)) },
  );
  expect(rows.map(({ kind, name, from, to }) => [kind, name, from, to])).toEqual([
    ['removed', 'e', 5, undefined],
    ['added', 'x', undefined, 1],
    ['moved', 'd', 4, 2],
  ]);
});

test('a renamed row is one change', () => {
  const { rows } = diff({ rows: [row('x', { newState: 'B' })] }, { rows: [row('y', { newState: 'B' })] });
  expect(rows).toMatchObject([{ kind: 'changed', keys: [{ key: 'name', from: 'x', to: 'y' }] }]);
});

test('table keys, and the pinned scripts of two published versions', () => {
  const version = (source: string, protect: object) => ({
    source: { use: ['limits'], protect, rows: [] },
    uses: [{ name: 'limits', version: 1, source, publishedBy: 'a@example.com' }],
  });
  expect(diffTables(version('a\nb', { paid: [] }), version('a\nc', {})).keys).toMatchObject([
    { key: 'protect/paid', from: [], to: undefined },
    { key: 'use/limits', lines: [' a', '-b', '+c'] },
  ]);
});

test('tables are the same only if their rows are, in order', async () => {
  const rows = fc.array(fc.constantFrom(row('a'), row('b'), row('a', { newState: 'B' })), { maxLength: 3 });
  const property = fc.property(rows, rows, (from, to) => {
    expect(diff({ rows: from }, { rows: to }).same).toBe(JSON.stringify(from) === JSON.stringify(to));
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});

test("the manual's example", () => {
  const from = JSON.parse(blocksOf('docs/reference/authoring.md#diagrams-and-differences', 'json')[0].code);
  const [submit, ask, approve, reject, remind] = from.rows;
  const lapse = { name: 'Lapse', event: 'onTimer', state: 'Pending', after: '2w', newState: 'Lapsed' };
  const rows = [
    submit,
    ask,
    approve,
    reject,
    { ...remind, every: '1d', action: [remind.action, "audit('Reminded');"] },
    lapse,
  ];
  const lines = diffLines(diff(from, { ...from, rows }));
  expect(`${lines.join('\n')}\n`).toBe(
    blocksOf('docs/reference/authoring.md#diagrams-and-differences', 'text')[0].code,
  );
});
