// The body of a message as Outlook stores it, in .msg files and in winmail.dat.
import { decompressRTF } from '@kenjiuno/decompressrtf';
import iconv from 'iconv-lite';
import { deEncapsulateSync } from 'rtf-stream-parser';

const CHARSETS: Record<number, string> = {
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
  1200: 'utf-16le',
  20866: 'koi8-r',
  21866: 'koi8-u',
  38598: 'iso-8859-8',
  50220: 'iso-2022-jp',
  50221: 'iso-2022-jp',
  50222: 'iso-2022-jp',
  51932: 'euc-jp',
  51949: 'euc-kr',
  54936: 'gb18030',
  65001: 'utf-8',
};

/** The MIME name of a Windows code page. Windows itself reads ASCII and Latin-1 as 1252. */
export function charsetOf(page = 1252): string {
  if (page > 28591 && page <= 28605) return `iso-8859-${page - 28590}`;
  return CHARSETS[page] ?? (page === 874 || (page >= 1250 && page <= 1258) ? `windows-${page}` : 'windows-1252');
}

/** iconv-lite does not support charsets that have shift states, such as ISO-2022-JP. */
export const decoded = (bytes: Uint8Array, charset: string): string =>
  charset === 'iso-2022-jp' ? new TextDecoder(charset).decode(bytes) : iconv.decode(Buffer.from(bytes), charset);

/**
 * The parser reads only RTF that encapsulates text or HTML. It reads ordinary RTF too once that is marked as
 * encapsulating text, and its pictures are marked as ignorable.
 */
const markedAsText = (rtf: string): string =>
  rtf
    .replace('\\rtf1', '$&\\fromtext ')
    .replace(/(?<!\\)\{(?=\\(?:pict|info)(?![a-z]))/g, '{\\*')
    // Otherwise the cells of a table run together.
    .replace(/(?<!\\)\\(cell|row)(?![a-z])/g, (_, end) => (end === 'cell' ? '\\tab' : '\\par'));

interface BodyContent {
  text?: string;
  html?: string;
}

/** Returns the text of an RTF file, or the HTML or plain text that Outlook encapsulated in it (MS-OXRTFEX). */
export function contentOfRtf(bytes: Buffer): BodyContent {
  const rtf = bytes.toString('latin1');
  const marked = /\\from(html|text)/.test(rtf.slice(0, 200)) ? rtf : markedAsText(rtf);
  const { mode, text } = deEncapsulateSync(Buffer.from(marked, 'latin1'), {
    decode: iconv.decode,
    htmlFixContentType: true,
    warn: () => {},
  });
  return { [mode]: text.toString() };
}

/** The MAPI properties that hold a body. */
interface StoredBody {
  body?: string;
  bodyHtml?: string;
  html?: Uint8Array;
  compressedRtf?: Uint8Array;
  internetCodepage?: number;
}

export function bodyOf({ body: text, bodyHtml, html, compressedRtf, internetCodepage }: StoredBody): BodyContent {
  if (bodyHtml) return { text, html: bodyHtml };
  if (html?.length) return { text, html: decoded(html, charsetOf(internetCodepage)) };
  if (!compressedRtf?.length) return { text };
  try {
    return { ...contentOfRtf(Buffer.from(decompressRTF(Array.from(compressedRtf)))), ...(text && { text }) };
  } catch (error) {
    // Damaged RTF does not matter if the message also has the same content as plain text.
    if (text) return { text };
    throw error;
  }
}
