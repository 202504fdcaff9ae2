import { extname } from 'node:path';
import type { Item } from '../../model/item.ts';
import { Refusal } from '../../model/problem.ts';
import { ConfinedProcess } from '../../runtime/confined-process.ts';
import { modulePath } from '../../runtime/package.ts';
import type { Document } from '../formats.ts';
import { pictureOf } from './pictures.ts';

export type FileKind = 'eml' | 'msg' | 'html' | 'text' | 'picture';

export type PrintedItem = Pick<
  Item,
  'folder' | 'state' | 'subject' | 'text' | 'fields' | 'attachments' | 'origin' | 'createdBy' | 'createdAt'
>;

export type Printable =
  | { kind: FileKind; filename: string; bytes: Uint8Array }
  /** `raw`: the message that it arrived as, for the pictures in its HTML. */
  | { kind: 'item'; item: PrintedItem; html?: string; raw?: Uint8Array }
  /** With no page around it: this HTML, or else the body of the message. */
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

/** What a file is that is printed by way of a page of our own. */
export function printableKind({ filename, contentType = '', bytes }: Document): FileKind | undefined {
  if (pictureOf(bytes)) return 'picture';
  const byName = KINDS.find(([, extension]) => extension.test(extname(filename)));
  return (byName ?? KINDS.find(([, , type]) => type.test(contentType)))?.[0];
}

export const pageWorker = (): ConfinedProcess<Printable, Printed> =>
  new ConfinedProcess(modulePath(import.meta, './worker'), { seconds: 30, megabytes: 2048 });

/** Printing is rare, so its process lasts for one call. */
export async function pageOf(printable: Printable): Promise<string> {
  const worker = pageWorker();
  const printed = await worker.call(printable).finally(() => worker.close());
  if ('fault' in printed) throw new Refusal('refused', `This could not be shown as PDF: ${printed.fault}.`);
  return printed.html;
}
