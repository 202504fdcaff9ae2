// Reads XML from strangers. The parser expands no entity of the document's own, and fetches nothing.
import type { XmlDocument, XmlElement } from '@rgrove/parse-xml';
import { messageOf, Refusal } from '../model/problem.ts';

const MAX_ELEMENTS = 500_000;
const MAX_OTHERS = 2_000_000;

/**
 * Matches a whole comment, CDATA section or processing instruction, or the start of an element, attribute or entity.
 */
const MARKUP = /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<\?[^]*?(?:\?>|$)|<(?!\/)|=\s*["']|&/g;

/**
 * Names the limit that the XML passes, if any. This is checked first, since the parser's tree can be a hundred times
 * the size of the text.
 */
function exceededLimit(xml: string): string | undefined {
  let [elements, others] = [0, 0];
  for (const [mark] of xml.matchAll(MARKUP)) {
    if (mark === '<' && ++elements > MAX_ELEMENTS) return `${MAX_ELEMENTS} elements`;
    if (mark !== '<' && ++others > MAX_OTHERS) return `${MAX_OTHERS} attributes and entities`;
  }
  return undefined;
}

export const badXml = (words: string) => new Refusal('bad_request', `The XML is not right: ${words}`);

/** RFC 7303 §3.2: the byte order mark goes first, then the charset of the Content-Type, then the declaration. */
function decode(bytes: Buffer, charset: string | undefined): string {
  const start = bytes.toString('latin1', 0, 200);
  const marks = { 'utf-8': '\xef\xbb\xbf', 'utf-16le': '\xff\xfe', 'utf-16be': '\xfe\xff' };
  const marked = Object.entries(marks).find(([, mark]) => start.startsWith(mark))?.[0];
  const encoding = marked ?? charset ?? /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/.exec(start)?.[1] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw badXml(`it cannot be read as ${encoding}. Save it as UTF-8, or name its encoding in the XML declaration.`);
  }
}

export const childrenOf = ({ children }: XmlElement) =>
  children.filter((node): node is XmlElement => node.type === 'element');

export async function readXml(bytes: Buffer, charset?: string): Promise<XmlDocument> {
  const { parseXml } = await import('@rgrove/parse-xml');
  // Programs often put a line break before the declaration.
  const text = decode(bytes, charset).replace(/^\s+(?=<\?xml)/, '');
  const excess = exceededLimit(text);
  if (excess) throw new Refusal('too_large', `The XML holds more than ${excess}. Send it in several parts.`);
  try {
    return parseXml(text, { preserveDocumentType: true });
  } catch (error) {
    throw badXml(error instanceof RangeError ? 'it is nested too deep.' : (messageOf(error).split('\n')[0] ?? ''));
  }
}

/** Matches "<" in any encoding of Unicode, after any byte order mark and white space. */
export const looksLikeXml = (bytes: Buffer): boolean =>
  /^[\s\0\xef\xbb\xbf\xfe\xff]*</.test(bytes.toString('latin1', 0, 1000));
