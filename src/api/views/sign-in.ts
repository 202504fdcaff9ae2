import { createHash } from 'node:crypto';
import { Type } from 'typebox';
import type { AdminParts } from '../../administration/administer.ts';
import { SESSION_METHODS } from '../../model/user.ts';
import { openSession, type SignInProof, type SignInSettings } from '../../people/sessions.ts';
import { networkOf } from '../../people/throttle.ts';
import type { StoredSession } from '../../store/credentials.ts';
import { CSRF_HEADER, csrfTokenOf, setCookie } from '../authentication.ts';
import type { HttpReply, PublicRouteCall } from '../route.ts';

const Text = Type.String();

export const SessionView = Type.Object({
  id: Text,
  email: Text,
  method: Type.Enum(SESSION_METHODS),
  issuedBy: Type.String({ description: 'Who made the credential that it came from.' }),
  network: Text,
  createdAt: Text,
  expiresAt: Text,
});

export const OwnSessionView = Type.Object({
  ...SessionView.properties,
  csrfToken: Type.String({ description: `Send it as ${CSRF_HEADER} with every request but a GET.` }),
});

export const ownSessionView = ({ session, secret }: { session: StoredSession; secret: string }) => ({
  ...session,
  csrfToken: csrfTokenOf(secret),
});

export async function startSession(
  parts: AdminParts & { url: string; signIn: SignInSettings },
  { ip }: PublicRouteCall,
  proof: SignInProof,
) {
  const lifeMs = parts.signIn.sessionMs;
  const opened = await openSession(parts, proof, { network: networkOf(ip()), lifeMs });
  return { cookie: setCookie(parts.url, 'session', opened.secret, lifeMs), view: ownSessionView(opened) };
}

/** These pages need no script and no built file, so they repeat the few colours of the console that they use. */
const STYLE = `
:root{color-scheme:light dark;--accent:light-dark(#0f6b5c,#4cc7ad)}
body{display:grid;place-content:start center;grid-template-columns:minmax(0,380px);gap:24px;margin:0;padding:16vh 16px 0;
  background:light-dark(#f5f6f4,#0e1110);color:light-dark(#1a211f,#e8ecea);font:.875rem/1.5 Inter,system-ui,sans-serif;
  overflow-wrap:anywhere}
header{display:flex;align-items:center;justify-content:center;gap:9px;font-size:1.0625rem;font-weight:650}
main{padding:28px;border:1px solid light-dark(#e4e7e4,#2a302e);border-radius:11px;background:light-dark(#fff,#191d1c)}
h1{margin:0;font-size:1.375rem;font-weight:620;line-height:1.3;letter-spacing:-.02em}
p{margin:6px 0 20px;color:light-dark(#56615d,#a0aba7)}
b{color:light-dark(#1a211f,#e8ecea);font-weight:600}
a,button{display:block;box-sizing:border-box;width:100%;padding:10px;border:0;border-radius:7px;background:var(--accent);
  color:light-dark(#fff,#07201b);font:inherit;font-weight:530;text-align:center;text-decoration:none;cursor:pointer}
:focus-visible{outline:2px solid var(--accent);outline-offset:2px}`;

const PAGE_HEADERS = {
  'content-security-policy':
    `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; ` +
    "img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
  // The address holds the secret. With "no-referrer", the form would be posted with "Origin: null".
  'referrer-policy': 'strict-origin',
};

type Site = { basePath: string };

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const page = ({ basePath }: Site, status: number, title: string, content: string): HttpReply => ({
  status,
  headers: PAGE_HEADERS,
  html: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="${escaped(basePath)}/icon.svg">
<style>${STYLE}</style>
<header><img src="${escaped(basePath)}/icon.svg" alt="" width="26" height="26">Buckslip</header>
<main><h1>${title}</h1>${content}</main>
</html>`,
});

/** With no action, the form posts to the page's own address. */
export function confirmationPage(site: Site, email: string, isByMail: boolean): HttpReply {
  const who = `<b>${escaped(email)}</b>`;
  const words = isByMail
    ? `Go on only if ${who} is your address.`
    : `This link signs you in as the administrator, ${who}.`;
  return page(site, 200, 'Sign in to Buckslip', `<p>${words}</p><form method="post"><button>Sign in</button></form>`);
}

const errorPage = (site: Site, status: number, title: string, words: string): HttpReply =>
  page(site, status, title, `<p>${escaped(words)}</p><a href="${escaped(site.basePath)}/">Go to Buckslip</a>`);

export const expiredLinkPage = (site: Site, isByMail: boolean): HttpReply =>
  errorPage(
    site,
    401,
    'This link no longer works',
    `It has been used, or it is too old. ${isByMail ? 'Ask for a new one.' : '"npx buckslip sign-in" prints a new one.'}`,
  );

export const refusedPage = (site: Site, status: number, reason: string): HttpReply =>
  errorPage(site, status, 'You are not signed in', reason);
