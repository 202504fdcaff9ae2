import * as fc from 'fast-check';
import { createLog } from '../../src/runtime/log.ts';
import { openDatabase } from '../../src/store/database/open.ts';
import { recordset } from '../../src/store/recordset.ts';
import { query } from '../../src/store/sql.ts';
import { freshDatabase } from '../support/database.ts';

const rows = recordset('n integer, "aText" text, list text[], doc json, flag boolean');
const place = await freshDatabase();
const database = await openDatabase({ ...place, log: createLog('error'), onFatal() {} });
const roundTrip = async (given) => query(database.knex, rows.sql, [rows.parameterOf(given)]);
afterAll(() => database.close().finally(place.remove));

test('any text comes back as it was sent, in its own cell', async () => {
  const pieces = fc.constantFrom(...Array.from('\t\n\r"\\{},?\' a😀\x01'), 'NULL', '\\u0000', '\\N');
  const text = fc.string({ unit: pieces, maxLength: 4 });
  const row = fc.record({
    n: fc.nat(),
    aText: fc.option(text),
    list: fc.option(fc.array(text, { maxLength: 3 })),
    doc: fc.option(fc.oneof(text, fc.array(text, { maxLength: 2 }))),
    flag: fc.option(fc.boolean()),
  });
  const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 30, size: 'max' }), async (given) => {
    expect(await roundTrip(given)).toEqual(given);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  { aText: '\0' },
  { aText: '\ud800' },
  { list: ['\n\0'] },
  { doc: ['\0'] },
  { doc: '\\\udc00' },
  { n: '1\t2' },
])('%j is refused', (row) => expect(roundTrip([{ n: 1, ...row }])).rejects.toThrow(/NUL|0x00|Unicode|invalid input/));
