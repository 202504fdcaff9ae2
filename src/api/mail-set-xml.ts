import type { XmlElement } from '@rgrove/parse-xml';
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

const MAX_DEPTH = 6;
/** Elements that may be repeated, and the key of their list. An element with that name may wrap them. */
const LISTS = new Map([
  ['message', 'messages'],
  ['attachment', 'attachments'],
]);
const WRAPPERS = new Set(LISTS.values());
const REPEATABLE = new Set(['to', 'cc', 'bcc']);
/** These count as absent when empty, since a program that fills in a template writes them even if it has no value. */
const ABSENT_IF_EMPTY = new Set(['cc', 'bcc', 'sendAt', 'delay']);
const BOOLEANS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

const refusal = (words: string) => new Refusal('bad_request', `The XML is not right: ${words}`);

/** RFC 7303 §3.2: the byte order mark goes first, then the charset of the Content-Type, then the declaration. */
function decode(bytes: Buffer, charset: string | undefined): string {
  const start = bytes.toString('latin1', 0, 200);
  const marks = { 'utf-8': '\xef\xbb\xbf', 'utf-16le': '\xff\xfe', 'utf-16be': '\xfe\xff' };
  const marked = Object.entries(marks).find(([, mark]) => start.startsWith(mark))?.[0];
  const encoding = marked ?? charset ?? /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/.exec(start)?.[1] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw refusal(`it cannot be read as ${encoding}. Save it as UTF-8, or name its encoding in the XML declaration.`);
  }
}

const childrenOf = ({ children }: XmlElement) => children.filter((node): node is XmlElement => node.type === 'element');

function leafOf(name: string, text: string): unknown {
  if (name === 'text' || name === 'html') return text;
  const value = text.trim();
  if (name === 'held') return BOOLEANS.get(value.toLowerCase()) ?? value;
  return name === 'fileIn' && value === '' ? null : value;
}

/** Attributes and child elements alike give keys. Which keys are known is left to the schema of the JSON. */
function objectOf(element: XmlElement, path: string, depth: number): object {
  if (depth > MAX_DEPTH) throw refusal(`${path} is nested too deep.`);
  const found = new Map<string, unknown>();
  const listAt = (key: string) => found.getOrInsert(key, []) as unknown[];
  function put(name: string, text: string): void {
    if (WRAPPERS.has(name)) throw refusal(`${path}/${name} must be an element.`);
    if (ABSENT_IF_EMPTY.has(name) && !text.trim()) return;
    if (REPEATABLE.has(name)) listAt(name).push(text.trim());
    else if (found.has(name)) throw refusal(`${path}/${name} is given twice.`);
    else found.set(name, leafOf(name, text));
  }
  function read(parent: XmlElement, wraps?: string): void {
    if (parent.children.some((node) => node.type === 'text' && 'text' in node && node.text.trim())) {
      throw refusal(`<${parent.name}> at ${path || '/'} holds text outside any element.`);
    }
    for (const [name, text] of Object.entries(parent.attributes)) if (!/^(xmlns(:|$)|xsi:)/.test(name)) put(name, text);
    for (const child of childrenOf(parent)) {
      const { name } = child;
      const key = LISTS.get(child.name);
      if (wraps && key !== wraps) throw refusal(`<${wraps}> at ${path || '/'} cannot hold <${name}>.`);
      if (key) listAt(key).push(objectOf(child, `${path}/${key}/${listAt(key).length}`, depth + 1));
      else if (WRAPPERS.has(name)) read(child, name);
      else if (childrenOf(child).length || Object.keys(child.attributes).length) {
        throw refusal(`${path}/${name} may hold only text. Escape markup, or put it in <![CDATA[ ]]>.`);
      } else put(name, child.text);
    }
  }
  read(element);
  return Object.fromEntries(found);
}

/** A mail set in XML, in the shape of the JSON. The root element may have any name. */
export async function mailSetFromXml(bytes: Buffer, charset?: string): Promise<unknown> {
  const { parseXml } = await import('@rgrove/parse-xml');
  // Programs often put a line break before the declaration.
  const text = decode(bytes, charset).replace(/^\s+(?=<\?xml)/, '');
  const excess = exceededLimit(text);
  if (excess) throw new Refusal('too_large', `The XML holds more than ${excess}. Send it as several sets.`);
  let document: ReturnType<typeof parseXml>;
  try {
    // The parser reads no DTD, and knows no entities but the five of XML itself.
    document = parseXml(text, { preserveDocumentType: true });
  } catch (error) {
    throw refusal(error instanceof RangeError ? 'it is nested too deep.' : (messageOf(error).split('\n')[0] ?? ''));
  }
  if (document.children.some(({ type }) => type === 'doctype')) throw refusal('it has a DOCTYPE. Remove that.');
  return objectOf(document.root as XmlElement, '', 0);
}
