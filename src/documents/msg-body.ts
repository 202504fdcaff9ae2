import { decompressRTF } from '@kenjiuno/decompressrtf';
import type { FieldsData } from '@kenjiuno/msgreader';
import iconv from 'iconv-lite';
import { contentOfRtf } from './rtf.ts';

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
function charsetOf(page = 1252): string {
  if (page > 28591 && page <= 28605) return `iso-8859-${page - 28590}`;
  return CHARSETS[page] ?? (page === 874 || (page >= 1250 && page <= 1258) ? `windows-${page}` : 'windows-1252');
}

/** Of the strings in a file that is not in Unicode. Japanese travels in one code page, and is kept in another. */
export function ansiCharsetOf({ messageCodepage, internetCodepage }: FieldsData): string {
  const charset = charsetOf(messageCodepage || internetCodepage);
  return charset.endsWith('-jp') ? 'shift_jis' : charset;
}

export interface MsgBody {
  text?: string;
  html?: string;
}

/** iconv-lite knows no charset that has shift states. */
const decoded = (bytes: Uint8Array, charset: string): string =>
  charset === 'iso-2022-jp' ? new TextDecoder(charset).decode(bytes) : iconv.decode(Buffer.from(bytes), charset);

export function bodyOf({ body: text, bodyHtml, html, compressedRtf, internetCodepage }: FieldsData): MsgBody {
  if (bodyHtml) return { text, html: bodyHtml };
  if (html?.length) return { text, html: decoded(html, charsetOf(internetCodepage)) };
  if (!compressedRtf?.length) return { text };
  try {
    return { ...contentOfRtf(Buffer.from(decompressRTF(Array.from(compressedRtf)))), ...(text && { text }) };
  } catch (error) {
    // The plain form says the same, so only without it is anything lost.
    if (text) return { text };
    throw error;
  }
}
