import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import compression from 'compression';
import express, { Router } from 'express';
import { packagePath } from '../runtime/package.ts';

/**
 * The page may load nothing from other sites, and run only our own scripts. The nonce allows the code editor's inline
 * styles.
 */
const policy = (nonce: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data: blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "frame-src 'self'",
    "worker-src 'self'",
    "base-uri 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');

/** Serves the web console. Any path outside the API is one of its pages. */
export function consoleRouter({ url, basePath }: { url: string; basePath: string }): Router {
  const folder = (path: string) => packagePath(`dist/web/${path}`);
  return Router()
    .use((request, response, next) => {
      if (/^\/api(\/|$)/i.test(request.path)) return next('router');
      response.set({ 'x-content-type-options': 'nosniff', 'referrer-policy': 'same-origin' });
      if (url.startsWith('https:')) response.set('strict-transport-security', 'max-age=31536000');
      next();
    })
    .use(compression())
    .use('/assets', express.static(folder('assets'), { immutable: true, maxAge: '1y' }), (_request, _response, next) =>
      next('router'),
    )
    .get(['/icon.svg', '/licenses.md'], express.static(folder('.')))
    .get('/{*page}', async (_request, response) => {
      const nonce = randomBytes(16).toString('base64');
      const page = await readFile(folder('index.html'), 'utf8');
      response
        .set({ 'content-security-policy': policy(nonce), 'cache-control': 'no-store' })
        .send(page.replace('<base href="/"', () => `<base href="${basePath}/"`).replace('"NONCE"', `"${nonce}"`));
    });
}
