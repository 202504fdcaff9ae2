import type { Knex } from 'knex';

const SCHEMA = `
-- OAuth2 refresh tokens that a provider has replaced, by the hash of the one that was configured.
CREATE TABLE refresh_tokens (
  first_hash sha256 PRIMARY KEY,
  sealed text,
  leased_until timestamptz
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
