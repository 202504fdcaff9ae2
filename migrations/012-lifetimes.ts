import type { Knex } from 'knex';

const SCHEMA = `
-- The settings that it last had as each other type, or with another kind of login. Their secrets are enciphered too.
ALTER TABLE configurations ADD former json NOT NULL DEFAULT '[]';

-- The items that the request was about. NULL in older rows, where that is not known.
ALTER TABLE idempotency ADD item_ids uuid[];

-- The outgoing message that the answer shows, if it shows one.
ALTER TABLE idempotency ADD outbox_id uuid;
UPDATE idempotency SET outbox_id = (response->'body'->>'id')::uuid WHERE response->'body'->'attempts' IS NOT NULL;
CREATE INDEX ON idempotency (outbox_id) WHERE outbox_id IS NOT NULL;

-- When pruning first found it closed.
ALTER TABLE incidents ADD seen_closed_at timestamptz;

-- What it said, or a part of that, has been erased. So is any bounce that quotes it, however late that comes.
ALTER TABLE outbox ADD erased boolean NOT NULL DEFAULT false;
UPDATE outbox SET erased = true
WHERE item_id IN (SELECT item_id FROM erasures)
  OR id IN (SELECT digest_id FROM outbox JOIN erasures USING (item_id))
  OR item_id IS NULL AND folder IS NULL AND letter->>'kind' = 'alert' AND letter->>'text' LIKE 'This alert told of an item%';

-- Bounces and automatic replies that joined no item's thread, and the outgoing mail that each may quote.
CREATE TABLE returned_mail (
  inbox_id uuid REFERENCES inbox ON DELETE CASCADE,
  outbox_id uuid,
  PRIMARY KEY (inbox_id, outbox_id)
);
CREATE INDEX ON returned_mail (outbox_id);

-- Those that the postmaster has already, by the Message-IDs in their bytes.
INSERT INTO returned_mail
SELECT DISTINCT q.id, cited[1]::uuid
FROM items i JOIN messages m ON m.item_id = i.id JOIN inbox q ON q.id = m.id JOIN bodies b ON b.hash = q.raw_hash,
  regexp_matches(encode(substring(body_bytes(b) FOR 1000000), 'escape'),
    '<notice\\.([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})@', 'g') cited
WHERE i.folder = 'postmaster' AND i.doc->>'automatic' = 'true' AND i.doc->'origin'->>'rawHash' = q.raw_hash;
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
