// Replies that a model wrote and labelled without seeing the reader's rules.
import { LANGUAGES, longest } from '../../src/replies/vocabulary.ts';
import labelled from './labelled.json' with { type: 'json' };
import { converse, isSettled } from './read.ts';

const from = (name: string) => ({ sender: { name, address: 'boss@example.test' } });
const read = labelled.map((one) => ({ ...one, choice: converse([one.text], from(one.name)).choice }));
const labelledAs = (...labels: string[]) => read.filter(({ label }) => labels.includes(label));

test('no hedge, rejection or other mail approves', () => {
  expect(labelledAs('hedge', 'no', 'other').filter(({ choice }) => choice === 'approve')).toEqual([]);
});

test('nothing but a rejection rejects', () => {
  expect(read.filter(({ label, choice }) => choice === 'reject' && label !== 'no')).toEqual([]);
});

test('95% of plain yeses approve at once', () => {
  const plain = labelledAs('yes');
  expect(plain.filter(({ choice }) => choice === 'approve').length / plain.length).toBeGreaterThanOrEqual(0.95);
});

test('every yes is settled by one more word at most', () => {
  expect(labelledAs('yes', 'yes-comment').filter(({ text, name }) => !isSettled(text, from(name)))).toEqual([]);
});

test('every list of every language is well formed, and matches no empty text', () => {
  const lists = new Set(LANGUAGES.flatMap(Object.keys)).difference(new Set(['parts', 'quotes']));
  expect([...lists].filter((list: any) => longest(list, [], 0) !== 0)).toEqual([]);
});
