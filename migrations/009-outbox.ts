import type { Knex } from 'knex';

const SCHEMA = `
ALTER TABLE outbox
  -- Each lane is a queue of its own, so that none waits for another. See src/store/outbox/lanes.ts.
  ADD lane text COLLATE "C" NOT NULL DEFAULT 'notice',
  ADD set_id uuid,
  -- The one that it last went to, or waits for.
  ADD transport text,
  -- While it is held: when it would have been due.
  ADD send_at timestamptz,
  -- While it is being sent: the status that it takes in place of "queued", should it come back.
  ADD wanted text,
  -- How many of the attempts came before it was last sent again to everyone.
  ADD fresh_start integer NOT NULL DEFAULT 0,
  ADD extras jsonb,
  -- The message that carries this notice.
  ADD digest_id uuid;

UPDATE outbox SET lane = 'urgent' WHERE status <> 'sent' AND letter->>'kind' IN ('request', 'alert');
-- Their causes now name the transport. A fault that lasts is raised again.
UPDATE incidents SET status = 'retried' WHERE kind = 'transport' AND status = 'open';

DROP INDEX outbox_due_at_idx, outbox_status_id_idx;
CREATE INDEX ON outbox (lane, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON outbox (status, id) WHERE status <> 'sent';
CREATE INDEX ON outbox (set_id, id) WHERE set_id IS NOT NULL;
CREATE INDEX ON outbox (digest_id) WHERE digest_id IS NOT NULL;
CREATE INDEX ON outbox ((letter->'to'->>0)) WHERE lane = 'digest' AND due_at IS NOT NULL;

CREATE FUNCTION recipients_of(letter json) RETURNS SETOF text LANGUAGE sql IMMUTABLE ROWS 1 AS $$
  SELECT json_array_elements_text(value) FROM json_each(letter) WHERE key IN ('to', 'cc', 'bcc')
$$;

-- A notice shares the fate of its digest, unless it was erased.
CREATE FUNCTION follow_digest() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE outbox SET status = NEW.status WHERE digest_id = NEW.id AND json_array_length(letter->'to') > 0;
  RETURN NULL;
END $$;
CREATE TRIGGER with_notices AFTER UPDATE OF status ON outbox FOR EACH ROW
  WHEN (NEW.extras->'isDigest' IS NOT NULL AND NEW.status <> OLD.status) EXECUTE FUNCTION follow_digest();

-- Reports of failure, until they are entered among the attempts. One may overtake the record of its own sending.
CREATE TABLE bounces (
  id uuid PRIMARY KEY,
  outbox_id uuid NOT NULL,
  failures json NOT NULL,
  at timestamptz NOT NULL
);

CREATE TABLE suppressions (
  address text COLLATE "C" PRIMARY KEY,
  reason text NOT NULL,
  -- NULL: it was added automatically.
  added_by text,
  at timestamptz NOT NULL
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
