import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { schemaOf } from '../../src/backup/restore.ts';
import { checkBackup, withBackup } from '../../src/backup/read.ts';

const HEADER = {
  format: 'buckslip-backup',
  version: 1,
  release: '0.1.0',
  createdAt: '2030-03-04T10:00:00.000Z',
  migrations: ['001-initial'],
  secretFingerprint: null,
  sequences: {},
};
const ROWS = Array.from({ length: 50 }, (_, index) => [`Größe ${index}`, null]);

/** Written from docs/reference/backup.md. */
function textOf({ header = HEADER as object, rows = ROWS as unknown[], count = rows.length } = {}): string {
  const lines = [header, { table: 'empty', columns: ['a'] }, { table: 'items', columns: ['a', 'b'] }, ...rows];
  const content = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  const sha256 = createHash('sha256').update(content).digest('hex');
  return `${content}${JSON.stringify({ rows: { empty: 0, items: count }, sha256 })}\n`;
}
const TEXT = textOf();
const WHOLE = gzipSync(TEXT);

test('a backup is read however its bytes arrive', async () => {
  const summary = await checkBackup([...WHOLE].map((byte) => Buffer.of(byte)));
  expect(summary).toMatchObject({ ...HEADER, rows: { empty: 0, items: 50 } });
});

test('large rows come whole, and few at a time', async () => {
  const rows = [3_000_000, 10, 700_000, 700_000, 5].map((size) => ['é'.repeat(size / 2), null]);
  const batches: unknown[][] = [];
  await withBackup([gzipSync(textOf({ rows }))], ({ read }) =>
    read(async (batch) => batches.push(batch.rows.map((row) => JSON.parse(row)))),
  );
  expect(batches.map(({ length }) => length)).toEqual([0, 1, 3, 1]);
  expect(batches.flat()).toEqual(rows);
});

test('wherever it is cut, it is known to be', async () => {
  for (let size = 2; size < WHOLE.length; size += size < WHOLE.length - 20 ? 7 : 1) {
    await expect(checkBackup([WHOLE.subarray(0, size)])).rejects.toThrow('is cut short');
  }
});

test('no changed bit passes, but in the fields of gzip that say nothing of the content', async () => {
  const whole = await checkBackup([WHOLE]);
  const place = fc.tuple(fc.nat(WHOLE.length - 1), fc.nat(7));
  const isCaught = async ([at, bit]) => {
    const outcome = await checkBackup([WHOLE.map((byte, i) => (i === at ? byte ^ (1 << bit) : byte))]).catch(String);
    if (typeof outcome === 'string') expect(outcome).toMatch(/is damaged|is cut short|not a Buckslip backup/);
    else expect(outcome).toEqual(whole);
  };
  await fc.assert(fc.asyncProperty(place, isCaught), { seed: 1, numRuns: 200 });
});

test.each([
  ['is empty', Buffer.alloc(0)],
  ['not a Buckslip backup', Buffer.from('Dear Ann')],
  ['not a Buckslip backup', gzipSync('Dear Ann')],
  ['for pg_restore', Buffer.from('PGDMP\x01')],
  ['has been unpacked', Buffer.from(TEXT)],
  ['newer format of Buckslip 9.0.0', gzipSync(textOf({ header: { ...HEADER, version: 2, release: '9.0.0' } }))],
  ['its header cannot be read', gzipSync(textOf({ header: { ...HEADER, migrations: 1 } }))],
  ['does not match its hash', gzipSync(TEXT.replace('Größe 7', 'Größe 8'))],
  ['rows that its end counts', gzipSync(textOf({ count: 51 }))],
  ['is cut short', gzipSync(TEXT.replace(/.*\n$/, ''))],
  ['something follows its end', Buffer.concat([WHOLE, WHOLE])],
])('a file is refused with "%s"', (cause, bytes) => expect(checkBackup([bytes])).rejects.toThrow(cause));

test('damage is named, and not what it made the database say', async () => {
  const load = (text: string) =>
    withBackup([gzipSync(text)], ({ read }) => read(() => Promise.reject(new Error('invalid input syntax'))));
  await expect(load(TEXT.replace('Größe 7', 'Größe 8'))).rejects.toThrow('is damaged');
  await expect(load(TEXT)).rejects.toThrow('invalid input syntax');
});

test('the schema of a newer release is refused', () => {
  expect(Object.keys(schemaOf(HEADER))).toEqual(['001-initial']);
  expect(() => schemaOf({ ...HEADER, migrations: ['001-initial', '999-later'] })).toThrow(/newer.*"999-later"/);
});
