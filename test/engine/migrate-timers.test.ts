import { pairTimerRows } from '../../src/engine/events/migrate.ts';
import { compileTable } from '../../src/engine/table/compile.ts';

const place = (rows: object[]) => ({
  table: compileTable({ rows: rows.map((row) => ({ event: 'onTimer', state: 'A', ...row })) }),
  state: 'A',
});
const remind = { after: '2d', action: 'remind()' };
const expire = { after: '2d', newState: 'B' };

/** The last column has, for each old row, the index of the new one. */
test.each([
  ['rows that change places', [remind, expire], [expire, remind], [1, 0]],
  ['a name, whatever else changes', [{ name: 'N', ...remind }], [remind, { name: 'N', every: '1w' }], [1]],
  ['a new name alone', [{ name: 'N', ...remind }], [{ name: 'M', ...remind }], [0]],
  ['two names and two durations', [{ name: 'N', ...remind }], [{ name: 'M', ...remind, after: '3d' }], [undefined]],
  ['no name and a new duration', [remind], [expire, { ...remind, after: '3d' }], [1]],
  ['no name and a new action', [remind], [expire, { ...remind, action: 'audit("x")' }], [1]],
  ['a reminder that gives way to a move', [remind], [expire], [undefined]],
  ['identical rows, in order', [remind, remind], [expire, remind, remind], [1, 2]],
  ['one of two alike that goes', [remind, { ...remind, after: '4d' }], [{ ...remind, after: '4d' }], [undefined, 0]],
  ['a duration that becomes a date', [{ name: 'N', ...remind }], [{ name: 'N', at: 'null' }], [undefined]],
  ['a date in another state', [{ state: 'B', at: 'null' }], [remind, { state: 'B', at: 'null' }], [1]],
])('%s', (_name, old, next, expected) => {
  const pairs = pairTimerRows(place(old), place(next));
  expect(old.map((_, index) => pairs.get(index)?.index)).toEqual(expected);
});
