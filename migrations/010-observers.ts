import type { Knex } from 'knex';

const SCHEMA = `
-- Each time that mail became sent or failed, in order. Observers follow this as they follow the audit trail.
CREATE TABLE mail_events (
  seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL,
  outbox_id uuid NOT NULL,
  status text NOT NULL
);

CREATE FUNCTION note_mail_event() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  -- A notice in a digest has no attempts of its own.
  made jsonb := CASE WHEN NEW.digest_id IS NULL THEN NEW.attempts
    ELSE (SELECT attempts FROM outbox WHERE id = NEW.digest_id) END;
BEGIN
  INSERT INTO mail_events (at, outbox_id, status)
  VALUES (coalesce((made->-1->>'at')::timestamptz, NEW.created_at), NEW.id, NEW.status);
  RETURN NULL;
END $$;

-- A call that fails causes an alert. If either were an event, that would cause another call, for ever.
CREATE TRIGGER observed AFTER UPDATE OF status ON outbox FOR EACH ROW
WHEN (NEW.status IN ('sent', 'failed') AND NEW.status <> OLD.status AND NEW.letter->>'kind' NOT IN ('webhook', 'alert'))
EXECUTE FUNCTION note_mail_event();

-- Up to where the calls of each observing endpoint have been queued.
CREATE TABLE subscriptions (
  endpoint text COLLATE "C" PRIMARY KEY,
  audit_seq bigint NOT NULL,
  mail_seq bigint NOT NULL
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
