import type { Attachment } from '../items/item.ts';

type Kind = 'pdf' | 'converted' | 'mail' | 'picture' | 'html' | 'xml' | 'text';

const KINDS: [Kind, extension: RegExp, type: RegExp][] = [
  ['pdf', /\.pdf$/i, /^application\/(x-)?pdf/i],
  ['picture', /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i, /^image\//i],
  ['mail', /\.eml$/i, /^message\/(rfc822|global)/i],
  [
    'converted',
    /\.((do[ct]|xl[st]|pp[st])[xm]?|pot[xm]|o[dt][tsp]|rtf|msg)$/i,
    /msword|ms-(word|excel|powerpoint|outlook)|officedocument|opendocument|\/rtf/i,
  ],
  ['html', /\.x?html?$/i, /^text\/html/i],
  ['xml', /\.xml$/i, /[/+]xml\b/i],
  ['text', /\.(txt|csv|tsv|log|md|json|ics|vcf)$/i, /^text\/|[/+]json\b/i],
];

/** Chooses a viewer. The extension is tried first, since mail programs call most files application/octet-stream. */
export function kindOf({ filename, contentType }: Pick<Attachment, 'filename' | 'contentType'>): Kind | undefined {
  const byName = KINDS.find(([, extension]) => extension.test(filename.trim()));
  return (byName ?? KINDS.find(([, , type]) => type.test(contentType)))?.[0];
}
