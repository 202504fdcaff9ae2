import { Tokenizer } from 'htmlparser2';

export type Attributes = ReadonlyMap<string, string>;

/** `S` is what an element hands down to its content. */
export interface Visitor<S> {
  open(name: string, attributes: Attributes, parent: S): S;
  close(name: string, state: S): void;
  text(text: string, state: S): void;
  /** An end tag that closes nothing. */
  stray(name: string): void;
}

/** Browsers flatten what is nested deeper than this, too. */
const MAX_DEPTH = 512;
const MAX_ATTRIBUTES = 64;
const VOID = new Set('area base br col embed hr img input link meta source track wbr'.split(' '));
/** For an element whose end tag may be left out, the start tags that end it (HTML Standard, 13.1.2.4). */
const ENDED_BY = new Map([
  ['p', /^(?:p|div|blockquote|table|ul|ol|pre|hr|h[1-6])$/],
  ['li', /^li$/],
  ['td', /^t[dhr]$/],
  ['th', /^t[dhr]$/],
  ['tr', /^tr$/],
  ['head', /^(?!(?:meta|title|style|link|base|script|xml|noscript)$|\w+:)/],
]);

/**
 * Visits the elements and text of a document, and says whether it was too deep to follow. htmlparser2's own Parser
 * takes time in proportion to the depth for each tag, and does not report stray end tags.
 */
export function walkHtml<S>(html: string, root: S, visitor: Visitor<S>): { tooDeep: boolean } {
  const stack: { name: string; state: S }[] = [];
  const openCount = new Map<string, number>();
  let [tag, attribute, value, tooDeep] = ['', '', '', false];
  let attributes = new Map<string, string>();

  const current = () => stack.at(-1)?.state ?? root;
  // The tokenizer ends a piece of text at every "<", so pieces that touch are handed on as one.
  let [textStart, textEnd] = [0, 0];
  const flushText = (nextStart = textEnd) => {
    if (textEnd > textStart) visitor.text(html.slice(textStart, textEnd), current());
    textStart = nextStart;
  };
  const pop = () => {
    const element = stack.pop();
    if (!element) return undefined;
    const count = openCount.get(element.name) ?? 1;
    if (count > 1) openCount.set(element.name, count - 1);
    else openCount.delete(element.name);
    visitor.close(element.name, element.state);
    return element.name;
  };
  const open = () => {
    flushText();
    while (ENDED_BY.get(stack.at(-1)?.name ?? '')?.test(tag)) pop();
    const state = visitor.open(tag, attributes, current());
    if (VOID.has(tag)) return;
    if (stack.length >= MAX_DEPTH) {
      tooDeep = true;
      pop();
    }
    stack.push({ name: tag, state });
    openCount.set(tag, (openCount.get(tag) ?? 0) + 1);
  };
  const ignore = () => {};

  const tokenizer = new Tokenizer(
    { decodeEntities: true },
    {
      onopentagname(start, end) {
        tag = html.slice(start, end).toLowerCase();
        if (attributes.size > 0) attributes = new Map();
      },
      onattribname: (start, end) => ([attribute, value] = [html.slice(start, end).toLowerCase(), '']),
      onattribdata: (start, end) => (value += html.slice(start, end)),
      onattribentity: (codePoint) => (value += String.fromCodePoint(codePoint)),
      onattribend() {
        if (!attributes.has(attribute) && attributes.size < MAX_ATTRIBUTES) attributes.set(attribute, value);
      },
      onopentagend: open,
      onselfclosingtag: open,
      onclosetag(start, end) {
        flushText();
        const name = html.slice(start, end).toLowerCase();
        if (!openCount.has(name)) visitor.stray(name);
        else while (pop() !== name);
      },
      ontext(start, end) {
        if (start !== textEnd) flushText(start);
        textEnd = end;
      },
      ontextentity(codePoint) {
        flushText();
        visitor.text(String.fromCodePoint(codePoint), current());
      },
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: flushText,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return { tooDeep };
}
