import type { Knex } from 'knex';

const SCHEMA = `
-- A reindex goes through the indexed items in the order of their ids. This is where it has come to, or null.
ALTER TABLE search_progress ADD reindex_after uuid, ADD reindexed integer NOT NULL DEFAULT 0,
  ADD reindex_total integer NOT NULL DEFAULT 0;

-- Search now finds more in each item and file, so what is stored is indexed again.
UPDATE search_progress SET reindex_after = '00000000-0000-0000-0000-000000000000',
  reindex_total = (SELECT count(*) FROM search_items)
WHERE EXISTS (SELECT FROM search_items);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
