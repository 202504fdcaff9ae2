import type { Knex } from 'knex';

const SCHEMA = `
SELECT;
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
