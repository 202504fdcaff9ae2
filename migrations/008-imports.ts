import type { Knex } from 'knex';

const SCHEMA = `
-- The documents that were ever imported. A row outlives its item, so that a repeat brings back nothing that was erased.
-- It holds only hashes, and each of those takes in the document's own bytes.
CREATE TABLE imports (
  key sha256 PRIMARY KEY,
  item_id uuid NOT NULL,
  fields_hash sha256
);

-- When each watched folder is next looked at: a queue, whose id is the name of the watch.
CREATE TABLE watches (
  id text COLLATE "C" PRIMARY KEY,
  due_at timestamptz NOT NULL,
  claim uuid,
  leased_until timestamptz,
  -- A run was asked for since the last one began.
  wanted boolean NOT NULL DEFAULT false,
  last_run json
);

-- What a watch saw of each file, so that it reads none twice. The key is a hash of the path.
CREATE TABLE watched_files (
  watch text COLLATE "C" REFERENCES watches ON DELETE CASCADE,
  key sha256,
  stamp text NOT NULL,
  seen_at timestamptz NOT NULL,
  done boolean NOT NULL,
  -- Why it was refused, and a hash of the settings under which it was.
  refusal text,
  refused_under sha256,
  PRIMARY KEY (watch, key)
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
