import type { Knex } from 'knex';

const SCHEMA = `
-- Lines that a person had below their name in a reply that needed confirming, and what the confirmation showed them
-- to be. They are erased with the item whose reply had them.
CREATE TABLE signature_lines (
  person text NOT NULL,
  item_id uuid NOT NULL,
  line text NOT NULL,
  is_condition boolean NOT NULL,
  at timestamptz NOT NULL
);
CREATE INDEX signature_lines_by_person ON signature_lines (person, at);
CREATE INDEX signature_lines_by_item ON signature_lines (item_id);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
