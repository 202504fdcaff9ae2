import type { Knex } from 'knex';

const SCHEMA = `
-- Every version of each list. A version with no content records that the list was removed.
CREATE TABLE lists (
  name text COLLATE "C" NOT NULL,
  version integer NOT NULL,
  changed_by text NOT NULL,
  changed_at timestamptz NOT NULL,
  summary json NOT NULL,
  content json,
  PRIMARY KEY (name, version)
);

-- The hash of each key that an item has.
CREATE TABLE item_keys (key sha256 NOT NULL, item_id uuid NOT NULL, PRIMARY KEY (key, item_id));
CREATE INDEX ON item_keys (item_id);

-- An event that looked for a key which its item has takes the turn after the last that it saw. Of two that did so at
-- once, one fails on the primary key and is decided again, and then finds the other.
CREATE TABLE key_turns (key sha256 NOT NULL, turn integer NOT NULL, item_id uuid NOT NULL, PRIMARY KEY (key, turn));
CREATE INDEX ON key_turns (item_id);

-- The onChild and onParent events that have yet to be raised, in order.
CREATE TABLE family_events (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  item_id uuid NOT NULL,
  event json NOT NULL,
  due_at timestamptz NOT NULL,
  claim uuid,
  leased_until timestamptz
);
CREATE INDEX ON family_events (item_id, id);
CREATE INDEX ON family_events (due_at);

-- What was read of a file for scripts: its text, or the invoice in it.
CREATE TABLE readings (
  hash sha256 NOT NULL REFERENCES bodies (hash) ON DELETE CASCADE,
  kind text NOT NULL,
  value json,
  PRIMARY KEY (hash, kind)
);

-- The next turn of each of a folder's schedules. The id is a hash of the folder's name and the schedule.
CREATE TABLE schedules (
  id sha256 PRIMARY KEY,
  folder text COLLATE "C" NOT NULL,
  doc json NOT NULL,
  set_by text NOT NULL,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz
);

-- A call to a connection is no mail, so observers are not told of it as mail.
CREATE OR REPLACE TRIGGER observed AFTER UPDATE OF status ON outbox FOR EACH ROW
  WHEN (NEW.status IN ('sent', 'failed') AND NEW.status <> OLD.status
    AND NEW.letter->>'kind' NOT IN ('webhook', 'call', 'alert'))
  EXECUTE FUNCTION note_mail_event();
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
