import { Type, type Static } from 'typebox';
import { normalAddress } from './address.ts';
import type { JsonObject } from './json.ts';
import { Moment, parseMoment } from './time.ts';
import { Refusal } from './problem.ts';
import { Address, AnyObject, StringMatching, Nullable, Options, ROLE_PATTERN, Strict } from './schema.ts';

export const Delegation = Strict({ to: Address, from: Type.Optional(Moment), until: Type.Optional(Moment) });

export const UserSchema = Options({
  name: Type.String({ maxLength: 200 }),
  roles: Type.Array(StringMatching('a role name of letters, digits, ".", "-" and "_"', ROLE_PATTERN, 100)),
  manager: Nullable(Address),
  aliases: Type.Array(Address, { description: 'Other addresses of the same person.' }),
  delegate: Nullable(Delegation),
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

function delegationOf(email: string, { to, from, until }: NonNullable<User['delegate']>): User['delegate'] {
  const start = from === undefined ? from : parseMoment('delegate.from', from).toISOString();
  const end = until === undefined ? until : parseMoment('delegate.until', until, 'end').toISOString();
  if (normalAddress(to) === email) throw new Refusal('bad_request', 'Nobody can be their own delegate.');
  if (start && end && end <= start) throw new Refusal('bad_request', 'delegate.until must come after delegate.from.');
  return { to: normalAddress(to), from: start, until: end };
}

/** A user in normal form, with the defaults filled in. */
export function newUser(email: string, given: Static<typeof UserSchema>): User {
  const { name = '', roles = [], manager, aliases = [], delegate, properties = {}, active = true } = given;
  return {
    email,
    name,
    roles: [...new Set(roles)],
    manager: manager ? normalAddress(manager) : null,
    aliases: [...new Set(aliases.map(normalAddress))].filter((alias) => alias !== email),
    delegate: delegate ? delegationOf(email, delegate) : null,
    properties,
    active,
  };
}

export const SIGN_IN_METHODS = ['password', 'mail', 'oidc'] as const;
export type SignInMethod = (typeof SIGN_IN_METHODS)[number];

/** `server` is a link that the server's own token asked for. Like that token, it cannot be switched off. */
export const SESSION_METHODS = [...SIGN_IN_METHODS, 'server'] as const;
export type SessionMethod = (typeof SESSION_METHODS)[number];

/** In `issuedBy`: whoever holds the server's own token, or can read its data folder. */
export const OPERATOR = 'operator';

/** How someone proved who they are. Where `issuedBy` is not their own address, someone else could have used it too. */
export type Credential =
  | { kind: 'schedule' }
  | { kind: 'token'; id: string; issuedBy: string }
  | { kind: 'session'; id: string; method: SessionMethod; issuedBy: string }
  | { kind: 'setting' }
  | { kind: 'mail' }
  | { kind: 'script'; itemId: string };

/** Someone whose identity is established. They need no account: a verified sender is an actor too. */
export interface Actor {
  readonly email: string;
  readonly aliases: readonly string[];
  readonly roles: readonly string[];
  readonly credential: Credential;
}

export const actorOf = ({ email, aliases, roles }: Omit<Actor, 'credential'>, credential: Credential): Actor => ({
  email,
  aliases,
  roles,
  credential,
});

export const sessionIdOf = ({ credential }: Actor): string | undefined =>
  credential.kind === 'session' ? credential.id : undefined;

/**
 * The `issuedBy` of a credential that the actor makes for this account. A credential for one's own account inherits the
 * issuer of the one in use, so that someone who was handed a token cannot hide that by making another.
 */
export function issuerFor(email: string, actor: Actor): string {
  if (actor.email !== email) return actor.email;
  return 'issuedBy' in actor.credential ? actor.credential.issuedBy : OPERATOR;
}

/** The users, as the engine looks them up. */
export interface Directory {
  /** Finds a user by main address or alias, given in normal form. */
  user(address: string): User | null;
  /** The main addresses of the active users who hold a role, sorted. */
  members(role: string): string[];
}

export const addressesOf = ({ email, aliases }: Pick<Actor, 'email' | 'aliases'>): string[] => [email, ...aliases];
