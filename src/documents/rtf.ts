import iconv from 'iconv-lite';
import { deEncapsulateSync } from 'rtf-stream-parser';

/** RTF of the author's own gives up its text once it is marked as holding some, and its pictures as ignorable. */
const markedAsText = (rtf: string): string =>
  rtf
    .replace('\\rtf1', '$&\\fromtext ')
    .replace(/(?<!\\)\{(?=\\(?:pict|info)(?![a-z]))/g, '{\\*')
    // Otherwise the cells of a table run together.
    .replace(/(?<!\\)\\(cell|row)(?![a-z])/g, (_, end) => (end === 'cell' ? '\\tab' : '\\par'));

/** Its text, or the HTML or plain text that Outlook keeps inside it (MS-OXRTFEX). */
export function contentOfRtf(bytes: Buffer): { text?: string; html?: string } {
  const rtf = bytes.toString('latin1');
  const marked = /\\from(html|text)/.test(rtf.slice(0, 200)) ? rtf : markedAsText(rtf);
  const { mode, text } = deEncapsulateSync(Buffer.from(marked, 'latin1'), {
    decode: iconv.decode,
    htmlFixContentType: true,
    warn: () => {},
  });
  return { [mode]: text.toString() };
}
