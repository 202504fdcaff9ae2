import { Type } from 'typebox';
import type { JsonObject } from './json.ts';
import { Address, AnyObject, Formed, Nullable, Options, ROLE_PATTERN, Strict } from './schema.ts';

const Moment = Type.String({ description: 'An ISO 8601 date, or a date and time. UTC unless it says otherwise.' });

export const UserSchema = Options({
  name: Type.String({ maxLength: 200 }),
  roles: Type.Array(Formed('a role name of letters, digits, ".", "-" and "_"', ROLE_PATTERN, 100)),
  manager: Nullable(Address),
  aliases: Type.Array(Address, { description: 'Other addresses of the same person.' }),
  delegate: Nullable(Strict({ to: Address, from: Type.Optional(Moment), until: Type.Optional(Moment) })),
  properties: AnyObject,
  active: Type.Boolean(),
});

export interface User {
  email: string;
  name: string;
  roles: string[];
  manager: string | null;
  aliases: string[];
  /** From `from` up to `until`, both ISO instants, `to` is asked in this person's place. */
  delegate: { to: string; from?: string; until?: string } | null;
  properties: JsonObject;
  active: boolean;
}

/** How someone proved who they are. */
export type Credential = { kind: 'token'; id: string; issuedBy: string } | { kind: 'setting' } | { kind: 'mail' };

/** Someone whose identity is established. They need no account: a verified sender is an actor too. */
export interface Actor {
  email: string;
  aliases: string[];
  roles: string[];
  credential: Credential;
}

export const actorOf = ({ email, aliases, roles }: User, credential: Credential): Actor => ({
  email,
  aliases,
  roles,
  credential,
});

/** The people, as a decision sees them. */
export interface Directory {
  /** Finds a user by main address or alias, given in normal form. */
  user(address: string): User | null;
  /** The main addresses of the active users who hold a role, sorted. */
  members(role: string): string[];
}
