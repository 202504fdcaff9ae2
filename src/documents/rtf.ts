import iconv from 'iconv-lite';
import { deEncapsulateSync } from 'rtf-stream-parser';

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

export interface BodyContent {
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
