import type { Knex } from 'knex';

const SCHEMA = `
-- A large body is written piece by piece, ahead of the commit that gives it a row in bodies. Each writer fills one of
-- its own, so a row in bodies only ever points at one that is whole.
CREATE TABLE large_bodies (
  id uuid PRIMARY KEY,
  begun_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE body_pieces (
  large_id uuid REFERENCES large_bodies ON DELETE CASCADE,
  -- Where in the body it starts, from 0.
  start integer,
  bytes bytea NOT NULL,
  PRIMARY KEY (large_id, start)
);

-- A body has either bytes, or a large_id and a large_size.
ALTER TABLE bodies ALTER bytes DROP NOT NULL, ADD large_id uuid REFERENCES large_bodies, ADD large_size integer;
CREATE UNIQUE INDEX ON bodies (large_id) WHERE large_id IS NOT NULL;

CREATE FUNCTION drop_pieces() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM large_bodies WHERE id = OLD.large_id;
  RETURN NULL;
END $$;
CREATE TRIGGER with_pieces AFTER DELETE ON bodies FOR EACH ROW WHEN (OLD.large_id IS NOT NULL)
  EXECUTE FUNCTION drop_pieces();

-- For SQL that wants a body whole, however it is stored: SELECT body_bytes(b) FROM bodies b.
CREATE FUNCTION joined_pieces(id uuid) RETURNS bytea LANGUAGE sql STABLE
  RETURN (SELECT string_agg(bytes, '' ORDER BY start) FROM body_pieces WHERE large_id = id);
CREATE FUNCTION body_bytes(body bodies) RETURNS bytea LANGUAGE sql STABLE
  RETURN coalesce(body.bytes, joined_pieces(body.large_id));
CREATE FUNCTION body_size(body bodies) RETURNS integer LANGUAGE sql IMMUTABLE
  RETURN coalesce(octet_length(body.bytes), body.large_size);

-- PostgreSQL compresses by itself. A server that was built without lz4 goes on with pglz, which is slower.
DO $$
BEGIN
  ALTER TABLE bodies ALTER bytes SET COMPRESSION lz4;
  ALTER TABLE body_pieces ALTER bytes SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

-- One row: how far the sweep has come, in order of hash.
CREATE TABLE sweep (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  after sha256 NOT NULL DEFAULT '',
  due_at timestamptz NOT NULL DEFAULT '-infinity'
);
INSERT INTO sweep DEFAULT VALUES;

-- Mail that took too long to read, and waits for the parser's slow lane.
ALTER TABLE inbox ADD slow boolean NOT NULL DEFAULT false;
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
