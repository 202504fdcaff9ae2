import type { Knex } from 'knex';

const SCHEMA = `
-- What administrators set up by name, such as mailboxes to poll and transports. The secrets in a doc are enciphered.
CREATE TABLE configurations (
  kind text COLLATE "C",
  name text COLLATE "C",
  doc json NOT NULL,
  PRIMARY KEY (kind, name)
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
