import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

/** By its byte order mark; else UTF-8 if it is that; else what its markup declares; else Western, as HTML does. */
function encodingOf(bytes: Buffer): string {
  if (['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))) return 'utf-16';
  if (isUtf8(bytes)) return 'utf-8';
  const declared = /<[^<>]*(?:charset|encoding)=["']?([\w-]+)/i.exec(bytes.toString('latin1', 0, 2048))?.[1];
  return declared && iconv.encodingExists(declared) ? declared : 'windows-1252';
}

/** For text that comes with no word of its charset. */
export const decodeText = (bytes: Buffer): string => iconv.decode(bytes, encodingOf(bytes));
