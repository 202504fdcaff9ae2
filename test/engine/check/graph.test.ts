import { compileTable } from '../../../src/engine/table/compile.ts';
import { StateGraph } from '../../../src/engine/check/graph.ts';

const moves = [
  ['A', 'B'],
  ['B', 'C'],
  ['X', 'Y'],
  ['*', 'Void'],
];
const rows = moves.map(([state, newState]) => ({ event: 'onChange', state, newState }));
const graph = new StateGraph(compileTable({ rows: [{ event: 'onCreate', newState: 'A' }, ...rows] }).rows);

test('walks forwards', () => {
  expect(graph.reachableFrom(graph.initial)).toEqual(new Set(['A', 'B', 'C', 'Void']));
  expect(graph.reachableFrom(['A'], (move) => move.newState !== 'B')).toEqual(new Set(['A', 'Void']));
  expect(graph.reachableFrom([])).toEqual(new Set());
});

test('walks backwards', () => {
  expect(graph.leadingTo(['C'])).toEqual(new Set(['A', 'B', 'C']));
  expect(graph.leadingTo(['C'], (move) => move.newState !== 'B')).toEqual(new Set(['B', 'C']));
  expect(graph.leadingTo(['Void'])).toEqual(new Set(graph.states));
});
