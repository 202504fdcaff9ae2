import { escapeHtml, legible, oneLine } from '../../runtime/characters.ts';

/** An item or a mail, as it is printed. */
export interface Letterhead {
  subject: string;
  /** Those without a value are left out. */
  headers: [name: string, value: string | null | undefined][];
  attachments: { filename: string; size: number }[];
}

const STYLE = `@page { size: 21cm 29.7cm; margin: 2cm }
body, p, td, th, h1, h2, h3, h4 { font-family: "Liberation Sans", Arial, sans-serif }
body, p, td, th { font-size: 10pt }`;
const KIB = 1024;

export const page = (title: string, body: string): string =>
  `<!DOCTYPE html><html><head><meta http-equiv="content-type" content="text/html; charset=utf-8">
<title>${escapeHtml(oneLine(title))}</title><style>${STYLE}</style></head><body>${body}</body></html>`;

/** Text with its lines and indents, which still wraps at the edge of the page. */
export function plainBody(text: string): string {
  const spaced = (line: string) => escapeHtml(line.replaceAll('\t', '    ')).replace(/(?<=^| ) /g, '&nbsp;');
  const paragraphs = legible(text).trimEnd().split('\n\n');
  return paragraphs.map((lines) => `<p>${lines.split('\n').map(spaced).join('<br>')}</p>`).join('\n');
}

function sizeInWords(size: number): string {
  if (size < KIB) return `${size} bytes`;
  return size < KIB * KIB ? `${Math.round(size / KIB)} KB` : `${(size / KIB / KIB).toFixed(1)} MB`;
}

/** The attachments are listed above the body, which could otherwise pose as that list. */
export function letterPage({ subject, headers, attachments }: Letterhead, body: string): string {
  const files = attachments.map(({ filename, size }) => `${oneLine(filename)} (${sizeInWords(size)})`).join('\n');
  const row = ([name, value]: Letterhead['headers'][number]) =>
    value
      ? `<tr valign="top"><td width="20%"><font color="#555555">${escapeHtml(oneLine(name))}</font></td>
<td width="80%">${plainBody(value)}</td></tr>`
      : '';
  const title = oneLine(subject) || '(no subject)';
  return page(
    title,
    `<p style="font-size:15pt"><b>${escapeHtml(title)}</b></p>
<table width="100%" cellpadding="2" cellspacing="0">${[...headers.map(row), row(['Attachments', files])].join('')}</table>
<hr>${body}`,
  );
}
