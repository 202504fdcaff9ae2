import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { parseCookie, stringifySetCookie } from 'cookie';
import { Refusal } from '../../model/problem.ts';
import { sha256 } from '../../runtime/crypto.ts';

export const CSRF_HEADER = 'X-CSRF-Token';

type Cookie = 'session' | 'oidc';

const isHttps = (url: string) => /^https:/i.test(url);

/** With the prefix, a neighbouring subdomain cannot plant the cookie. */
export const cookieName = (url: string, cookie: Cookie): string => `${isHttps(url) ? '__Host-' : ''}buckslip-${cookie}`;

export const readCookie = (url: string, cookie: Cookie, headers: IncomingHttpHeaders): string | undefined =>
  parseCookie(headers.cookie ?? '')[cookieName(url, cookie)];

/** Lax, because people arrive by links in mail and by the provider's redirect. */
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

/** Pages may read it, and it does not give away the cookie. */
export const csrfTokenOf = (sessionSecret: string): string => sha256(`csrf ${sessionSecret}`);

export function requireCsrfToken(sessionSecret: string, headers: IncomingHttpHeaders): void {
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
