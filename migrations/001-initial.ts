import type { Knex } from 'knex';

// A `doc` is the whole record, as `json` so that keys keep their order. The other columns are what queries filter on.
// The tables that every event writes have no foreign keys to folders or users: those would lock one row for all writers.
const SCHEMA = `
CREATE DOMAIN sha256 AS text COLLATE "C";

-- One row.
CREATE TABLE site (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  secret_fingerprint sha256,
  settings json,
  -- The end of the audit chain of administration. Nodes watch its length to learn of changes.
  audit_length integer NOT NULL DEFAULT 0,
  audit_hash sha256,
  alerted_at timestamptz
);
INSERT INTO site DEFAULT VALUES;

CREATE TABLE users (
  email text COLLATE "C" PRIMARY KEY,
  active boolean NOT NULL,
  roles text[] NOT NULL,
  doc json NOT NULL
);
CREATE INDEX ON users USING gin (roles);

-- Main addresses and aliases alike, so that no address belongs to two people.
CREATE TABLE user_addresses (
  address text PRIMARY KEY,
  email text COLLATE "C" NOT NULL REFERENCES users
);
CREATE INDEX ON user_addresses (email);

CREATE TABLE tokens (
  id uuid PRIMARY KEY,
  hash sha256 NOT NULL UNIQUE,
  email text COLLATE "C" NOT NULL REFERENCES users,
  name text NOT NULL,
  issued_by text NOT NULL,
  created_at timestamptz NOT NULL,
  expires_at timestamptz,
  revoked_at timestamptz
);
CREATE INDEX ON tokens (email);

CREATE TABLE workflows (
  name text COLLATE "C",
  version integer,
  source json NOT NULL,
  uses json NOT NULL,
  published_by text NOT NULL,
  published_at timestamptz NOT NULL,
  PRIMARY KEY (name, version)
);

CREATE TABLE scripts (
  name text COLLATE "C",
  version integer,
  source text NOT NULL,
  published_by text NOT NULL,
  published_at timestamptz NOT NULL,
  PRIMARY KEY (name, version)
);

CREATE TABLE folders (
  name text COLLATE "C" PRIMARY KEY,
  workflow text COLLATE "C",
  doc json NOT NULL
);

CREATE TABLE bodies (
  hash sha256 PRIMARY KEY,
  bytes bytea NOT NULL
);

CREATE TABLE items (
  id uuid PRIMARY KEY,
  folder text COLLATE "C" NOT NULL,
  state text COLLATE "C",
  open boolean NOT NULL,
  deleted boolean NOT NULL,
  created_at timestamptz NOT NULL,
  audience text[] NOT NULL,
  text_hash sha256,
  audit_length integer NOT NULL,
  audit_hash sha256 NOT NULL,
  doc json NOT NULL
);
CREATE INDEX ON items (folder, id);

-- Every body that an item has had, or that its audit trail names. Mail without an item holds its own by its id.
CREATE TABLE item_bodies (
  item_id uuid,
  hash sha256 REFERENCES bodies,
  PRIMARY KEY (item_id, hash)
);
CREATE INDEX ON item_bodies (hash);

-- Every event adds one entry to its item's chain, so the unique position is also what detects a lost race.
CREATE TABLE audit (
  seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL,
  chain uuid NOT NULL,
  item_id uuid,
  position integer NOT NULL,
  folder text COLLATE "C",
  event text NOT NULL,
  actor text,
  row_name text,
  from_state text,
  to_state text,
  result text NOT NULL,
  details text,
  details_hash sha256 NOT NULL,
  hash sha256 NOT NULL,
  UNIQUE (chain, position)
);

CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'the audit trail is append-only';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION refuse_audit_change();

-- The three queues share due_at, claim and leased_until.

-- When each item next needs waking. The timers themselves are in the item.
CREATE TABLE timers (
  id uuid PRIMARY KEY,
  folder text COLLATE "C" NOT NULL,
  due_at timestamptz NOT NULL,
  claim uuid,
  leased_until timestamptz
);
CREATE INDEX ON timers (due_at);

CREATE TABLE inbox (
  id uuid PRIMARY KEY,
  folder text COLLATE "C" NOT NULL,
  fingerprint sha256 NOT NULL,
  raw_hash sha256 NOT NULL REFERENCES bodies,
  envelope json NOT NULL,
  received_at timestamptz NOT NULL,
  tries integer NOT NULL DEFAULT 0,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz,
  UNIQUE (folder, fingerprint)
);
CREATE INDEX ON inbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON inbox (folder, received_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON inbox (raw_hash);

CREATE TABLE outbox (
  id uuid PRIMARY KEY,
  item_id uuid,
  folder text COLLATE "C",
  sender text NOT NULL,
  queued_by text,
  status text NOT NULL DEFAULT 'queued',
  responds_to text,
  letter json NOT NULL,
  attempts jsonb NOT NULL DEFAULT '[]',
  -- How many of the attempts belong to earlier cycles.
  cycle_start integer NOT NULL DEFAULT 0,
  created_at timestamptz NOT NULL,
  tried_at timestamptz,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz
);
CREATE INDEX ON outbox (item_id);
CREATE INDEX ON outbox (queued_by, id) WHERE queued_by IS NOT NULL;
CREATE INDEX ON outbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON outbox (status, id) WHERE status NOT IN ('queued', 'sent');
CREATE INDEX ON outbox (responds_to, tried_at) WHERE responds_to IS NOT NULL AND tried_at IS NOT NULL;

CREATE FUNCTION require_claims(held bigint, wanted integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF held <> wanted THEN
    RAISE EXCEPTION 'a claim was lost' USING ERRCODE = 'serialization_failure';
  END IF;
END $$;

-- The mail that reached each item. The id is that of its inbox row.
CREATE TABLE messages (
  id uuid PRIMARY KEY,
  item_id uuid NOT NULL,
  message_id text,
  participants text[] NOT NULL,
  doc json NOT NULL
);
CREATE INDEX ON messages (item_id);
CREATE INDEX ON messages USING hash (message_id);

CREATE TABLE incidents (
  id uuid PRIMARY KEY,
  kind text NOT NULL,
  -- The same trouble again, while this is open, only raises the count.
  cause text NOT NULL,
  item_id uuid,
  folder text COLLATE "C",
  detail text NOT NULL,
  remedy json NOT NULL,
  status text NOT NULL DEFAULT 'open',
  count integer NOT NULL DEFAULT 1,
  at timestamptz NOT NULL,
  alerted boolean NOT NULL DEFAULT false,
  -- For the status "running": the mark of a privileged action, which opens when this has passed.
  leased_until timestamptz
);
CREATE UNIQUE INDEX ON incidents (cause) WHERE status IN ('open', 'running');
CREATE INDEX ON incidents (leased_until) WHERE status = 'running';
CREATE INDEX ON incidents (id) WHERE NOT alerted;

CREATE TABLE idempotency (
  email text,
  key text,
  fingerprint sha256 NOT NULL,
  response json NOT NULL,
  created_at timestamptz NOT NULL,
  PRIMARY KEY (email, key)
);
CREATE INDEX ON idempotency (created_at);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export async function down(): Promise<void> {
  throw new Error('Migrations cannot be undone. Restore a backup instead.');
}
