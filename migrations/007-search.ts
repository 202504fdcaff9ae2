import type { Knex } from 'knex';

const LISTS = `
-- The lists that an item is on (src/sinks/recorder.ts), and when it entered its state.
ALTER TABLE items ADD lists text[] NOT NULL DEFAULT '{}', ADD state_since timestamptz;

-- An open request is taken to await all who have not answered. The item's next event drops any who are not needed.
UPDATE items SET state_since = (doc->>'updatedAt')::timestamptz, lists = ARRAY(
  SELECT unnest(array_remove(audience, doc->>'createdBy'))
  UNION SELECT 'by ' || (doc->>'createdBy') WHERE doc->>'createdBy' IS NOT NULL
  UNION SELECT 'awaits ' || person
  FROM jsonb_to_record((CASE WHEN doc->'request'->>'status' = 'open' THEN doc->'request' END)::jsonb)
      AS request(seats jsonb, answers jsonb),
    jsonb_to_recordset(seats) AS seat(owner text, holder text, deputies text[]),
    unnest(deputies || owner || CASE holder WHEN owner THEN owner ELSE holder || ' for ' || owner END) AS person
  WHERE NOT deleted AND holder IS NOT NULL AND NOT answers @> jsonb_build_array(jsonb_build_object('for', owner))
    AND NOT answers @> jsonb_build_array(jsonb_build_object('from', split_part(person, ' for ', 1))));

-- The same turned round. Unlike a GIN index on items, it gives each list in order, and costs an update nothing.
CREATE TABLE item_lists (
  list text COLLATE "C",
  item_id uuid,
  PRIMARY KEY (list, item_id)
);
INSERT INTO item_lists SELECT unnest(lists), id FROM items;

CREATE FUNCTION list_new_items() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO item_lists SELECT unnest(lists), id FROM new_items;
  RETURN NULL;
END $$;
CREATE TRIGGER list_new AFTER INSERT ON items REFERENCING NEW TABLE AS new_items EXECUTE FUNCTION list_new_items();

CREATE FUNCTION relist_item() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM item_lists
  WHERE item_id = NEW.id AND list = ANY (ARRAY(SELECT unnest(OLD.lists) EXCEPT SELECT unnest(NEW.lists)));
  INSERT INTO item_lists SELECT list, NEW.id FROM (SELECT unnest(NEW.lists) EXCEPT SELECT unnest(OLD.lists)) l(list);
  RETURN NULL;
END $$;
CREATE TRIGGER relist AFTER UPDATE ON items FOR EACH ROW WHEN (OLD.lists <> NEW.lists) EXECUTE FUNCTION relist_item();

CREATE INDEX ON items (folder, state, open, id) WHERE state IS NOT NULL AND NOT deleted;
CREATE INDEX ON items (folder, id) WHERE state IS NULL AND NOT deleted;
CREATE INDEX ON users ((doc->'delegate'->>'to'));
`;

// All that follows is derived from items and the audit trail, behind the commit.
const INDEXES = `
-- One row: the entries of the audit trail up to this one have been indexed.
CREATE TABLE search_progress (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  seq bigint NOT NULL DEFAULT 0
);
INSERT INTO search_progress DEFAULT VALUES;

-- What each full block of 128 audit entries holds. An index on the trail itself would be paid for by every commit.
CREATE TABLE audit_blocks (
  block bigint PRIMARY KEY,
  first_at timestamptz,
  last_at timestamptz,
  -- The least and the greatest id of the items that its entries made.
  first_item uuid,
  last_item uuid,
  marks text[] COLLATE "C" NOT NULL
);
CREATE INDEX ON audit_blocks USING gin (marks) WITH (fastupdate = off);

-- The words find candidates, and the wording decides (src/search/words.ts). Neither has a tsvector's positions.
CREATE TABLE search_items (
  item_id uuid PRIMARY KEY,
  -- The length of its audit chain when it was read.
  position integer NOT NULL,
  words tsvector NOT NULL,
  wording text COLLATE "C" NOT NULL,
  -- The numbers and dates in each field.
  measures jsonb NOT NULL
);
-- Every search reads the whole pending list.
CREATE INDEX ON search_items USING gin (words) WITH (gin_pending_list_limit = 2048);

-- One row for each body whose text is wanted. It is a queue too, and holds no body back from the sweep.
CREATE TABLE extractions (
  id sha256 PRIMARY KEY REFERENCES bodies ON DELETE CASCADE,
  status text NOT NULL DEFAULT 'pending',
  reason text,
  slow boolean NOT NULL DEFAULT false,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz
);
CREATE INDEX ON extractions (slow, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON extractions (id) WHERE status IN ('partial', 'unreadable');

CREATE TABLE search_files (
  item_id uuid,
  hash sha256 REFERENCES extractions ON DELETE CASCADE,
  -- It is the item's own text or HTML, and no attachment.
  is_text boolean NOT NULL,
  PRIMARY KEY (item_id, hash)
);
CREATE INDEX ON search_files (hash);

CREATE TABLE search_passages (
  hash sha256 REFERENCES extractions ON DELETE CASCADE,
  number integer,
  words tsvector NOT NULL,
  wording text COLLATE "C" NOT NULL,
  text text NOT NULL,
  PRIMARY KEY (hash, number)
);
CREATE INDEX ON search_passages USING gin (words) WITH (gin_pending_list_limit = 2048);

DO $$
BEGIN
  ALTER TABLE search_items ALTER words SET COMPRESSION lz4, ALTER wording SET COMPRESSION lz4;
  ALTER TABLE search_passages ALTER words SET COMPRESSION lz4, ALTER wording SET COMPRESSION lz4,
    ALTER text SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(LISTS);
  await knex.raw(INDEXES);
}

export { down } from './001-initial.ts';
