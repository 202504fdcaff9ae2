import type { Knex } from 'knex';

const SCHEMA = `
-- OAuth2 refresh tokens that a provider has replaced, by the hash of the one that was configured.
CREATE TABLE refresh_tokens (
  first_hash sha256 PRIMARY KEY,
  sealed text,
  leased_until timestamptz
);

-- How far each polled mailbox has been read, by which node, and how that is going. Its settings are in configurations.
CREATE TABLE sources (
  name text COLLATE "C" PRIMARY KEY,
  node text,
  leased_until timestamptz,
  generation sha256,
  last_uid bigint NOT NULL DEFAULT 0,
  tried_with sha256,
  asked integer NOT NULL DEFAULT 0,
  answered integer NOT NULL DEFAULT 0,
  connected boolean NOT NULL DEFAULT false,
  polled_at timestamptz,
  taken bigint NOT NULL DEFAULT 0,
  failures integer NOT NULL DEFAULT 0,
  error text,
  error_at timestamptz
) WITH (fillfactor = 50);
CREATE INDEX ON sources (name) WHERE asked > answered;

-- What a source has taken. It outlasts the items, so a mailbox that is read again brings back nothing that was erased.
CREATE TABLE source_messages (
  source text COLLATE "C" REFERENCES sources ON DELETE CASCADE,
  fingerprint sha256,
  PRIMARY KEY (source, fingerprint)
);

-- Messages up to last_uid that were not taken, or that have yet to be marked, moved or deleted.
CREATE TABLE source_leftovers (
  source text COLLATE "C" REFERENCES sources ON DELETE CASCADE,
  uid bigint,
  reason text NOT NULL,
  PRIMARY KEY (source, uid)
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
