import type { XmlElement } from '@rgrove/parse-xml';
import { badXml, childrenOf, readXml } from '../runtime/xml.ts';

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

function leafOf(name: string, text: string): unknown {
  if (name === 'text' || name === 'html') return text;
  const value = text.trim();
  if (name === 'held') return BOOLEANS.get(value.toLowerCase()) ?? value;
  return name === 'fileIn' && value === '' ? null : value;
}

/** Attributes and child elements alike give keys. Which keys are known is left to the schema of the JSON. */
function objectOf(element: XmlElement, path: string, depth: number): object {
  if (depth > MAX_DEPTH) throw badXml(`${path} is nested too deep.`);
  const found = new Map<string, unknown>();
  const listAt = (key: string) => found.getOrInsert(key, []) as unknown[];
  function put(name: string, text: string): void {
    if (WRAPPERS.has(name)) throw badXml(`${path}/${name} must be an element.`);
    if (ABSENT_IF_EMPTY.has(name) && !text.trim()) return;
    if (REPEATABLE.has(name)) listAt(name).push(text.trim());
    else if (found.has(name)) throw badXml(`${path}/${name} is given twice.`);
    else found.set(name, leafOf(name, text));
  }
  function read(parent: XmlElement, wraps?: string): void {
    if (parent.children.some((node) => node.type === 'text' && 'text' in node && node.text.trim())) {
      throw badXml(`<${parent.name}> at ${path || '/'} holds text outside any element.`);
    }
    for (const [name, text] of Object.entries(parent.attributes)) if (!/^(xmlns(:|$)|xsi:)/.test(name)) put(name, text);
    for (const child of childrenOf(parent)) {
      const { name } = child;
      const key = LISTS.get(child.name);
      if (wraps && key !== wraps) throw badXml(`<${wraps}> at ${path || '/'} cannot hold <${name}>.`);
      if (key) listAt(key).push(objectOf(child, `${path}/${key}/${listAt(key).length}`, depth + 1));
      else if (WRAPPERS.has(name)) read(child, name);
      else if (childrenOf(child).length || Object.keys(child.attributes).length) {
        throw badXml(`${path}/${name} may hold only text. Escape markup, or put it in <![CDATA[ ]]>.`);
      } else put(name, child.text);
    }
  }
  read(element);
  return Object.fromEntries(found);
}

/** A mail set in XML, in the shape of the JSON. The root element may have any name. */
export async function mailSetFromXml(bytes: Buffer, charset?: string): Promise<unknown> {
  const document = await readXml(bytes, charset);
  if (document.children.some(({ type }) => type === 'doctype')) throw badXml('it has a DOCTYPE. Remove that.');
  return objectOf(document.root as XmlElement, '', 0);
}
