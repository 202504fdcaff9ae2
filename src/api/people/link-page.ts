import { createHash } from 'node:crypto';
import type { Reply } from '../route.ts';

const STYLE =
  ':root{color-scheme:light dark}body{font:1.1rem/1.5 system-ui,sans-serif;max-width:28rem;margin:20vh auto;' +
  'padding:0 1rem;overflow-wrap:anywhere}button{font:inherit;padding:.5rem 1.5rem}';

const HEADERS = {
  'content-security-policy':
    `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; ` +
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
  // The address holds the secret. With "no-referrer", the form would be posted with "Origin: null".
  'referrer-policy': 'strict-origin',
};

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const page = (status: number, title: string, content: string): Reply => ({
  status,
  headers: HEADERS,
  html: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
<main><h1>${title}</h1>${content}</main>
</html>`,
});

/** With no action, the form posts to the page's own address. */
export const confirmationPage = (email: string): Reply =>
  page(
    200,
    'Sign in to Buckslip',
    `<p>Go on only if <b>${escaped(email)}</b> is your address.</p><form method="post"><button>Sign in</button></form>`,
  );

export const lapsedPage = (): Reply =>
  page(401, 'This link no longer works', '<p>It has been used, or it is too old. Ask for a new one.</p>');
