import knex from 'knex';
import { isConflict, isUnavailable, reasonOf } from '../../../src/store/database/errors.ts';

const coded = (code: string, message = '') => Object.assign(new Error(message), { code });
const kindsOf = (error) => [isConflict(error) && 'conflict', isUnavailable(error) && 'unavailable'].filter(Boolean);

test.each(['23505', '40001', '40P01'])('%s is a conflict', (code) => {
  expect(kindsOf(coded(code))).toEqual(['conflict']);
});

test.each([
  ...['08006', '25006', '53100', '53300', '57P01', '57P03', 'ECONNREFUSED', 'ECONNRESET'].map((code) => coded(code)),
  new knex.KnexTimeoutError('Timeout acquiring a connection'),
  new Error('select 1 - Connection terminated unexpectedly'),
])('outage %# is one', (error) => {
  expect(kindsOf(error)).toEqual(['unavailable']);
});

test.each([coded('23502'), coded('08P01'), coded('P0001', 'timeout expired'), new TypeError('oops'), null, 'text'])(
  'other fault %# is neither',
  (error) => expect(kindsOf(error)).toEqual([]),
);

test('a reason is one line, without the statement', () => {
  expect(reasonOf(new Error('select\n2 - 1 - it\nfailed'))).toBe('it failed');
  expect(reasonOf(coded('ECONNREFUSED'))).toBe('ECONNREFUSED');
});
