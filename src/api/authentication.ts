import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { parseCookie, stringifySetCookie } from 'cookie';
import { Refusal } from '../model/problem.ts';
import { actorOf, type Actor } from '../model/user.ts';
import { sessionActor, type SignInSettings } from '../people/sessions.ts';
import type { Clock } from '../runtime/clock.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { Registry } from '../sinks/registry.ts';
import { findSession } from '../store/credentials.ts';
import type { Db } from '../store/sql.ts';

export interface AuthenticationParts {
  db: Db;
  clock: Clock;
  registry: Registry;
  /** The public address, with no slash at the end. */
  url: string;
  signIn: SignInSettings;
  /** The server's own token, and the administrator whom it acts as. */
  admin: { email: string; token: string };
}

export const CSRF_HEADER = 'X-CSRF-Token';

type Cookie = 'session' | 'oidc';

const isHttps = (url: string) => /^https:/i.test(url);

/** The `__Host-` prefix stops a neighbouring subdomain from setting this cookie. */
export const cookieName = (url: string, cookie: Cookie): string => `${isHttps(url) ? '__Host-' : ''}buckslip-${cookie}`;

export const readCookie = (url: string, cookie: Cookie, headers: IncomingHttpHeaders): string | undefined =>
  parseCookie(headers.cookie ?? '')[cookieName(url, cookie)];

/** SameSite is Lax and not Strict, because people arrive by links in mail and by the provider's redirect. */
export const setCookie = (url: string, cookie: Cookie, value: string, lifeMs: number): string =>
  stringifySetCookie({
    name: cookieName(url, cookie),
    value,
    path: '/',
    httpOnly: true,
    sameSite: 'lax',
    secure: isHttps(url),
    maxAge: Math.floor(lifeMs / 1000),
  });

export const clearCookie = (url: string, cookie: Cookie): string => setCookie(url, cookie, '', 0);

/** The token is a hash of the session's secret, so that pages may read it without learning the cookie. */
export const csrfTokenOf = (sessionSecret: string): string => sha256(`csrf ${sessionSecret}`);

function requireCsrfToken(sessionSecret: string, headers: IncomingHttpHeaders): void {
  const digest = (text: string) => Buffer.from(sha256(text));
  const given = String(headers[CSRF_HEADER.toLowerCase()]);
  if (timingSafeEqual(digest(given), digest(csrfTokenOf(sessionSecret)))) return;
  throw new Refusal('forbidden', `Send the header ${CSRF_HEADER}, with the csrfToken of GET /api/session.`);
}

/**
 * Before sign-in there is no CSRF token, and any page can post JSON as text/plain. But browsers say where a POST
 * comes from, so a request with neither header is from no browser.
 */
export function requireOwnOrigin(url: string, { origin, 'sec-fetch-site': site }: IncomingHttpHeaders): void {
  if (site ? site === 'same-origin' : origin === undefined || origin === new URL(url).origin) return;
  throw new Refusal('forbidden', `Only pages of ${url} may ask for this. If that is wrong, set BUCKSLIP_URL.`);
}

const HOW_TO = 'Send the header "Authorization: Bearer TOKEN", or sign in.';

/** Sessions are not cached, so that one which ends has ended on every node. */
export async function currentSession({ db, clock, url, signIn }: AuthenticationParts, headers: IncomingHttpHeaders) {
  const secret = readCookie(url, 'session', headers);
  if (!secret) throw new Refusal('unauthorized', HOW_TO);
  const found = await findSession(db, sha256(secret), new Date(clock()));
  if (!found?.user.active || (found.method !== 'server' && !signIn.methods.includes(found.method))) {
    throw new Refusal('unauthorized', 'The session has ended. Sign in again.');
  }
  const { user, ...session } = found;
  return { user, session, secret };
}

export type Identify = (headers: IncomingHttpHeaders, isWrite: boolean) => Promise<Actor>;

/** Gives a function that finds who a request is from: by its Authorization header if it has one, or by its cookie. */
export function createIdentify(parts: AuthenticationParts): Identify {
  const { admin, registry, clock } = parts;
  const adminHash = Buffer.from(sha256(admin.token));

  /** Whoever holds the server's own token is an administrator whatever the directory says, so nobody is locked out. */
  async function operator(): Promise<Actor> {
    const { email, aliases, roles } = (await registry.user(admin.email)) ?? { ...admin, aliases: [], roles: [] };
    return { email, aliases, roles: [...new Set([...roles, 'admin'])], credential: { kind: 'setting' } };
  }

  async function byToken(header: string): Promise<Actor> {
    const secret = /^Bearer +(\S+)$/i.exec(header)?.[1];
    if (!secret) throw new Refusal('unauthorized', HOW_TO);
    const hash = sha256(secret);
    if (timingSafeEqual(Buffer.from(hash), adminHash)) return operator();

    const token = await registry.token(hash);
    if (!token) throw new Refusal('unauthorized', 'The token is unknown, or was revoked.');
    if (token.expiresAt && token.expiresAt.getTime() <= clock())
      throw new Refusal('unauthorized', 'The token has expired.');
    const user = await registry.user(token.email);
    if (!user?.active) throw new Refusal('unauthorized', 'The account is deactivated.');
    return actorOf(user, { kind: 'token', id: token.id, issuedBy: token.issuedBy });
  }

  async function bySession(headers: IncomingHttpHeaders, isWrite: boolean): Promise<Actor> {
    const { user, session, secret } = await currentSession(parts, headers);
    if (isWrite) requireCsrfToken(secret, headers);
    return sessionActor(user, session);
  }

  return (headers, isWrite) => (headers.authorization ? byToken(headers.authorization) : bySession(headers, isWrite));
}

export function requireRole(actor: Actor, roles: readonly string[]): void {
  if (roles.some((role) => actor.roles.includes(role))) return;
  throw new Refusal('forbidden', `This needs the role ${roles.join(' or ')}.`);
}

export function requireServerToken({ credential }: Actor): void {
  if (credential.kind === 'setting') return;
  throw new Refusal('forbidden', 'This needs BUCKSLIP_ADMIN_TOKEN, or the file admin-token in the data folder.');
}

export const TABLE_AUTHORS = ['admin', 'author'];
export const TABLE_READERS = [...TABLE_AUTHORS, 'auditor'];
