import { readFileSync } from 'node:fs';
import { DUMP, dumpSchema } from '../../scripts/write-schema-dump.js';
import { textOf } from '../docs/pages.ts';

const dump = readFileSync(DUMP, 'utf8');

test('migrations/schema.sql is up to date (if not, run "node scripts/write-schema-dump.js")', async () => {
  expect(dump).toBe(await dumpSchema());
});

test('the map of the database in docs/architecture.md names every table', () => {
  const tables = Array.from(dump.matchAll(/^CREATE TABLE (\w+)/gm), ([, name]) => name);
  expect(tables).toContain('items');
  expect(tables.filter((name) => !textOf('docs/architecture.md').includes(`\`${name}\``))).toEqual([]);
});
