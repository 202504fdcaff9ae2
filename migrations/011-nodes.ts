import type { Knex } from 'knex';

const SCHEMA = `
-- Who is running, for operators to see. No work depends on it: that goes by leases.
CREATE TABLE nodes (
  id uuid PRIMARY KEY,
  name text NOT NULL,
  version text NOT NULL,
  duties text[] NOT NULL,
  started_at timestamptz NOT NULL,
  seen_at timestamptz NOT NULL
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
