import { legible } from '../../runtime/characters.ts';
import { Refusal } from '../../model/problem.ts';
import type { Fault } from '../../runtime/confined-process.ts';
import { OccasionalWorker } from '../../runtime/concurrency.ts';
import { pageWorker, type Printable, type Printed } from './printable.ts';

const MAX_WAITING = 16;

/** A second wall behind the sanitiser: the page has no origin, and can run, load and submit nothing. */
export const SCREEN_HEADERS = {
  'content-security-policy':
    "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; img-src data:; " +
    "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
};

const STYLE = `html { background: #fff; color: #1a211f }
body { margin: 16px; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: break-word }
body > :first-child { margin-top: 0 }
table { max-width: 100% } img { max-width: 100%; height: auto } pre { white-space: pre-wrap }
blockquote { margin-inline: 0; padding-inline-start: 12px; border-inline-start: 2px solid #c5ccc8 }`;

/** Makes pages for a browser of strangers' mail and HTML. */
export class ScreenPages {
  readonly #worker = new OccasionalWorker<Printable, Printed | Fault>(pageWorker, { most: MAX_WAITING, of: 'pages' });

  async make(read: () => Promise<Printable>): Promise<string> {
    const made = await this.#worker.call(read);
    if ('fault' in made) throw new Refusal('refused', `This could not be shown: ${made.fault}.`);
    const head = `<meta charset="utf-8"><base target="_blank"><title>Message</title><style>${STYLE}</style>`;
    return `<!DOCTYPE html><html><head>${head}</head><body dir="auto">${legible(made.html)}</body></html>`;
  }
}
