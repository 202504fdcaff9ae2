const MAX_ELEMENTS = 500_000;
const MAX_OTHERS = 2_000_000;

/** A comment or a CDATA section, whatever it holds; the start of an element; an attribute; an entity. */
const MARKUP = /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<\?[^]*?(?:\?>|$)|<(?!\/)|=\s*["']|&/g;

/** What XML has too much of, if anything. The parser builds a tree, at up to a hundred times the size of "<a/>". */
export function excessIn(xml: string): string | undefined {
  let [elements, others] = [0, 0];
  for (const [mark] of xml.matchAll(MARKUP)) {
    if (mark === '<' && ++elements > MAX_ELEMENTS) return `${MAX_ELEMENTS} elements`;
    if (mark !== '<' && ++others > MAX_OTHERS) return `${MAX_OTHERS} attributes and entities`;
  }
  return undefined;
}
