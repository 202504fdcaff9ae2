import { Type } from 'typebox';
import { normalAddress, withNormalAddresses } from '../../src/model/address.ts';
import { mergePatch, sameJson } from '../../src/model/json.ts';
import { parseMoment } from '../../src/model/time.ts';
import { checker } from '../../src/model/schema.ts';
import { newUser } from '../../src/model/user.ts';

test.each([
  ['{"a":{"b":1,"c":2}}', '{"a":{"b":null,"d":3}}', '{"a":{"c":2,"d":3}}'],
  ['{"a":[1,2]}', '{"a":[null]}', '{"a":[null]}'],
  ['{"a":[1]}', '{"a":{"b":null}}', '{"a":{}}'],
  ['{"a":null}', '{"__proto__":{"b":1}}', '{"a":null,"__proto__":{"b":1}}'],
])('%s patched with %s is %s', (target, patch, result) => {
  expect(JSON.stringify(mergePatch(JSON.parse(target), JSON.parse(patch)))).toBe(result);
});

test.each([
  [' Jo@Example.COM ', 'jo@example.com'],
  ['jo@BÜCHER.example', 'jo@xn--bcher-kva.example'],
  ['jo@bu\u0308cher.example', 'jo@xn--bcher-kva.example'],
  ['jo@XN--BCHER-KVA.example', 'jo@xn--bcher-kva.example'],
  ['jo@ｅxample。com', 'jo@example.com'],
  ['jo@straße.de', 'jo@xn--strae-oqa.de'],
  ['jo@\u0435xample.com', 'jo@xn--xample-2of.com'],
  ['\u212Aim@example.com', '\u212Aim@example.com'],
  ['jo@example.com/ü', 'jo@example.com/ü'],
  ['jo@example.com／x', 'jo@example.com／x'],
  ['jo@ex%61mple.ü', 'jo@ex%61mple.ü'],
  ['jo@a，b.example', 'jo@a，b.example'],
  ['bücher', 'bücher'],
])('the normal form of %j is %j, and stays so', (given, normal) => {
  expect([normalAddress(given), normalAddress(normal)]).toEqual([normal, normal]);
});

test('in an old record, editors of two spellings become one, and what people wrote stays', () => {
  const [typed, normal] = ['jo@bücher.example', 'jo@xn--bcher-kva.example'];
  const written = { subject: typed, fields: { to: typed }, request: { terms: { choices: [typed] } } };
  const record = { ...written, asked: [typed, normal], editors: { [typed]: ['a', 'b'], [normal]: ['b', 'c'] } };
  expect(withNormalAddresses(record)).toEqual({ ...written, asked: [normal], editors: { [normal]: ['a', 'b', 'c'] } });
});

test('equality is blind to the order of keys, and to nothing else', () => {
  expect(sameJson({ a: 1, b: [2] }, { b: [2], a: 1 })).toBe(true);
  expect([sameJson([], {}), sameJson({ a: null }, { b: null }), sameJson([1, 2], [2, 1])]).not.toContain(true);
});

test('a bare date includes its day as the end of a period', () => {
  expect(parseMoment('until', '2030-02-28', 'end').toISOString()).toBe('2030-03-01T00:00:00.000Z');
  expect(parseMoment('sendAt', '2030-02-28 09:30:00+01').toISOString()).toBe('2030-02-28T08:30:00.000Z');
  expect(() => parseMoment('until', '2030-02-29')).toThrow('until must be like');
});

test('a delegation may last until the last date there is', () => {
  const delegate = { to: 'bob@example.com', from: '2030-01-01', until: '9999-12-31' };
  expect(newUser('ann@example.com', { delegate }).delegate).toMatchObject({ to: 'bob@example.com' });
});

test('a check stops collecting errors, since each takes far more memory than its cause', () => {
  let reads = 0;
  const list = new Proxy(Array(50_000).fill(0), { get: (all, key) => (reads++, Reflect.get(all, key)) });
  expect(checker(Type.Array(Type.String(), { maxItems: 1000 }))(list).findings).toBeDefined();
  expect(reads).toBeLessThan(10_000);
});
