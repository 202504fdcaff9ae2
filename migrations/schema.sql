-- The schema after all migrations, sorted by name. It is for reading, and is never run.
-- Written by "node scripts/write-schema-dump.js". Run that again after adding a migration, or to settle a conflict.

CREATE DOMAIN sha256 AS text COLLATE "C";

CREATE TABLE audit (
  seq bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  at timestamptz NOT NULL,
  chain uuid NOT NULL,
  item_id uuid,
  "position" integer NOT NULL,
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
  PRIMARY KEY (seq),
  UNIQUE (chain, "position")
);
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON audit FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();
CREATE TRIGGER erasure_only BEFORE UPDATE ON audit FOR EACH ROW EXECUTE FUNCTION allow_only_erasure();

CREATE TABLE audit_blocks (
  block bigint NOT NULL,
  first_at timestamptz,
  last_at timestamptz,
  first_item uuid,
  last_item uuid,
  marks text[] COLLATE "C" NOT NULL,
  PRIMARY KEY (block)
);
CREATE INDEX audit_blocks_marks_idx ON audit_blocks USING gin (marks) WITH (fastupdate=off);

CREATE TABLE bodies (
  hash sha256 NOT NULL,
  bytes bytea,
  large_id uuid,
  large_size integer,
  PRIMARY KEY (hash),
  FOREIGN KEY (large_id) REFERENCES large_bodies(id)
);
CREATE UNIQUE INDEX bodies_large_id_idx ON bodies (large_id) WHERE large_id IS NOT NULL;
CREATE TRIGGER with_pieces AFTER DELETE ON bodies FOR EACH ROW WHEN (old.large_id IS NOT NULL) EXECUTE FUNCTION drop_pieces();

CREATE TABLE body_pieces (
  large_id uuid NOT NULL,
  start integer NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (large_id, start),
  FOREIGN KEY (large_id) REFERENCES large_bodies(id) ON DELETE CASCADE
);

CREATE TABLE bounces (
  id uuid NOT NULL,
  outbox_id uuid NOT NULL,
  failures json NOT NULL,
  at timestamptz NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE checkpoints (
  number bigint NOT NULL,
  at timestamptz NOT NULL,
  after_seq bigint NOT NULL,
  through_seq bigint NOT NULL,
  entries integer NOT NULL,
  root sha256 NOT NULL,
  previous sha256,
  signature text NOT NULL,
  leaves text NOT NULL,
  PRIMARY KEY (number)
);
CREATE INDEX checkpoints_through_seq_idx ON checkpoints (through_seq);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON checkpoints FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();

CREATE TABLE configurations (
  kind text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  doc json NOT NULL,
  former json NOT NULL DEFAULT '[]'::json,
  PRIMARY KEY (kind, name)
);

CREATE TABLE erasures (
  item_id uuid NOT NULL,
  "position" integer NOT NULL,
  PRIMARY KEY (item_id)
);

CREATE TABLE extractions (
  id sha256 NOT NULL,
  status text NOT NULL DEFAULT 'pending'::text,
  reason text,
  slow boolean NOT NULL DEFAULT false,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz,
  PRIMARY KEY (id),
  FOREIGN KEY (id) REFERENCES bodies(hash) ON DELETE CASCADE
);
CREATE INDEX extractions_id_idx ON extractions (id) WHERE status = ANY (ARRAY['partial'::text, 'unreadable'::text]);
CREATE INDEX extractions_slow_due_at_idx ON extractions (slow, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE family_events (
  id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  item_id uuid NOT NULL,
  event json NOT NULL,
  due_at timestamptz NOT NULL,
  claim uuid,
  leased_until timestamptz,
  PRIMARY KEY (id)
);
CREATE INDEX family_events_due_at_idx ON family_events (due_at);
CREATE INDEX family_events_item_id_id_idx ON family_events (item_id, id);

CREATE TABLE folders (
  name text COLLATE "C" NOT NULL,
  workflow text COLLATE "C",
  doc json NOT NULL,
  PRIMARY KEY (name)
);

CREATE TABLE idempotency (
  email text NOT NULL,
  key text NOT NULL,
  fingerprint sha256 NOT NULL,
  response json NOT NULL,
  created_at timestamptz NOT NULL,
  item_ids uuid[],
  outbox_id uuid,
  PRIMARY KEY (email, key)
);
CREATE INDEX idempotency_created_at_idx ON idempotency (created_at);
CREATE INDEX idempotency_outbox_id_idx ON idempotency (outbox_id) WHERE outbox_id IS NOT NULL;

CREATE TABLE identities (
  email text COLLATE "C" NOT NULL,
  issuer text NOT NULL,
  subject text NOT NULL,
  PRIMARY KEY (email),
  FOREIGN KEY (email) REFERENCES users(email),
  UNIQUE (issuer, subject)
);

CREATE TABLE imports (
  key sha256 NOT NULL,
  item_id uuid NOT NULL,
  fields_hash sha256,
  PRIMARY KEY (key)
);

CREATE TABLE inbox (
  id uuid NOT NULL,
  folder text COLLATE "C" NOT NULL,
  fingerprint sha256 NOT NULL,
  raw_hash sha256,
  envelope json NOT NULL,
  received_at timestamptz NOT NULL,
  tries integer NOT NULL DEFAULT 0,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz,
  slow boolean NOT NULL DEFAULT false,
  PRIMARY KEY (id),
  UNIQUE (folder, fingerprint),
  FOREIGN KEY (raw_hash) REFERENCES bodies(hash)
);
CREATE INDEX inbox_due_at_idx ON inbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX inbox_folder_received_at_idx ON inbox (folder, received_at) WHERE due_at IS NOT NULL;
CREATE INDEX inbox_raw_hash_idx ON inbox (raw_hash);

CREATE TABLE incidents (
  id uuid NOT NULL,
  kind text NOT NULL,
  cause text NOT NULL,
  item_id uuid,
  folder text COLLATE "C",
  detail text NOT NULL,
  remedy json NOT NULL,
  status text NOT NULL DEFAULT 'open'::text,
  count integer NOT NULL DEFAULT 1,
  at timestamptz NOT NULL,
  alerted boolean NOT NULL DEFAULT false,
  leased_until timestamptz,
  seen_closed_at timestamptz,
  PRIMARY KEY (id)
);
CREATE UNIQUE INDEX incidents_cause_idx ON incidents (cause) WHERE status = ANY (ARRAY['open'::text, 'running'::text]);
CREATE INDEX incidents_expr_idx ON incidents ((remedy ->> 'inboxId'::text));
CREATE INDEX incidents_id_idx ON incidents (id) WHERE NOT alerted;
CREATE INDEX incidents_item_id_idx ON incidents (item_id);
CREATE INDEX incidents_leased_until_idx ON incidents (leased_until) WHERE status = 'running'::text;

CREATE TABLE item_bodies (
  item_id uuid NOT NULL,
  hash sha256 NOT NULL,
  PRIMARY KEY (item_id, hash),
  FOREIGN KEY (hash) REFERENCES bodies(hash)
);
CREATE INDEX item_bodies_hash_idx ON item_bodies (hash);

CREATE TABLE item_keys (
  key sha256 NOT NULL,
  item_id uuid NOT NULL,
  PRIMARY KEY (key, item_id)
);
CREATE INDEX item_keys_item_id_idx ON item_keys (item_id);

CREATE TABLE item_lists (
  list text COLLATE "C" NOT NULL,
  item_id uuid NOT NULL,
  PRIMARY KEY (list, item_id)
);

CREATE TABLE items (
  id uuid NOT NULL,
  folder text COLLATE "C" NOT NULL,
  state text COLLATE "C",
  open boolean NOT NULL,
  deleted boolean NOT NULL,
  created_at timestamptz NOT NULL,
  audience text[] NOT NULL,
  text_hash sha256,
  audit_length integer NOT NULL,
  audit_hash sha256 NOT NULL,
  doc json NOT NULL,
  lists text[] NOT NULL DEFAULT '{}'::text[],
  state_since timestamptz,
  PRIMARY KEY (id)
);
CREATE INDEX items_folder_id_idx ON items (folder, id);
CREATE INDEX items_folder_id_idx1 ON items (folder, id) WHERE state IS NULL AND NOT deleted;
CREATE INDEX items_folder_state_open_id_idx ON items (folder, state, open, id) WHERE state IS NOT NULL AND NOT deleted;
CREATE TRIGGER list_new AFTER INSERT ON items REFERENCING NEW TABLE AS new_items FOR EACH STATEMENT EXECUTE FUNCTION list_new_items();
CREATE TRIGGER relist AFTER UPDATE ON items FOR EACH ROW WHEN (old.lists <> new.lists) EXECUTE FUNCTION relist_item();

CREATE TABLE key_turns (
  key sha256 NOT NULL,
  turn integer NOT NULL,
  item_id uuid NOT NULL,
  PRIMARY KEY (key, turn)
);
CREATE INDEX key_turns_item_id_idx ON key_turns (item_id);

CREATE TABLE large_bodies (
  id uuid NOT NULL,
  begun_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (id)
);

CREATE TABLE legal_holds (
  item_id uuid NOT NULL,
  reason text NOT NULL,
  placed_by text NOT NULL,
  placed_at timestamptz NOT NULL,
  PRIMARY KEY (item_id)
);

CREATE TABLE lists (
  name text COLLATE "C" NOT NULL,
  version integer NOT NULL,
  changed_by text NOT NULL,
  changed_at timestamptz NOT NULL,
  summary json NOT NULL,
  content json,
  PRIMARY KEY (name, version)
);

CREATE TABLE mail_events (
  seq bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
  at timestamptz NOT NULL,
  outbox_id uuid NOT NULL,
  status text NOT NULL,
  PRIMARY KEY (seq)
);

CREATE TABLE messages (
  id uuid NOT NULL,
  item_id uuid NOT NULL,
  message_id text,
  participants text[] NOT NULL,
  doc json NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX messages_item_id_idx ON messages (item_id);
CREATE INDEX messages_message_id_idx ON messages USING hash (message_id);

CREATE TABLE nodes (
  id uuid NOT NULL,
  name text NOT NULL,
  version text NOT NULL,
  duties text[] NOT NULL,
  started_at timestamptz NOT NULL,
  seen_at timestamptz NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE outbox (
  id uuid NOT NULL,
  item_id uuid,
  folder text COLLATE "C",
  sender text NOT NULL,
  queued_by text,
  status text NOT NULL DEFAULT 'queued'::text,
  responds_to text,
  letter json NOT NULL,
  attempts jsonb NOT NULL DEFAULT '[]'::jsonb,
  cycle_start integer NOT NULL DEFAULT 0,
  created_at timestamptz NOT NULL,
  tried_at timestamptz,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz,
  lane text COLLATE "C" NOT NULL DEFAULT 'notice'::text,
  set_id uuid,
  transport text,
  send_at timestamptz,
  wanted text,
  fresh_start integer NOT NULL DEFAULT 0,
  extras jsonb,
  digest_id uuid,
  erased boolean NOT NULL DEFAULT false,
  PRIMARY KEY (id)
);
CREATE INDEX outbox_digest_id_idx ON outbox (digest_id) WHERE digest_id IS NOT NULL;
CREATE INDEX outbox_expr_idx ON outbox (((letter -> 'to'::text) ->> 0)) WHERE lane = 'digest'::text AND due_at IS NOT NULL;
CREATE INDEX outbox_item_id_idx ON outbox (item_id);
CREATE INDEX outbox_lane_due_at_idx ON outbox (lane, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_queued_by_id_idx ON outbox (queued_by, id) WHERE queued_by IS NOT NULL;
CREATE INDEX outbox_responds_to_tried_at_idx ON outbox (responds_to, tried_at) WHERE responds_to IS NOT NULL AND tried_at IS NOT NULL;
CREATE INDEX outbox_set_id_id_idx ON outbox (set_id, id) WHERE set_id IS NOT NULL;
CREATE INDEX outbox_status_id_idx ON outbox (status, id) WHERE status <> 'sent'::text;
CREATE TRIGGER observed AFTER UPDATE OF status ON outbox FOR EACH ROW WHEN ((new.status = ANY (ARRAY['sent'::text, 'failed'::text])) AND new.status <> old.status AND ((new.letter ->> 'kind'::text) <> ALL (ARRAY['webhook'::text, 'call'::text, 'alert'::text]))) EXECUTE FUNCTION note_mail_event();
CREATE TRIGGER with_notices AFTER UPDATE OF status ON outbox FOR EACH ROW WHEN ((new.extras -> 'isDigest'::text) IS NOT NULL AND new.status <> old.status) EXECUTE FUNCTION follow_digest();

CREATE TABLE passwords (
  email text COLLATE "C" NOT NULL,
  hash text NOT NULL,
  issued_by text NOT NULL,
  PRIMARY KEY (email),
  FOREIGN KEY (email) REFERENCES users(email)
);

CREATE TABLE readings (
  hash sha256 NOT NULL,
  kind text NOT NULL,
  value json,
  PRIMARY KEY (hash, kind),
  FOREIGN KEY (hash) REFERENCES bodies(hash) ON DELETE CASCADE
);

CREATE TABLE refresh_tokens (
  first_hash sha256 NOT NULL,
  sealed text,
  leased_until timestamptz,
  PRIMARY KEY (first_hash)
);

CREATE TABLE retention (
  folder text COLLATE "C" NOT NULL,
  days integer NOT NULL,
  include_open boolean NOT NULL,
  PRIMARY KEY (folder),
  CHECK (days > 0),
  FOREIGN KEY (folder) REFERENCES folders(name)
);

CREATE TABLE returned_mail (
  inbox_id uuid NOT NULL,
  outbox_id uuid NOT NULL,
  PRIMARY KEY (inbox_id, outbox_id),
  FOREIGN KEY (inbox_id) REFERENCES inbox(id) ON DELETE CASCADE
);
CREATE INDEX returned_mail_outbox_id_idx ON returned_mail (outbox_id);

CREATE TABLE schedules (
  id sha256 NOT NULL,
  folder text COLLATE "C" NOT NULL,
  doc json NOT NULL,
  set_by text NOT NULL,
  due_at timestamptz,
  claim uuid,
  leased_until timestamptz,
  PRIMARY KEY (id)
);

CREATE TABLE scripts (
  name text COLLATE "C" NOT NULL,
  version integer NOT NULL,
  source text NOT NULL,
  published_by text NOT NULL,
  published_at timestamptz NOT NULL,
  PRIMARY KEY (name, version)
);

CREATE TABLE search_files (
  item_id uuid NOT NULL,
  hash sha256 NOT NULL,
  is_text boolean NOT NULL,
  PRIMARY KEY (item_id, hash),
  FOREIGN KEY (hash) REFERENCES extractions(id) ON DELETE CASCADE
);
CREATE INDEX search_files_hash_idx ON search_files (hash);

CREATE TABLE search_items (
  item_id uuid NOT NULL,
  "position" integer NOT NULL,
  words tsvector NOT NULL,
  wording text COLLATE "C" NOT NULL,
  measures jsonb NOT NULL,
  PRIMARY KEY (item_id)
);
CREATE INDEX search_items_words_idx ON search_items USING gin (words) WITH (gin_pending_list_limit='2048');

CREATE TABLE search_passages (
  hash sha256 NOT NULL,
  number integer NOT NULL,
  words tsvector NOT NULL,
  wording text COLLATE "C" NOT NULL,
  text text NOT NULL,
  PRIMARY KEY (hash, number),
  FOREIGN KEY (hash) REFERENCES extractions(id) ON DELETE CASCADE
);
CREATE INDEX search_passages_words_idx ON search_passages USING gin (words) WITH (gin_pending_list_limit='2048');

CREATE TABLE search_progress (
  only_row boolean NOT NULL DEFAULT true,
  seq bigint NOT NULL DEFAULT 0,
  reindex_after uuid,
  reindexed integer NOT NULL DEFAULT 0,
  reindex_total integer NOT NULL DEFAULT 0,
  PRIMARY KEY (only_row),
  CHECK (only_row)
);

CREATE TABLE sessions (
  id uuid NOT NULL,
  hash sha256 NOT NULL,
  email text COLLATE "C" NOT NULL,
  method text NOT NULL,
  issued_by text NOT NULL,
  network text NOT NULL,
  created_at timestamptz NOT NULL,
  expires_at timestamptz NOT NULL,
  ended boolean NOT NULL DEFAULT false,
  PRIMARY KEY (id),
  FOREIGN KEY (email) REFERENCES users(email),
  UNIQUE (hash)
);
CREATE INDEX sessions_email_idx ON sessions (email);

CREATE TABLE sign_in_links (
  hash sha256 NOT NULL,
  email text COLLATE "C" NOT NULL,
  next text NOT NULL,
  issued_by text NOT NULL,
  expires_at timestamptz NOT NULL,
  PRIMARY KEY (hash),
  FOREIGN KEY (email) REFERENCES users(email)
);
CREATE INDEX sign_in_links_email_idx ON sign_in_links (email);

CREATE TABLE signature_lines (
  person text NOT NULL,
  item_id uuid NOT NULL,
  line text NOT NULL,
  is_condition boolean NOT NULL,
  at timestamptz NOT NULL
);
CREATE INDEX signature_lines_by_item ON signature_lines (item_id);
CREATE INDEX signature_lines_by_person ON signature_lines (person, at);

CREATE TABLE site (
  only_row boolean NOT NULL DEFAULT true,
  secret_fingerprint sha256,
  settings json,
  audit_length integer NOT NULL DEFAULT 0,
  audit_hash sha256,
  alerted_at timestamptz,
  PRIMARY KEY (only_row),
  CHECK (only_row)
);

CREATE TABLE source_leftovers (
  source text COLLATE "C" NOT NULL,
  uid bigint NOT NULL,
  reason text NOT NULL,
  PRIMARY KEY (source, uid),
  FOREIGN KEY (source) REFERENCES sources(name) ON DELETE CASCADE
);

CREATE TABLE source_messages (
  source text COLLATE "C" NOT NULL,
  fingerprint sha256 NOT NULL,
  PRIMARY KEY (source, fingerprint),
  FOREIGN KEY (source) REFERENCES sources(name) ON DELETE CASCADE
);

CREATE TABLE sources (
  name text COLLATE "C" NOT NULL,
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
  error_at timestamptz,
  PRIMARY KEY (name)
);
CREATE INDEX sources_name_idx ON sources (name) WHERE asked > answered;

CREATE TABLE subscriptions (
  endpoint text COLLATE "C" NOT NULL,
  audit_seq bigint NOT NULL,
  mail_seq bigint NOT NULL,
  PRIMARY KEY (endpoint)
);

CREATE TABLE suppressions (
  address text COLLATE "C" NOT NULL,
  reason text NOT NULL,
  added_by text,
  at timestamptz NOT NULL,
  PRIMARY KEY (address)
);

CREATE TABLE sweep (
  only_row boolean NOT NULL DEFAULT true,
  after sha256 NOT NULL DEFAULT ''::text,
  due_at timestamptz NOT NULL DEFAULT '-infinity'::timestamptz,
  PRIMARY KEY (only_row),
  CHECK (only_row)
);

CREATE TABLE throttles (
  email text NOT NULL,
  network text NOT NULL,
  name text NOT NULL,
  count integer NOT NULL,
  ends_at timestamptz NOT NULL,
  PRIMARY KEY (email, network, name)
);

CREATE TABLE timers (
  id uuid NOT NULL,
  folder text COLLATE "C" NOT NULL,
  due_at timestamptz NOT NULL,
  claim uuid,
  leased_until timestamptz,
  PRIMARY KEY (id)
);
CREATE INDEX timers_due_at_idx ON timers (due_at);

CREATE TABLE tokens (
  id uuid NOT NULL,
  hash sha256 NOT NULL,
  email text COLLATE "C" NOT NULL,
  name text NOT NULL,
  issued_by text NOT NULL,
  created_at timestamptz NOT NULL,
  expires_at timestamptz,
  revoked_at timestamptz,
  PRIMARY KEY (id),
  FOREIGN KEY (email) REFERENCES users(email),
  UNIQUE (hash)
);
CREATE INDEX tokens_email_idx ON tokens (email);

CREATE TABLE user_addresses (
  address text NOT NULL,
  email text COLLATE "C" NOT NULL,
  PRIMARY KEY (address),
  FOREIGN KEY (email) REFERENCES users(email)
);
CREATE INDEX user_addresses_email_idx ON user_addresses (email);

CREATE TABLE users (
  email text COLLATE "C" NOT NULL,
  active boolean NOT NULL,
  roles text[] NOT NULL,
  doc json NOT NULL,
  PRIMARY KEY (email)
);
CREATE INDEX users_expr_idx ON users (((doc -> 'delegate'::text) ->> 'to'::text));
CREATE INDEX users_roles_idx ON users USING gin (roles);

CREATE TABLE watched_files (
  watch text COLLATE "C" NOT NULL,
  key sha256 NOT NULL,
  stamp text NOT NULL,
  seen_at timestamptz NOT NULL,
  done boolean NOT NULL,
  refusal text,
  refused_under sha256,
  PRIMARY KEY (watch, key),
  FOREIGN KEY (watch) REFERENCES watches(id) ON DELETE CASCADE
);

CREATE TABLE watches (
  id text COLLATE "C" NOT NULL,
  due_at timestamptz NOT NULL,
  claim uuid,
  leased_until timestamptz,
  wanted boolean NOT NULL DEFAULT false,
  last_run json,
  PRIMARY KEY (id)
);

CREATE TABLE workflows (
  name text COLLATE "C" NOT NULL,
  version integer NOT NULL,
  source json NOT NULL,
  uses json NOT NULL,
  published_by text NOT NULL,
  published_at timestamptz NOT NULL,
  PRIMARY KEY (name, version)
);

CREATE OR REPLACE FUNCTION public.allow_only_erasure()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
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
END $function$;

CREATE OR REPLACE FUNCTION public.body_bytes(body bodies)
 RETURNS bytea
 LANGUAGE sql
 STABLE
RETURN COALESCE((body).bytes, joined_pieces((body).large_id));

CREATE OR REPLACE FUNCTION public.body_size(body bodies)
 RETURNS integer
 LANGUAGE sql
 IMMUTABLE
RETURN COALESCE(octet_length((body).bytes), (body).large_size);

CREATE OR REPLACE FUNCTION public.drop_pieces()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  DELETE FROM large_bodies WHERE id = OLD.large_id;
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION public.follow_digest()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  UPDATE outbox SET status = NEW.status WHERE digest_id = NEW.id AND json_array_length(letter->'to') > 0;
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION public.joined_pieces(id uuid)
 RETURNS bytea
 LANGUAGE sql
 STABLE
RETURN (SELECT string_agg(body_pieces.bytes, '\x'::bytea ORDER BY body_pieces.start) AS string_agg FROM body_pieces WHERE (body_pieces.large_id = joined_pieces.id));

CREATE OR REPLACE FUNCTION public.list_new_items()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  INSERT INTO item_lists SELECT unnest(lists), id FROM new_items;
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION public.note_mail_event()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
DECLARE
  -- A notice in a digest has no attempts of its own.
  made jsonb := CASE WHEN NEW.digest_id IS NULL THEN NEW.attempts
    ELSE (SELECT attempts FROM outbox WHERE id = NEW.digest_id) END;
BEGIN
  INSERT INTO mail_events (at, outbox_id, status)
  VALUES (coalesce((made->-1->>'at')::timestamptz, NEW.created_at), NEW.id, NEW.status);
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION public.recipients_of(letter json)
 RETURNS SETOF text
 LANGUAGE sql
 IMMUTABLE ROWS 1
AS $function$
  SELECT json_array_elements_text(value) FROM json_each(letter) WHERE key IN ('to', 'cc', 'bcc')
$function$;

CREATE OR REPLACE FUNCTION public.refuse_audit_change()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  RAISE EXCEPTION 'the audit trail is append-only';
END $function$;

CREATE OR REPLACE FUNCTION public.relist_item()
 RETURNS trigger
 LANGUAGE plpgsql
AS $function$
BEGIN
  DELETE FROM item_lists
  WHERE item_id = NEW.id AND list = ANY (ARRAY(SELECT unnest(OLD.lists) EXCEPT SELECT unnest(NEW.lists)));
  INSERT INTO item_lists SELECT list, NEW.id FROM (SELECT unnest(NEW.lists) EXCEPT SELECT unnest(OLD.lists)) l(list);
  RETURN NULL;
END $function$;

CREATE OR REPLACE FUNCTION public.require_claims(held bigint, wanted integer)
 RETURNS void
 LANGUAGE plpgsql
AS $function$
BEGIN
  IF held <> wanted THEN
    RAISE EXCEPTION 'a claim was lost' USING ERRCODE = 'serialization_failure';
  END IF;
END $function$;

CREATE OR REPLACE FUNCTION public.sweep_bodies(hashes text[])
 RETURNS void
 LANGUAGE plpgsql
AS $function$
DECLARE
  candidate sha256;
BEGIN
  FOREACH candidate IN ARRAY hashes LOOP
    BEGIN
      DELETE FROM bodies WHERE hash = candidate;
    EXCEPTION WHEN foreign_key_violation THEN NULL;
    END;
  END LOOP;
END $function$;
