import type { Knex } from 'knex';

const SCHEMA = `
-- Each signs the entries with after_seq < seq <= through_seq, and the checkpoint before it.
CREATE TABLE checkpoints (
  number bigint PRIMARY KEY,
  at timestamptz NOT NULL,
  after_seq bigint NOT NULL,
  through_seq bigint NOT NULL,
  entries integer NOT NULL,
  root sha256 NOT NULL,
  previous sha256,
  signature text NOT NULL,
  -- The lines that the root was made from. The root shows that something differs; these show what.
  leaves text NOT NULL
);
-- Hashes do not compress.
ALTER TABLE checkpoints ALTER leaves SET STORAGE EXTERNAL;
CREATE INDEX ON checkpoints (through_seq);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON checkpoints EXECUTE FUNCTION refuse_audit_change();

CREATE FUNCTION allow_only_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  erased audit := OLD;
BEGIN
  erased.details := NULL;
  IF NEW IS DISTINCT FROM erased OR OLD.event = 'erase' OR NOT EXISTS (
    SELECT FROM erasures e JOIN audit a ON (a.chain, a.position, a.event) = (e.item_id, e.position, 'erase')
    WHERE e.item_id = OLD.chain AND e.position > OLD.position
  ) THEN
    RAISE EXCEPTION 'the audit trail is append-only';
  END IF;
  RETURN NEW;
END $$;
DROP TRIGGER append_only ON audit;
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON audit EXECUTE FUNCTION refuse_audit_change();
CREATE TRIGGER erasure_only BEFORE UPDATE ON audit FOR EACH ROW EXECUTE FUNCTION allow_only_erasure();

-- Where in its chain each erased item was last erased.
CREATE TABLE erasures (
  item_id uuid PRIMARY KEY,
  position integer NOT NULL
);

CREATE TABLE legal_holds (
  item_id uuid PRIMARY KEY,
  reason text NOT NULL,
  placed_by text NOT NULL,
  placed_at timestamptz NOT NULL
);

CREATE TABLE retention (
  folder text COLLATE "C" PRIMARY KEY REFERENCES folders,
  days integer NOT NULL CHECK (days > 0),
  include_open boolean NOT NULL
);

-- Erased mail keeps its row, so that the same message sent again is still known as a repeat.
ALTER TABLE inbox ALTER raw_hash DROP NOT NULL;
CREATE INDEX ON incidents (item_id);
CREATE INDEX ON incidents ((remedy->>'inboxId'));

-- The foreign keys decide what is still held, so no table that holds bodies can be overlooked.
CREATE FUNCTION sweep_bodies(hashes text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  candidate sha256;
BEGIN
  FOREACH candidate IN ARRAY hashes LOOP
    BEGIN
      DELETE FROM bodies WHERE hash = candidate;
    EXCEPTION WHEN foreign_key_violation THEN NULL;
    END;
  END LOOP;
END $$;
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
