// Turns mail, items and simple files into safe HTML pages, for printing or for a browser. `page-worker.ts` does the work.
import { extname } from 'node:path';
import type { Item } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import { legible } from '../runtime/characters.ts';
import { OnDemandWorker } from '../runtime/concurrency.ts';
import { ConfinedProcess, type ReadFailure } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { pictureOf, type Document } from './formats.ts';

type FileKind = 'eml' | 'msg' | 'html' | 'text' | 'picture';

export type PrintedItem = Pick<
  Item,
  'folder' | 'state' | 'subject' | 'text' | 'fields' | 'attachments' | 'origin' | 'createdBy' | 'createdAt'
>;

export type Printable =
  | { kind: FileKind; filename: string; bytes: Uint8Array }
  /** `raw` is the message that the item arrived as, which holds the pictures in its HTML. */
  | { kind: 'item'; item: PrintedItem; html?: string; raw?: Uint8Array }
  /** Only a body, with no headers around it: the given HTML, or else the body of the message. */
  | { kind: 'body'; html: Uint8Array; raw?: Uint8Array }
  | { kind: 'body'; html?: undefined; raw: Uint8Array };

export interface Printed {
  html: string;
}

const KINDS: [FileKind, extension: RegExp, type: RegExp][] = [
  ['eml', /^\.eml$/i, /^message\/(rfc822|global)/i],
  ['msg', /^\.msg$/i, /ms-outlook/i],
  ['html', /^\.x?html?$/i, /^text\/html/i],
  ['text', /^\.(txt|csv|tsv|log|md|json|xml)$/i, /^text\//i],
];

/** The kind of a file that Buckslip can turn into a page by itself. */
export function printableKind({ filename, contentType = '', bytes }: Document): FileKind | undefined {
  if (pictureOf(bytes)) return 'picture';
  const byName = KINDS.find(([, extension]) => extension.test(extname(filename)));
  return (byName ?? KINDS.find(([, , type]) => type.test(contentType)))?.[0];
}

const pageWorker = (): ConfinedProcess<Printable, Printed> =>
  new ConfinedProcess(modulePath(import.meta, './page-worker'), { seconds: 30, megabytes: 2048 });

/** Makes the page to print. Printing is rare, so the process is ended after one call. */
export async function pageOf(printable: Printable): Promise<string> {
  const worker = pageWorker();
  const printed = await worker.call(printable).finally(() => worker.close());
  if ('fault' in printed) throw new Refusal('refused', `This could not be shown as PDF: ${printed.fault}.`);
  return printed.html;
}

const MAX_WAITING = 16;

/** A second defence behind the sanitiser: the page has no origin, and cannot run, load or submit anything. */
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

/** Turns untrusted mail and HTML into pages that are safe to show in a browser. */
export class ScreenPages {
  readonly #worker = new OnDemandWorker<Printable, Printed | ReadFailure>(pageWorker, {
    maxWaiting: MAX_WAITING,
    noun: 'pages',
  });

  async make(read: () => Promise<Printable>): Promise<string> {
    const made = await this.#worker.call(read);
    if ('fault' in made) throw new Refusal('refused', `This could not be shown: ${made.fault}.`);
    const head = `<meta charset="utf-8"><base target="_blank"><title>Message</title><style>${STYLE}</style>`;
    return `<!DOCTYPE html><html><head>${head}</head><body dir="auto">${legible(made.html)}</body></html>`;
  }
}
