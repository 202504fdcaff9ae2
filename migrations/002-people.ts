import type { Knex } from 'knex';

// What signs a person in is kept apart from their document, which is replaced whole and goes into the audit trail.
const SCHEMA = `
CREATE TABLE passwords (
  email text COLLATE "C" PRIMARY KEY REFERENCES users,
  hash text NOT NULL,
  issued_by text NOT NULL
);

-- Who each person was at the OpenID provider when they first signed in through it.
CREATE TABLE identities (
  email text COLLATE "C" PRIMARY KEY REFERENCES users,
  issuer text NOT NULL,
  subject text NOT NULL,
  UNIQUE (issuer, subject)
);

CREATE TABLE sign_in_links (
  hash sha256 PRIMARY KEY,
  email text COLLATE "C" NOT NULL REFERENCES users,
  next text NOT NULL,
  issued_by text NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON sign_in_links (email);

-- A row stays for a while after its session, to show which networks a person signs in from.
CREATE TABLE sessions (
  id uuid PRIMARY KEY,
  hash sha256 NOT NULL UNIQUE,
  email text COLLATE "C" NOT NULL REFERENCES users,
  method text NOT NULL,
  issued_by text NOT NULL,
  network text NOT NULL,
  created_at timestamptz NOT NULL,
  expires_at timestamptz NOT NULL,
  ended boolean NOT NULL DEFAULT false
);
CREATE INDEX ON sessions (email);

-- Attempts to sign in. An empty email or network stands for all of them.
CREATE TABLE throttles (
  email text,
  network text,
  name text,
  count integer NOT NULL,
  ends_at timestamptz NOT NULL,
  PRIMARY KEY (email, network, name)
);
`;

export async function up(knex: Knex): Promise<void> {
  await knex.raw(SCHEMA);
}

export { down } from './001-initial.ts';
